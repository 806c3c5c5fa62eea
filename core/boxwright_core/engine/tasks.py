"""What the window asks of its worker. Importing this module imports no torch."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from boxwright_core.arrays import Floats
from boxwright_core.engine.worker import Report
from boxwright_core.files import refusing
from boxwright_core.scene import Scene
from boxwright_core.trace import Trace
from boxwright_core.training.plan import Job, Outcome

if TYPE_CHECKING:
    from boxwright_core.engine.detector import Detector


@dataclass(frozen=True)
class Choice:
    model: str
    weights: Path
    device: str = "auto"

    def load(self) -> "Detector":
        with refusing(self.weights, "load"):
            changed = self.weights.stat().st_mtime_ns
        return _load(self, changed)


@lru_cache(maxsize=4)
def _load(choice: Choice, changed: int) -> "Detector":
    from boxwright_core.engine.loading import load_model

    return load_model(choice.model, choice.weights, choice.device)


@dataclass(frozen=True)
class Loaded:
    device: str
    classes: tuple[str, ...]


@dataclass(frozen=True)
class Detected:
    trace: Trace
    origin: str


def warm_up(choice: Choice, report: Report) -> Loaded:
    """Load the weights and compile the kernels, so that the first detection need not."""
    detector = choice.load()
    detector.detect(Scene([[0.0, 0.0, 0.0]]))
    return Loaded(detector.device, detector.classes)


def detect(choice: Choice, points: Floats, report: Report) -> Detected:
    """Reports the key of each stage as it ends."""
    detector = choice.load()
    return Detected(detector.trace(Scene(points), on_stage=report), detector.name)


def learn(job: Job, report: Report) -> Outcome:
    from boxwright_core.training.run import train

    return train(job, report)
