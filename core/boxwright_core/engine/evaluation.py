"""Average precision of detections against labels, by the protocol of VoteNet's paper."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.tally import Tally
from boxwright_kernels import box_iou

THRESHOLDS = (0.25, 0.5)


@dataclass(frozen=True)
class ClassScore:
    objects: int
    average_precision: tuple[float, ...]
    """One for each threshold, from 0 to 1."""
    recall: tuple[float, ...]


@dataclass(frozen=True)
class Evaluation:
    thresholds: tuple[float, ...]
    classes: dict[str, ClassScore]
    """Only the classes that the labels have."""

    @property
    def mean_average_precision(self) -> tuple[float, ...]:
        table = [score.average_precision for score in self.classes.values()]
        return tuple(np.mean(table or [(0.0,) * len(self.thresholds)], axis=0).tolist())


def overlaps(first: Boxes, second: Boxes) -> Floats:
    """(M, N) 3D IoU of upright boxes."""
    origin = np.append(second.centers[:1].sum(0), np.zeros(4))  # float32 cannot hold a UTM offset
    a, b = (torch.from_numpy(boxes.rows() - origin)[None] for boxes in (first, second))
    return box_iou(a, b)[0].numpy()


def evaluate(
    scans: Iterable[tuple[Boxes, Boxes]], thresholds: Sequence[float] = THRESHOLDS
) -> Evaluation:
    """Score (detections, labels) pairs, one for each scan."""
    tally = tally_of(scans, thresholds)
    scores = {
        tally.names[key]: ClassScore(
            tally.objects[key],
            tuple(tally.average_precision(key).tolist()),
            tuple(tally.curve(key)[0].max(axis=0, initial=0).tolist()),
        )
        for key in sorted(tally.names)
    }
    return Evaluation(tally.thresholds, scores)


def tally_of(
    scans: Iterable[tuple[Boxes, Boxes]], thresholds: Sequence[float] = THRESHOLDS
) -> Tally:
    tally = Tally(tuple(thresholds))
    for detections, truth in scans:
        tally.count(detections, truth, match(detections, truth, np.array(thresholds))[0])
    return tally


def comparable(
    found: Boxes, truth: Boxes, file_from_working: Floats, has_headings: bool
) -> tuple[Boxes, Boxes]:
    """Against axis-aligned labels, a detection counts as the axis-aligned box round it."""
    if not has_headings:
        return found.axis_aligned(), truth
    working_from_file = np.linalg.inv(file_from_working)  # overlaps are of upright boxes
    return found.transformed(working_from_file), truth.transformed(working_from_file)


def match(detections: Boxes, truth: Boxes, thresholds: Floats) -> tuple[Bools, Bools]:
    """For each threshold, which detections hit and which labels are hit.

    A detection tries only the label that it overlaps most, best score first.
    """
    taken = np.zeros((len(truth), len(thresholds)), bool)
    hits = np.zeros((len(detections), len(thresholds)), bool)
    if len(detections) and len(truth):
        found, wanted = (np.array(list(map(class_key, b.labels))) for b in (detections, truth))
        ious = overlaps(detections, truth) * (found[:, None] == wanted)
        for index in np.argsort(-detections.scores, kind="stable"):
            best = ious[index].argmax()
            hits[index] = (ious[index, best] > thresholds) & ~taken[best]
            taken[best] |= hits[index]
    return hits, taken
