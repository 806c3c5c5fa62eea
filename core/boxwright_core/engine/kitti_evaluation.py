"""Average precision at 40 recall points, by the rules of KITTI's object benchmark."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from boxwright_core.arrays import Array, Bools, Floats, Ints
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.files import read_text, refusing
from boxwright_core.formats.labels import kitti
from boxwright_core.formats.labels.calibration import (
    calibration_path,
    level_boxes,
    read_calibration,
)
from boxwright_kernels import box_iou

RECALL_POINTS = 40
VIEWS = ("bev", "3d")


class Difficulty(NamedTuple):
    min_height: float
    max_occlusion: int
    max_truncation: float


class ClassRule(NamedTuple):
    name: str
    neighbour: str | None
    """A class so like this one that to find it is neither right nor wrong."""
    ious: tuple[float, ...]


DIFFICULTIES = (Difficulty(40, 0, 0.15), Difficulty(25, 1, 0.3), Difficulty(25, 2, 0.5))
CLASS_RULES = (
    ClassRule("Car", "Van", (0.7, 0.5)),
    ClassRule("Pedestrian", "Person_sitting", (0.5, 0.25)),
    ClassRule("Cyclist", None, (0.5, 0.25)),
)


@dataclass(frozen=True)
class KittiScore:
    label: str
    view: str
    iou: float
    objects: tuple[int, ...]
    """Easy, moderate and hard. Each includes the easier ones."""
    average_precision: tuple[float | None, ...]
    """Likewise, from 0 to 1. None where there are no objects."""


@dataclass(frozen=True)
class KittiEvaluation:
    scores: tuple[KittiScore, ...]
    """Only of the classes that the labels have."""

    def score(self, label: str, view: str, iou: float) -> KittiScore:
        return {(s.label, s.view, s.iou): s for s in self.scores}[label, view, iou]


class _Frame(NamedTuple):
    classes: Array
    table: Floats
    found_classes: Array
    found_heights: Floats
    found_scores: Floats
    overlaps: dict[str, Floats]


class _Contest(NamedTuple):
    """One frame's G labels and D detections that take part for a class at a difficulty."""

    overlaps: Floats
    """(G, D), and 0 where a pair overlaps too little to match."""
    wanted: Bools
    counted: Bools
    scores: Floats


def evaluate_kitti(pairs: Iterable[tuple[Boxes, Path]]) -> KittiEvaluation:
    """Score each scan's detections, in the scan's frame, against its KITTI label file."""
    frames = [_frame(detections, labels) for detections, labels in pairs]
    scores = (
        _score(frames, rule, view, iou)
        for rule in CLASS_RULES
        for iou in rule.ious
        for view in VIEWS
    )
    return KittiEvaluation(tuple(score for score in scores if any(score.objects)))


def _frame(detections: Boxes, labels: Path) -> _Frame:
    with refusing(labels):
        truth = kitti.parse(read_text(labels))
        calibration = read_calibration(calibration_path(labels))
    # As in a results file, detections stand upright in the camera's frame.
    level = detections.transformed(calibration.level_from_scan)
    found = Boxes.from_rows(level.rows(), level.labels, level.scores)
    rectangles, _ = calibration.rectangles(found)
    heights = rectangles[:, 3] - rectangles[:, 1]
    found, heights = found[heights > 0], heights[heights > 0]  # only the camera's view has labels
    a, b = (
        torch.from_numpy(x.rows())[None] for x in (level_boxes(truth.table[:, kitti.BOX]), found)
    )
    overlaps = {view: box_iou(a, b, birds_eye=view == "bev")[0].numpy() for view in VIEWS}
    return _Frame(
        _keys(truth.labels), truth.table, _keys(found.labels), heights, found.scores, overlaps
    )


def _keys(labels: list[str]) -> Array:
    return np.array([class_key(label) for label in labels], str)


def _score(frames: list[_Frame], rule: ClassRule, view: str, iou: float) -> KittiScore:
    objects, precisions = [], []
    for difficulty in DIFFICULTIES:
        contests = [_contest(frame, rule, difficulty, view, iou) for frame in frames]
        objects.append(count := sum(int(contest.wanted.sum()) for contest in contests))
        precisions.append(_average_precision(contests, count) if count else None)
    return KittiScore(rule.name, view, iou, tuple(objects), tuple(precisions))


def _contest(frame: _Frame, rule: ClassRule, level: Difficulty, view: str, iou: float) -> _Contest:
    _, top, _, bottom = frame.table[:, kitti.RECTANGLE].T
    own = frame.classes == class_key(rule.name)
    wanted = (
        own
        & (bottom - top > level.min_height)
        & (frame.table[:, kitti.OCCLUDED] <= level.max_occlusion)
        & (frame.table[:, kitti.TRUNCATED] <= level.max_truncation)
    )
    rows = own | (frame.classes == class_key(rule.neighbour or rule.name))
    small = frame.found_heights < level.min_height  # the benchmark lets these be of any class
    columns = small | (frame.found_classes == class_key(rule.name))
    overlaps = frame.overlaps[view][rows][:, columns]
    return _Contest(
        overlaps * (overlaps > iou), wanted[rows], ~small[columns], frame.found_scores[columns]
    )


def _average_precision(contests: list[_Contest], objects: int) -> float:
    cuts = np.sort([score for contest in contests for score in _hit_scores(contest)])[::-1]
    if objects > RECALL_POINTS:
        cuts = cuts[_nearest_to_recall_points(len(cuts), objects)]
    hits, false_alarms = np.sum([_count(contest, cuts) for contest in contests], axis=0)
    precision = np.zeros(RECALL_POINTS + 1)
    precision[: len(cuts)] = hits / np.maximum(hits + false_alarms, 1)
    best_later = np.maximum.accumulate(precision[::-1])[::-1]
    points = np.arange(1, RECALL_POINTS + 1)
    if objects <= RECALL_POINTS:
        # The benchmark spends a hit on each point, so it would give 10 perfect boxes 22.5%.
        points = (points * objects - 1) // RECALL_POINTS
    return float(best_later[points].mean())


def _nearest_to_recall_points(hits: int, objects: int) -> Ints:
    """The rank of another hit for each recall from 0 to 1, up to and with the last hit."""
    # Summed and compared as the benchmark does it, so that rounding breaks ties the same way.
    targets = np.cumsum([0] + [1 / RECALL_POINTS] * RECALL_POINTS)[:, None]
    recalls = np.arange(1, hits + 2) / objects
    next_is_nearer = recalls[1:] - targets < targets - recalls[:-1]
    ranks = np.maximum(next_is_nearer.sum(axis=1), np.arange(RECALL_POINTS + 1))
    return np.unique(ranks.clip(max=hits - 1))[:hits]


def _hit_scores(contest: _Contest) -> list[float]:
    """Where to cut the ranking: each label takes the surest free detection that matches it."""
    free, scores = np.ones(len(contest.scores), bool), []
    for overlaps, wanted in zip(contest.overlaps, contest.wanted, strict=True):
        if len(matches := np.flatnonzero(free & (overlaps > 0))):
            best = matches[contest.scores[matches].argmax()]
            free[best] = False
            if wanted and contest.counted[best]:
                scores.append(contest.scores[best])
    return scores


def _count(contest: _Contest, cuts: Floats) -> tuple[Ints, Ints]:
    """Hits and false alarms at each cut: each label takes the free detection that fits it best."""
    free = (contest.scores >= cuts[:, None]) & contest.counted
    hits = np.zeros(len(cuts), int)
    for overlaps, wanted in zip(contest.overlaps, contest.wanted, strict=True):
        if overlaps.any():
            offers = free * overlaps
            matched = offers.any(axis=1)
            free[matched, offers.argmax(axis=1)[matched]] = False
            hits += matched & wanted
    return hits, free.sum(axis=1)
