"""What a batch run asks of its workers. Importing this module imports no torch."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.batch.job import Recipe
from boxwright_core.boxes import Boxes
from boxwright_core.engine.choosing import Chooser
from boxwright_core.engine.tally import Tally
from boxwright_core.engine.tasks import LEAST_CANDIDATE, Source
from boxwright_core.engine.worker import Report
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing
from boxwright_core.frame.assumptions import assumptions, why_empty
from boxwright_core.frame.finding import Frame
from boxwright_core.scene import Scene


@dataclass(frozen=True, eq=False)
class Finding:
    candidates: Boxes
    """Down to a low score, for judging certainty and drawing curves."""
    min_score: float
    origin: str
    device: str
    frame: Frame
    assumed: str
    why_empty: str
    thumbnail: bytes

    @property
    def boxes(self) -> Boxes:
        return self.candidates[self.candidates.scores >= self.min_score]

    @property
    def doubt(self) -> float:
        """The mean of one less the score, weighted by the score, over even the unsure boxes."""
        scores = self.candidates.scores
        return round(float(scores @ (1 - scores) / scores.sum()), 4) if scores.any() else 1.0


@lru_cache(maxsize=1)
def _chooser(recipe: Recipe, fingerprint: str) -> Chooser:
    """A cluster's workers outlive a run, and the weights may change between two."""
    return Chooser(("detect",), recipe.model, recipe.weights, recipe.device, dict(recipe.settings))


def batch_size(recipe: Recipe, fingerprint: str, report: Report) -> int:
    """It also refuses a recipe that no scan could be run with."""
    from boxwright_core.engine.devices import batch_size, choose_device

    _chooser(recipe, fingerprint)
    return batch_size(choose_device(recipe.device))


def detect(
    recipe: Recipe, fingerprint: str, scans: Sequence[Source], is_alone: bool, report: Report
) -> list[Finding | str]:
    """For each scan, what was found or what went wrong. One that `is_alone` gets no thumbnail."""
    from boxwright_core.engine.loaded import surface_of

    results, groups = dict[int, Finding | str](), dict[Any, dict[int, Scene]]()
    for number, scan in enumerate(scans):
        try:
            scene = scan.read()
            with refusing(scan.path, "detect in"):
                scene = surface_of(scene)
            groups.setdefault(_chooser(recipe, fingerprint).suiting(scene), {})[number] = scene
        except BoxwrightError as error:
            results[number] = str(error)
    for detector, scenes in groups.items():
        least = (
            detector.card.suppression.min_score if recipe.min_score is None else recipe.min_score
        )
        surveys = detector.surveys(list(scenes.values()))
        for (number, scene), survey in zip(scenes.items(), surveys, strict=True):
            found = survey.boxes(min(least, LEAST_CANDIDATE))
            shown = found[found.scores >= least]
            results[number] = Finding(
                found,
                least,
                detector.name,
                detector.device,
                scene.frame,
                assumptions(scene) if is_alone else str(scene.frame),
                "" if len(shown) else why_empty(scene, detector.classes),
                b"" if is_alone else _thumbnail(scene, shown),
            )
    return [results[number] for number in range(len(scans))]


def tally(scans: Sequence[tuple[Boxes, Boxes, Floats, bool]], report: Report) -> Tally:
    """Each scan is what `comparable` takes."""
    from boxwright_core.engine.evaluation import comparable, tally_of

    return tally_of(comparable(*scan) for scan in scans)


def _thumbnail(scene: Scene, boxes: Boxes) -> bytes:
    from boxwright_core.pictures.films import thumbnail

    picture = thumbnail(scene, boxes.transformed(np.linalg.inv(scene.file_from_working)))
    picture.save(buffer := io.BytesIO(), "JPEG", quality=70)
    return buffer.getvalue()
