"""Average precision of detections against labels, by the protocol of VoteNet's paper."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes, class_key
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
    names: dict[str, str] = {}
    objects: Counter[str] = Counter()
    found: dict[str, list[tuple[float, Bools]]] = defaultdict(list)
    for detections, truth in scans:
        names = {class_key(name): name for name in truth.labels} | names
        objects.update(map(class_key, truth.labels))
        hits = _hits(detections, truth, np.array(thresholds))
        for name, score, hit in zip(detections.labels, detections.scores, hits, strict=True):
            found[class_key(name)].append((score, hit))
    scores = {
        names[key]: _class_score(found[key], objects[key], len(thresholds)) for key in sorted(names)
    }
    return Evaluation(tuple(thresholds), scores)


def _hits(detections: Boxes, truth: Boxes, thresholds: Floats) -> Bools:
    """(M, thresholds). A detection tries only the label that it overlaps most, best score first."""
    hits = np.zeros((len(detections), len(thresholds)), bool)
    if len(detections) and len(truth):
        found, wanted = (np.array(list(map(class_key, b.labels))) for b in (detections, truth))
        ious = overlaps(detections, truth) * (found[:, None] == wanted)
        taken = np.zeros((len(truth), len(thresholds)), bool)
        for index in np.argsort(-detections.scores, kind="stable"):
            best = ious[index].argmax()
            hits[index] = (ious[index, best] > thresholds) & ~taken[best]
            taken[best] |= hits[index]
    return hits


def _class_score(found: list[tuple[float, Bools]], objects: int, thresholds: int) -> ClassScore:
    ranked = sorted(found, key=lambda detection: -detection[0])
    hits = np.array([hit for _, hit in ranked]).reshape(-1, thresholds)
    precision = hits.cumsum(0) / np.arange(1, len(hits) + 1)[:, None]
    best_later = np.maximum.accumulate(precision[::-1])[::-1]
    area, recall = (best_later * hits).sum(0) / objects, hits.sum(0) / objects
    return ClassScore(objects, tuple(area.tolist()), tuple(recall.tolist()))
