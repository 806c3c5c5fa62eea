"""For each task: what is learnt from a labelled scan, and how the result is marked."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from boxwright_core.arrays import Array, Floats
from boxwright_core.boxes import class_key
from boxwright_core.class_sets import OTHER
from boxwright_core.engine.label_scoring import score_classes, score_points
from boxwright_core.engine.scoring import read_example, score
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.formats.point_labels import Kind, listed_names
from boxwright_core.models.cards import Card
from boxwright_core.models.family import Labels, Targets
from boxwright_core.models.table import Task
from boxwright_core.training.blocks import block_batch, room_samples
from boxwright_core.training.objects import object_batch, object_samples
from boxwright_core.training.scenes import scene_batch, scene_samples

SMALLEST_TEMPLATE = 0.1  # sizes are learnt as ratios to a template, so none may be near zero
Scans = Sequence[LabelledScan]


@dataclass(frozen=True)
class Course:
    classes: Callable[[Scans], dict[str, Floats]]
    """With their mean sizes."""
    samples: Callable[[LabelledScan, Card], Sequence[Any]]
    """Each has `points` and `classes`."""
    batch: Callable[[Sequence[Any], Card, np.random.Generator], tuple[Array, ...]]
    """The points, and then the fields of the `targets`."""
    targets: type[Targets | Labels]
    score: Callable[[Any, Scans], float]


def _box_classes(scans: Scans) -> dict[str, Floats]:
    """By each class's first spelling, in alphabetical order."""
    spellings: dict[str, str] = {}
    sizes: dict[str, list[Floats]] = defaultdict(list)
    for boxes in map(LabelledScan.boxes, scans):
        for name, size in zip(boxes.labels, boxes.sizes, strict=True):
            sizes[spellings.setdefault(class_key(name), name)].append(size)
    return {
        name: np.maximum(np.mean(sizes[name], axis=0), SMALLEST_TEMPLATE)
        for name in sorted(sizes, key=class_key)
    }


def _point_classes(kind: Kind, scans: Scans) -> dict[str, Floats]:
    lists = [listed_names(scan.scan, kind) for scan in scans]
    names = [name for listed in lists for name in listed or ()]
    if kind == "class":
        unlisted = [scan for scan, listed in zip(scans, lists, strict=True) if listed is None]
        names += [*_box_classes(unlisted), OTHER]
    return dict.fromkeys({class_key(name): name for name in names}.values(), np.ones(3))


def _mean_average_precision(model: Any, scans: Scans) -> float:
    return score(model, map(read_example, scans)).mean_average_precision[0]


def _accuracy(model: Any, scans: Scans) -> float:
    return score_classes(model, scans).overall


def _mean_iou(model: Any, scans: Scans) -> float:
    return score_points(model, scans).overall


COURSES: dict[Task, Course] = {
    "detect": Course(_box_classes, scene_samples, scene_batch, Targets, _mean_average_precision),
    "classify": Course(_box_classes, object_samples, object_batch, Labels, _accuracy),
    "parts": Course(
        partial(_point_classes, "part"), object_samples, object_batch, Labels, _mean_iou
    ),
    "scene": Course(partial(_point_classes, "class"), room_samples, block_batch, Labels, _mean_iou),
}
