"""Gradient steps on one network, and the checkpoint that lets them resume."""

import io
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from boxwright_core.engine.devices import has_bfloat16
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, refusing, write_atomically
from boxwright_core.models.family import Weights
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import build_network, config_of
from boxwright_core.training.courses import COURSES
from boxwright_core.training.objects import evened_out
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
        self._card, self._samples, self.recipe, self._device = start.card, samples, recipe, device
        model = find_model(start.card.model)
        self._family, self._course = model.family(), COURSES[model.task]
        if self._family.own_fronts is not None:
            self._samples = evened_out(samples)
        self._config = config_of(start.card)
        self._network = build_network(start).to(device).train()
        self._optimisers = _optimisers(self._network, recipe)
        levels = {".".join(key.split(".")[:3]) for key in borrowed if key.startswith("backbone.")}
        self._held = [self._network.get_submodule(name) for name in levels]

    @property
    def fraction_done(self) -> float:
        return self.recipe.fraction_done(self.step, self.seconds)

    def weights(self) -> Weights:
        return Weights(self._card, self._network.state_dict())

    def take_step(self) -> float:
        """Learn from one batch, and return its loss."""
        recipe, (points, targets) = self.recipe, self._batch(self.step)
        for level in self._held:
            learns = self.fraction_done >= recipe.head_start
            level.requires_grad_(learns).train(learns)
        with torch.autocast(self._device.type, torch.bfloat16, has_bfloat16(self._device)):
            output = self._network(points)
        loss = self._family.loss(output, targets, self._config)["loss"]
        self._network.zero_grad()
        torch.autograd.backward(loss)
        norm = torch.nn.utils.clip_grad_norm_(self._network.parameters(), MOST_GRADIENT_NORM)
        if not math.isfinite(norm):
            raise BoxwrightError(f"training diverged at step {self.step}; lower the learning rate")
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate_at(self.fraction_done)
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
            for step in range(min(CALIBRATION_BATCHES, len(self._samples))):
                points, labels = self._batch(step)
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

    def _batch(self, step: int) -> tuple[torch.Tensor, Any]:
        recipe = self.recipe
        chosen = batch_indices(step, recipe.batch_size, len(self._samples), recipe.seed)
        random = np.random.default_rng([recipe.seed, 1, step])
        arrays = self._course.batch([self._samples[index] for index in chosen], self._card, random)
        points, *targets = (torch.from_numpy(array).to(self._device) for array in arrays)
        return points, self._course.targets(*targets)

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
            self._network.load_state_dict(state["network"])
            for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
                optimiser.load_state_dict(saved)


def batch_indices(step: int, batch_size: int, count: int, seed: int) -> list[int]:
    """Each sample comes once an epoch. Only the step decides, so a resumed run is the same."""
    first, last = step * batch_size, (step + 1) * batch_size - 1
    epochs = range(first // count, last // count + 1)
    order = np.concatenate([np.random.default_rng([seed, 0, e]).permutation(count) for e in epochs])
    return [int(index) for index in order[first % count :][:batch_size]]


def _optimisers(network: torch.nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers, which learns more from each scene; AdamW for the rest."""
    hidden, others = list[torch.Tensor](), list[torch.Tensor]()
    for name, parameter in network.named_parameters():
        is_hidden = parameter.ndim == 2 and min(parameter.shape) >= 16 and "output" not in name
        (hidden if is_hidden else others).append(parameter)
    rate = recipe.learning_rate
    return [
        torch.optim.Muon(hidden, rate, recipe.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0.0, fused=True),
    ]
