"""One box for each object, where tiles that overlap have each found it or a part of it."""

from collections.abc import Sequence

import numpy as np

from boxwright_core.annotation.document import MIN_THICKNESS
from boxwright_core.arrays import Bools, Ints
from boxwright_core.boxes import Boxes, class_indices
from boxwright_core.engine.tiling import Column

ELSEWHERE = -1
SLACK = 0.4  # two tiles may each put an object's centre just inside the other
NEAR_THE_CUT = 0.1  # metres from the edge of what a tile saw
DOUBT_IF_CUT = 0.5  # the share of its score that such a box keeps
SAME_CLASS, ANY_CLASS = 0.25, 0.45  # the IoUs above which two boxes show one object
CONTAINED = 0.6  # with this share of its volume in another of its class, a box is a part of it


def settle_seams(boxes: Boxes, tiles: Ints, columns: Sequence[Column]) -> Ints:
    """For each box: itself if it stays, the box of another tile that beats it, or `ELSEWHERE`.

    The boxes are in the working frame, and `tiles` says which of the `columns` each is from.
    """
    centers, cores, reaches = np.stack([(c.center, c.core, c.reach) for c in columns], 1)[:, tiles]
    offsets = np.abs(boxes.centers[:, :2] - centers)
    halves = boxes.axis_aligned().sizes[:, :2] / 2
    is_cut = (offsets + halves > reaches - NEAR_THE_CUT).any(axis=1)
    is_own = (offsets < cores + SLACK).all(axis=1)
    winners = np.where(is_own, np.arange(len(boxes)), ELSEWHERE)
    ranks = np.argsort(-boxes.scores * np.where(is_cut, DOUBT_IF_CUT, 1), kind="stable").argsort()
    pairs = _twins(boxes, tiles, np.flatnonzero(is_own))
    pairs = np.take_along_axis(pairs, ranks[pairs].argsort(axis=1), axis=1)
    for better, worse in pairs[ranks[pairs[:, 0]].argsort(kind="stable")].tolist():
        if winners[better] == better and winners[worse] == worse:
            winners[worse] = better
    return winners


def _twins(boxes: Boxes, tiles: Ints, rows: Ints) -> Ints:
    """(P, 2) boxes of different tiles that show one object."""
    from scipy.spatial import KDTree  # slow to import

    reaches = np.linalg.norm(boxes.sizes[rows], axis=1) / 2 + MIN_THICKNESS
    near = KDTree(boxes.centers[rows]).query_ball_point(boxes.centers[rows], reaches)
    firsts = np.repeat(rows, list(map(len, near)))
    pairs = np.column_stack([firsts, rows[np.concatenate([[], *near]).astype(int)]])
    sides: Ints = tiles[pairs]
    is_across: Bools = sides[:, 0] != sides[:, 1]
    pairs = pairs[is_across]
    first, second = boxes[pairs[:, 0]], boxes[pairs[:, 1]]
    shared = first.rough_shared_volumes(second, MIN_THICKNESS)
    volumes = boxes.sizes.clip(MIN_THICKNESS).prod(axis=1)[pairs]
    overlaps = shared / (volumes.sum(axis=1) - shared)
    is_same = np.equal(*class_indices(boxes.labels, boxes.labels)[pairs].T)
    is_part = (overlaps > SAME_CLASS) | (shared > CONTAINED * volumes.min(axis=1, initial=np.inf))
    return np.asarray(pairs[(is_same & is_part) | (overlaps > ANY_CLASS)])
