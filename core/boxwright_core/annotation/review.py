"""Finding boxes that look wrong, by themselves or beside other labels. All is in metres, z up."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from boxwright_core.annotation.classes import ClassBook
from boxwright_core.annotation.document import MIN_THICKNESS, SAME_OBJECT_OVERLAP
from boxwright_core.arrays import Bools, Floats, Ints
from boxwright_core.boxes import Boxes, class_indices, class_key

FEWEST_POINTS = 3
DUPLICATE_OVERLAP = 0.6
TOUCHING, AFLOAT, GROUND_REACH = 0.15, 0.4, 1.5
ODD_RATIO, FEWEST_PEERS = 2.5, 4


class Comparison(NamedTuple):
    hits: Bools
    """For each of our boxes. The rest are false."""
    missed: Bools
    """For each of the other set's."""


class PointIndex:
    """A sample of a scan, sorted so that the points near a box are found quickly."""

    def __init__(self, points: Floats) -> None:
        self._points = points.take(points[:, 0].argsort(), axis=0)
        self._x, self._y = self._points[:, 0].copy(), self._points[:, 1].copy()
        self._problems: dict[bytes, list[str]] = {}

    def near(self, center: Floats, reach: float, most: int | None = None) -> Floats:
        """Those in a column round a point; with `most`, an even share of no more than that."""
        x, y, _ = center.astype(np.float32)
        start, stop = np.searchsorted(self._x, np.array([x - reach, x + reach], np.float32))
        rows = slice(start, stop, (stop - start) // most + 1 if most else 1)
        return self._points[rows].compress(np.abs(self._y[rows] - y) <= reach, axis=0)

    def floor_under(self, box: Boxes) -> float | None:
        """The ground that is seen under and beside a box."""
        heights = self.near(box.centers[0], np.hypot(*box.sizes[0, :2]) / 2 + 0.3)[:, 2]
        return float(np.percentile(heights, 2)) if len(heights) else None

    def problems_of(self, center: Floats, size: Floats, turn: Floats) -> list[str]:
        """They are remembered, since an edit leaves most boxes as they were."""
        key = center.tobytes() + size.tobytes() + turn.tobytes()
        if key not in self._problems:
            self._problems[key] = self._examine(center, size, turn)
        return self._problems[key]

    def _examine(self, center: Floats, size: Floats, turn: Floats) -> list[str]:
        reach = float(np.linalg.norm(size)) / 2
        own = np.abs((self.near(center, reach + TOUCHING) - center) @ turn) - size / 2
        outside = np.maximum(np.maximum(own[:, 0], own[:, 1]), own[:, 2])
        if np.count_nonzero(outside <= 0.01) < FEWEST_POINTS:
            return ["empty"]
        if ((outside > 0.03) & (outside < TOUCHING)).any():
            return []
        ground = self.near(center, reach + GROUND_REACH)[:, 2].min()
        return ["floating"] if center[2] - size[2] / 2 - ground > AFLOAT else []


def problems(boxes: Boxes, index: PointIndex, book: ClassBook) -> list[list[str]]:
    """For each box, the words for what is wrong with it."""
    duplicates = _duplicates(boxes)
    flags = {"duplicate": duplicates, "odd size": _oddly_sized(boxes, book)}
    found = [[word for word, flagged in flags.items() if flagged[row]] for row in range(len(boxes))]
    for words, *shape in zip(found, boxes.centers, boxes.sizes, boxes.rotations(), strict=True):
        words += index.problems_of(*shape)
    return found


def compare(ours: Boxes, others: Boxes) -> Comparison:
    """The pairs of one class that overlap most are matched first."""
    names = [*ours.labels, *others.labels]
    same = class_indices(ours.labels, names)[:, None] == class_indices(others.labels, names)
    pairs = matched_pairs(ours.rough_overlaps(others, MIN_THICKNESS) * same)
    hits = np.isin(range(len(ours)), pairs[:, 0])
    return Comparison(hits, ~np.isin(range(len(others)), pairs[:, 1]))


def matched_pairs(overlaps: Floats) -> Ints:
    """(P, 2) rows and columns, each at most once."""
    pairs, matched = np.argwhere(overlaps > SAME_OBJECT_OVERLAP), dict[int, int]()
    for row, column in pairs[np.argsort(-overlaps[tuple(pairs.T)])].tolist():
        if row not in matched and column not in matched.values():
            matched[row] = column
    return np.array(list(matched.items()), int).reshape(-1, 2)


def _duplicates(boxes: Boxes) -> Bools:
    found, reaches = np.zeros(len(boxes), bool), boxes.sizes.max(axis=1, initial=0) / 2
    for row, center in enumerate(boxes.centers):
        near = np.abs(boxes.centers - center).max(axis=1) < reaches[row]
        near[row] = False
        if near.any():
            found[row] = boxes[row].rough_overlaps(boxes[near], 0.05).max() > DUPLICATE_OVERLAP
    return found


def _oddly_sized(boxes: Boxes, book: ClassBook) -> Bools:
    """In length or height, beside the class's own size or else beside most of the class."""

    def measures(sizes: Floats) -> Floats:
        return np.asarray(np.log(np.c_[sizes[:, :2].max(axis=1), sizes[:, 2]].clip(1e-3)))

    members: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(boxes.labels):
        members[class_key(label)].append(row)
    odd = np.zeros(len(boxes), bool)
    for key, rows in members.items():
        size, found = book.find(key).size, measures(boxes.sizes[rows])
        if size is not None or len(rows) >= FEWEST_PEERS:
            usual = np.median(found, axis=0) if size is None else measures(np.array([size]))
            odd[rows] = (np.abs(found - usual) > np.log(ODD_RATIO)).any(axis=1)
    return odd
