"""Gradient steps on one network, and the checkpoint that lets them resume."""

import io
import math
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch

from boxwright_core.engine.devices import has_bfloat16
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, refusing, write_atomically
from boxwright_core.models.family import Weights
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import build_network, config_of
from boxwright_core.training.courses import COURSES
from boxwright_core.training.feeding import Batches
from boxwright_core.training.objects import evened_out
from boxwright_core.training.optimisers import ProductsInFloat32, optimisers_for
from boxwright_core.training.plan import Recipe

MOST_GRADIENT_NORM = 30.0
CALIBRATION_BATCHES = 100
SAME_FRONT = math.cos(math.radians(30))


class Trainer:
    def __init__(
        self,
        start: Weights,
        samples: Sequence[Any],
        recipe: Recipe,
        device: torch.device,
        borrowed: Collection[str] = (),
    ) -> None:
        """Levels of the backbone with `borrowed` tensors are held still in the head start."""
        self.step, self.seconds = 0, 0.0
        self._card, self.recipe, self._device = start.card, recipe, device
        model = find_model(start.card.model)
        self._family = model.family()
        if self._family.learns_poses:
            samples = evened_out(samples)
        self._batches = Batches(COURSES[model.task], samples, start.card, recipe)
        self._feed = self._batches.feed(range(recipe.steps), device)
        self._config = config_of(start.card)
        self._network = build_network(start).to(device).train()
        self._optimisers = optimisers_for(self._network, recipe)
        levels = {".".join(key.split(".")[:3]) for key in borrowed if key.startswith("backbone.")}
        self._held = [self._network.get_submodule(name) for name in levels]

    @property
    def fraction_done(self) -> float:
        return self.recipe.fraction_done(self.step, self.seconds)

    def weights(self) -> Weights:
        return Weights(self._card, self._network.state_dict())

    def take_step(self) -> float:
        """Learn from one batch, and return its loss."""
        recipe, (points, targets) = self.recipe, next(self._feed)
        for level in self._held:
            learns = self.fraction_done >= recipe.head_start
            level.requires_grad_(learns).train(learns)
        in_bfloat16 = has_bfloat16(self._device)
        with torch.autocast(self._device.type, torch.bfloat16, in_bfloat16):
            output = self._network(points)
        loss = self._family.loss(output, targets, self._config)["loss"]
        self._network.zero_grad()
        torch.autograd.backward(loss)
        norm = torch.nn.utils.clip_grad_norm_(self._network.parameters(), MOST_GRADIENT_NORM)
        if not math.isfinite(norm):
            raise BoxwrightError(f"training diverged at step {self.step}; lower the learning rate")
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate_at(self.fraction_done)
            with nullcontext() if in_bfloat16 else ProductsInFloat32():
                optimiser.step()
        self.step += 1
        return loss.item()

    def calibrate(self) -> None:
        """Tell a model that learnt poses with no labels where the front is in each."""
        if self._family.own_fronts is None:
            return
        known, classes = [], []
        fronts = self._network.eval().get_buffer("fronts")
        with torch.no_grad():
            steps = range(min(CALIBRATION_BATCHES, len(self._batches.samples)))
            for points, labels in self._batches.feed(steps, self._device):
                known.append(self._family.own_fronts(self._network(points), labels, self._config))
                classes.append(labels.classes)
        for index in range(len(fronts)):
            seen = torch.cat(known)[torch.cat(classes) == index]
            if seen.any():
                # The commonest, since the mean of a table's two fronts would point sideways.
                alike = seen @ seen.T > SAME_FRONT
                fronts[index] = torch.nn.functional.normalize(
                    seen[alike[alike.sum(1).argmax()]].sum(0), dim=0
                )
        self._network.train()

    def save_checkpoint(self, path: Path, fingerprint: str) -> None:
        state = {
            "fingerprint": fingerprint,
            "step": self.step,
            "seconds": self.seconds,
            "network": self._network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
        }
        torch.save(state, buffer := io.BytesIO())
        write_atomically(path, buffer.getvalue())

    def load_checkpoint(self, path: Path, fingerprint: str) -> None:
        with refusing(path, "resume from"), parsing("checkpoint"):
            state = torch.load(path, map_location=self._device, weights_only=True)
            if state["fingerprint"] != fingerprint:
                raise BoxwrightError(
                    "it is of other scans, labels or settings; delete it to restart"
                )
            self.step, self.seconds = state["step"], state["seconds"]
            self._feed = self._batches.feed(range(self.step, self.recipe.steps), self._device)
            self._network.load_state_dict(state["network"])
            for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
                optimiser.load_state_dict(saved)
