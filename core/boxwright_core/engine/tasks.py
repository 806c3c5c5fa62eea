"""What the window asks of its worker. Importing this module imports no torch."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boxwright_core.boxes import Boxes
from boxwright_core.engine.worker import Report
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing
from boxwright_core.formats.scenes import read_to_look_at
from boxwright_core.models.cards import Card, Setting
from boxwright_core.models.downloads import Published
from boxwright_core.models.table import find_model
from boxwright_core.scene import Scene
from boxwright_core.trace import Stage, Trace
from boxwright_core.training.plan import Job, Outcome

if TYPE_CHECKING:
    from boxwright_core.engine.loading import Runnable
    from boxwright_core.engine.survey import Survey
    from boxwright_core.fitting.fitter import Fitter

LEAST_CANDIDATE = 0.05


@dataclass(frozen=True)
class Choice:
    weights: Path
    settings: tuple[tuple[str, str], ...] = ()

    def load(self) -> "Runnable":
        with refusing(self.weights, "load"):
            changed = self.weights.stat().st_mtime_ns
        return _load(self, changed)


@lru_cache(maxsize=6)
def _load(choice: Choice, changed: int) -> "Runnable":
    from boxwright_core.engine.loading import load_model

    return load_model(None, choice.weights, "auto", dict(choice.settings))


@dataclass(frozen=True)
class Source:
    """A scan, which the worker reads for itself: to send a large one would stall the window."""

    path: Path
    choices: tuple[tuple[str, Any], ...] = ()
    changed: int = 0
    """When its file last did."""

    def read(self) -> Scene:
        return read_to_look_at(self.path, **dict(self.choices))


_scene = lru_cache(maxsize=1)(Source.read)


@dataclass(frozen=True)
class Loaded:
    choice: Choice
    device: str
    card: Card
    settings: dict[str, Setting]


@dataclass(frozen=True)
class Request:
    choice: Choice
    source: Source
    near: tuple[float, ...] | None = None
    """Where in a building the stages are wanted."""


@dataclass(frozen=True)
class Traced:
    trace: Trace
    origin: str
    card: Card
    request: Request | None = None
    """Of a detection."""


def warm_up(choice: Choice, report: Report) -> Loaded:
    """Load the weights and compile the kernels, so that the first run need not."""
    model = choice.load()
    if find_model(model.card.model).task == "detect":
        model.trace(Scene([[0.0, 0.0, 0.0]]))
    return Loaded(choice, model.device, model.card, model.settings)


_last_survey: dict[Request, "Survey"] = {}


def detect(request: Request, report: Report) -> Traced:
    """Reports the key of each stage as it ends."""
    model: Any = request.choice.load()
    _last_survey.clear()
    _last_survey[request] = survey = model.traced_survey(
        _scene(request.source), report, request.near
    )
    return Traced(survey.trace(LEAST_CANDIDATE), model.name, model.card, request)


def suppress_again(request: Request, max_overlap: float, report: Report) -> Stage:
    """The network runs only if another detection has come between."""
    if request not in _last_survey:
        detect(request, report)
    return _last_survey[request].last_stage(LEAST_CANDIDATE, max_overlap)


def assist(choice: Choice, source: Source, box: Boxes | None, report: Report) -> Traced:
    model: Any = choice.load()
    return Traced(model.trace(_scene(source), *([box] if box else [])), model.name, model.card)


def prepare_fitting(source: Source, report: Report) -> None:
    _fitter(source)


def fit_at(
    point: Sequence[float],
    label: str | None,
    size: tuple[float, ...] | None,
    source: Source,
    report: Report,
) -> Boxes:
    return _fitter(source).fit(point, label, size)


def fit_in(region: Boxes, label: str | None, source: Source, report: Report) -> Boxes:
    return _fitter(source).fit_region(region, label)


def refit(boxes: Boxes, source: Source, report: Report) -> list[Boxes | None]:
    """None for a box that has no object."""
    fitted: list[Boxes | None] = [None] * len(boxes)
    for row in range(len(boxes)):
        with contextlib.suppress(BoxwrightError):
            fitted[row] = _fitter(source).refit(boxes[row])
    return fitted


def carry(boxes: Boxes, source: Source, report: Report) -> list[Boxes | None]:
    return _fitter(source).carry(boxes)


def _fitter(source: Source) -> "Fitter":
    from boxwright_core.fitting.fitter import fitter_for

    return fitter_for(_scene(source))


def install(entry: Published, report: Report) -> Path:
    from boxwright_core.engine import loading

    return loading.install(entry, report)


def learn(job: Job, report: Report) -> Outcome:
    from boxwright_core.training.run import train

    return train(job, report)
