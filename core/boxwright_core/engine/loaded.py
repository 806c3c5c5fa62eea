"""What every loaded model has: a network on a device, and a way to time and place its stages."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.engine import devices
from boxwright_core.engine.inputs import ModelInput
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.cards import Setting
from boxwright_core.models.family import Weights
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import build_network, config_of, settings_of
from boxwright_core.scene import Scene
from boxwright_core.trace import SCENE, Links, Stage


class Stopwatch:
    """A `Lap` that keeps each stage's time."""

    def __init__(self, device: torch.device, on_stage: Lap) -> None:
        self.seconds: dict[str, float] = {}
        self._device, self._on_stage, self._mark = device, on_stage, time.perf_counter()

    def __call__(self, key: str) -> None:
        if self._device.type == "cuda":
            torch.cuda.synchronize()
        self.seconds[key] = self.seconds.get(key, 0) + time.perf_counter() - self._mark
        self._on_stage(key)
        self._mark = time.perf_counter()

    def timed(self, stages: Iterable[Stage]) -> tuple[Stage, ...]:
        return tuple(replace(stage, seconds=self.seconds.get(stage.key, 0)) for stage in stages)


class LoadedModel:
    """Use it from one thread: Taichi compiles only on the thread that started it."""

    def __init__(
        self, weights: Weights, device: str = "auto", name: str = "", precision: str = "float32"
    ) -> None:
        self.card = weights.card
        self.name = name or self.card.model
        """Recorded in documents as the origin of this model's boxes."""
        self._device = devices.choose_device(device)
        self._in_bfloat16 = devices.is_bfloat16(precision, self._device)
        self._family = find_model(self.card.model).family()
        self._config = config_of(self.card)
        self._network = build_network(weights).to(self._device).eval()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.card)

    @property
    def device(self) -> str:
        """Where the model runs, in words."""
        return devices.describe(self._device)

    def _forward(self, points: torch.Tensor, lap: Lap = no_lap) -> Any:
        devices.activate(self._device)
        with torch.autocast(self._device.type, torch.bfloat16, self._in_bfloat16):
            return self._network(points, lap)

    @torch.inference_mode()
    def _stages(self, output: Any) -> list[Stage]:
        return self._family.stages(output, self._config, self.classes)

    def _put(self, batch: Floats) -> torch.Tensor:
        return torch.from_numpy(batch).to(self._device)


def surface_of(scene: object) -> Scene:
    """What a model is to look at, unless that would only give nonsense."""
    if not isinstance(scene, Scene):
        raise TypeError(f"expected a Scene, as read_scene gives, not {type(scene).__name__}")
    if scene.frame.problem:
        raise BoxwrightError(f"the scan's frame is unclear: {scene.frame.problem}")
    return scene.surface


def in_file(stage: Stage, model_input: ModelInput) -> Stage:
    """In the file's coordinates, with links to the scan's own rows and not to the sample's."""

    def relinked(links: Links) -> Links:
        items, sources = links.pairs.T
        return replace(links, pairs=np.column_stack([items, model_input.indices[sources]]))

    items = stage.items
    return replace(
        stage,
        items=model_input.in_file(items)
        if isinstance(items, Boxes)
        else items.transformed(model_input.file_from_model),
        links=tuple(relinked(links) if links.source == SCENE else links for links in stage.links),
    )
