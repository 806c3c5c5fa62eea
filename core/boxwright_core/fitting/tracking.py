"""Finding where a box's object has gone: among the detections, or by sliding its footprint."""

import numpy as np
from scipy import ndimage, optimize

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes, class_indices
from boxwright_core.fitting.habits import Habits
from boxwright_core.fitting.surroundings import Surroundings

TURNS = np.radians([0, -6, 6, -12, 12, -20, 20])
SEARCH = 0.4
"""The share of the usual reach that an object may have moved by."""
SPILL, BARE_GROUND = 1.5, 0.3
"""What a point just outside the box and a point of ground under it cost, against one inside."""


def shared_motion(boxes: Boxes, detections: Boxes, habits: Habits) -> Floats:
    """The step that takes most boxes to detections, which is mostly the sensor's own."""
    steps = (detections.centers - boxes.centers[:, None])[_alike(boxes, detections)] * [1, 1, 0]
    steps = np.vstack([np.zeros(3), steps[np.linalg.norm(steps, axis=1) < SEARCH * habits.reach]])
    agreeing = np.linalg.norm(steps[:, None] - steps[1:], axis=2) < habits.gap
    best = (agreeing.sum(axis=1) - np.linalg.norm(steps, axis=1) / habits.reach).argmax()
    return np.asarray(steps[1:][agreeing[best]].mean(axis=0) if agreeing[best].any() else steps[0])


def matched(boxes: Boxes, detections: Boxes, habits: Habits) -> dict[int, Boxes]:
    """By row, the boxes that have a detection, moved onto it with their size and front."""
    gaps = np.linalg.norm((detections.centers - boxes.centers[:, None])[..., :2], axis=2)
    reach = np.minimum(boxes.sizes[:, :2].max(axis=1, keepdims=True) * 0.75, SEARCH * habits.reach)
    costs = np.where(_alike(boxes, detections), gaps / reach.clip(habits.gap), 1).clip(max=1)
    placed = {}
    for row, column in zip(*optimize.linear_sum_assignment(costs), strict=True):
        if costs[row, column] < 1:
            box = boxes[int(row)]
            found = detections[int(column)].facing_like(box)
            placed[int(row)] = box.changed(centers=found.centers, yaws=found.yaws)
    return placed


def _alike(boxes: Boxes, detections: Boxes) -> Bools:
    names = [*boxes.labels, *detections.labels]
    return np.equal.outer(
        class_indices(boxes.labels, names), class_indices(detections.labels, names)
    )


def carried(box: Boxes, near: Surroundings) -> Boxes:
    """Moved and turned to hold the most points and cut through the fewest. Near is better."""
    habits, rise = near.habits, box.sizes[0, 2] / 2
    beside = near.standing[np.abs(near.standing[:, 2] - box.centers[0, 2]) < rise + habits.margin]
    tries = [_best_shift(box.changed(yaws=box.yaws + t), beside, near.lying, habits) for t in TURNS]
    return tries[int(np.argmax([merit for merit, _ in tries] * np.cos(TURNS)))][1]


def _best_shift(box: Boxes, xyz: Floats, ground: Floats, habits: Habits) -> tuple[float, Boxes]:
    cell, search = 1.5 * habits.voxel, SEARCH * habits.reach
    footprint = box.sizes[0, :2].clip(max=2 * habits.reach)
    half = int((search + footprint.max() / 2 + 2 * habits.margin) / cell)

    def sums(grid: Floats, margin: float) -> Floats:
        window = 2 * np.round((footprint / 2 + margin).clip(0) / cell).astype(int) + 1
        return np.asarray(ndimage.uniform_filter(grid, window, mode="constant") * window.prod())

    filled, bare = (_plan(points, box, cell, half) for points in (xyz, ground))
    held = sums(filled, cell / 2)
    merits = held - SPILL * (sums(filled, cell + habits.margin) - held)
    merits -= BARE_GROUND * sums(bare, -habits.margin)
    shifts = (np.indices(filled.shape) - half) * cell
    nearness = (1 - np.square(shifts / search).sum(axis=0)).clip(0)
    # The root keeps a neighbour that is better seen from winning. With nothing near, it stays.
    merits = (np.sqrt(merits.clip(0)) + 0.1) * nearness
    shift = shifts.reshape(2, -1)[:, merits.argmax()]
    return merits.max(), box.changed(centers=box.centers + box.rotations()[0, :, :2] @ shift)


def _plan(xyz: Floats, box: Boxes, cell: float, half: int) -> Floats:
    """How full each cell is, in a square that is centred on the box and turned with it."""
    cells = np.round(box.in_own_axes(xyz)[0, :, :2] / cell).astype(int)
    x, y = cells[(np.abs(cells) <= half).all(axis=1)].T + half
    side = 2 * half + 1
    return np.sqrt(np.bincount(x * side + y, minlength=side**2).reshape(side, side))
