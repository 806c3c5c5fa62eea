"""What a training run is asked to do, and what it reports. Needs no torch."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import read_scene
from boxwright_core.models.table import Model, Task
from boxwright_core.scene import Scene
from boxwright_core.words import counted, unchecked_warning

WARM_UP = 0.02
COOL_DOWN = 0.6


class Recipe(msgspec.Struct, frozen=True):
    steps: int
    learning_rate: float
    batch_size: int = 6
    weight_decay: float = 0.05
    minutes: float | None = None
    """If given, the schedule is squeezed to end by then."""
    seed: int = 0
    head_start: float = 0.0
    """The share of the run in which a borrowed backbone is held still."""

    def __post_init__(self) -> None:
        for name in ("steps", "learning_rate", "batch_size", "minutes"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise BoxwrightError(f"{name.replace('_', ' ')} must be above zero, not {value}")

    def fraction_done(self, step: int, seconds: float) -> float:
        return min(1.0, max(step / self.steps, seconds / (60 * (self.minutes or math.inf))))

    def rate_at(self, fraction: float) -> float:
        """Up, level, then straight down to nothing."""
        return self.learning_rate * min(0.05 + fraction / WARM_UP, 1, (1 - fraction) / COOL_DOWN)


Start = Literal["nothing", "another model", "new classes", "the same classes"]
METRICS: dict[Task, str] = {
    "detect": "mAP@0.25",
    "classify": "accuracy",
    "parts": "mean IoU",
    "scene": "mean IoU",
}


def usual_recipe(model: Model, scans: int, start: Start) -> Recipe:
    """Hard training on a few rooms makes weights worse on others, but a new class needs some."""
    steps, batch_size = model.schedule
    match start:
        case "nothing":
            return Recipe(steps, 3e-3, batch_size)
        case "another model":
            return Recipe(min(steps, 6000), 2.5e-3, batch_size, head_start=0.7)
        case "new classes":
            return Recipe(min(steps, max(200, 5 * scans)), 3e-4, batch_size)
        case "the same classes":
            return Recipe(min(steps, 10 * scans), 1e-4, batch_size)


@dataclass(frozen=True)
class Job:
    folder: Path
    """Scans with labels."""
    out: Path
    changes: Mapping[str, Any] = field(default_factory=dict)
    """To the usual recipe, by the names of its fields."""
    model: str | None = None
    """By default that of `base`, or else the detector that suits the scans."""
    base: str | Path | None = None
    """Weights to fine-tune, or another model's to take the backbone from."""
    labels: Path | None = None
    validation: Path | None = None
    """Scans to score on; with none, some of `folder`'s are held out."""
    device: str = "auto"
    description: str = ""
    licence: str = ""
    label_format: str | None = None
    read: Callable[[Path], Scene] = read_scene
    settings: Mapping[str, object] = field(default_factory=dict)
    """Of the architecture."""

    def __post_init__(self) -> None:
        self.adjusted(Recipe(1, 1))  # refuses a bad value before any work

    def adjusted(self, recipe: Recipe) -> Recipe:
        return Recipe(**{**msgspec.structs.asdict(recipe), **self.changes})

    @property
    def seed(self) -> int:
        return self.adjusted(Recipe(1, 1)).seed

    @property
    def checkpoint(self) -> Path:
        return self.out.with_suffix(".checkpoint")


@dataclass(frozen=True)
class Reading:
    done: int
    total: int


@dataclass(frozen=True)
class Stepped:
    step: int
    fraction: float
    loss: float
    scenes_per_second: float
    seconds_left: float


@dataclass(frozen=True)
class Validated:
    step: int
    score: float
    """From 0 to 1."""
    metric: str


Progress = Reading | Stepped | Validated


@dataclass(frozen=True)
class Outcome:
    path: Path
    trained_on: int
    held_out: int
    before: float | None
    """The score of the base weights on the held-out scans, where there are both."""
    after: float | None
    unchecked: int
    metric: str

    @property
    def summary(self) -> str:
        parts = [f"learnt from {counted(self.trained_on, 'scan')}"]
        if self.after is None:
            parts.append("there was none to spare for a score")
        else:
            before = "" if self.before is None else f"{100 * self.before:.1f} before and "
            held_out = counted(self.held_out, "held-out scan")
            parts.append(f"{self.metric} on {held_out} is {before}{100 * self.after:.1f} now")
        if self.unchecked:
            parts.append(unchecked_warning(self.unchecked))
        return "; ".join(parts)
