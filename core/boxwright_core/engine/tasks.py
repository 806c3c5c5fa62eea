"""What the window asks of its worker. Importing this module imports no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from boxwright_core.boxes import Boxes
from boxwright_core.engine.worker import Report
from boxwright_core.files import refusing
from boxwright_core.models.cards import Card
from boxwright_core.models.downloads import Published
from boxwright_core.models.table import find_model
from boxwright_core.scene import Scene
from boxwright_core.trace import Trace
from boxwright_core.training.plan import Job, Outcome

if TYPE_CHECKING:
    from boxwright_core.engine.loading import Runnable


@dataclass(frozen=True)
class Choice:
    weights: Path
    settings: tuple[tuple[str, str], ...] = ()
    device: str = "auto"

    def load(self) -> "Runnable":
        with refusing(self.weights, "load"):
            changed = self.weights.stat().st_mtime_ns
        return _load(self, changed)


@lru_cache(maxsize=6)
def _load(choice: Choice, changed: int) -> "Runnable":
    from boxwright_core.engine.loading import load_model

    return load_model(None, choice.weights, choice.device, dict(choice.settings))


@dataclass(frozen=True)
class Loaded:
    choice: Choice
    device: str
    card: Card


@dataclass(frozen=True)
class Traced:
    trace: Trace
    origin: str
    card: Card


def warm_up(choice: Choice, report: Report) -> Loaded:
    """Load the weights and compile the kernels, so that the first run need not."""
    model = choice.load()
    if find_model(model.card.model).task == "detect":
        model.trace(Scene([[0.0, 0.0, 0.0]]))
    return Loaded(choice, model.device, model.card)


def trace(choice: Choice, scene: Scene, box: Boxes | None, report: Report) -> Traced:
    """Reports the key of each stage as it ends."""
    model = choice.load()
    run: Callable[..., Trace] = model.trace
    return Traced(run(scene, *([box] if box else []), on_stage=report), model.name, model.card)


def install(entry: Published, report: Report) -> Path:
    from boxwright_core.engine import loading

    return loading.install(entry, report)


def learn(job: Job, report: Report) -> Outcome:
    from boxwright_core.training.run import train

    return train(job, report)
