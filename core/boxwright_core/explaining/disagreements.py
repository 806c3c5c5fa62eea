"""Where two models differ about one scan. Boxes are in metres."""

from typing import NamedTuple

import numpy as np

from boxwright_core.annotation.document import MIN_THICKNESS
from boxwright_core.annotation.review import matched_pairs
from boxwright_core.boxes import Boxes, class_key

SAME_SHAPE = 0.5


class Disagreement(NamedTuple):
    box: Boxes
    left: str
    right: str
    """What each model says, in a few words."""


def disagreements(left: Boxes, right: Boxes) -> list[Disagreement]:
    """The surest first."""
    overlaps, found = left.rough_overlaps(right, MIN_THICKNESS), []
    pairs = matched_pairs(overlaps)
    for a, b in pairs.tolist():
        if class_key(left.labels[a]) != class_key(right.labels[b]):
            found.append(Disagreement(left[a], _named(left[a]), _named(right[b])))
        elif overlaps[a, b] < SAME_SHAPE:
            shape = f"{_named(right[b])}, another shape (IoU {overlaps[a, b]:.2f})"
            found.append(Disagreement(left[a], _named(left[a]), shape))
    for row in np.setdiff1d(range(len(left)), pairs[:, 0]).tolist():
        found.append(Disagreement(left[row], _named(left[row]), "nothing"))
    for row in np.setdiff1d(range(len(right)), pairs[:, 1]).tolist():
        found.append(Disagreement(right[row], "nothing", _named(right[row])))
    return sorted(found, key=lambda one: -one.box.scores[0])


def _named(box: Boxes) -> str:
    return f"{box.labels[0]} {box.scores[0]:.0%}"
