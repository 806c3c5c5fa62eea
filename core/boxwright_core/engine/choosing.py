"""The model that a command or a batch run uses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from boxwright_core.errors import BoxwrightError
from boxwright_core.models.table import MODELS, Task, find_model, usual_model
from boxwright_core.scene import Scene


@dataclass
class Chooser:
    """With neither a model nor weights, each scan gets the bundled model that suits it."""

    tasks: tuple[Task, ...]
    model: str | None
    weights: str | None
    device: str
    settings: Mapping[str, object]
    announce: Callable[[str], None] = lambda words: None
    _loaded: dict[str | None, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """What is wrong with the options is refused before any scan is read."""
        from boxwright_core.engine.devices import choose_device

        choose_device(self.device)
        if self.model or self.weights:
            self._load(self.model)

    def suiting(self, scene: Scene) -> Any:
        is_chosen = self.model or self.weights
        return self._load(
            self.model if is_chosen else usual_model(self.tasks[0], scene.frame.place).id
        )

    def _load(self, model_id: str | None) -> Any:
        from boxwright_core.engine.loading import load_model

        if model_id not in self._loaded:
            model = load_model(model_id, self.weights, self.device, self.settings)
            if find_model(model.card.model).task not in self.tasks:
                others = ", ".join(entry.id for entry in MODELS if entry.task in self.tasks)
                raise BoxwrightError(f"{model.card.model} is not for this command; use {others}")
            self.announce(f"Running {model.name} on {model.device}")
            self._loaded[model_id] = model
        return self._loaded[model_id]
