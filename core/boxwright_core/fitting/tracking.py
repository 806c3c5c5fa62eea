"""Finding where a box's object has gone, by sliding its footprint over the plan."""

import numpy as np
from scipy import ndimage

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.fitting.habits import Habits
from boxwright_core.fitting.shapes import in_own_axes
from boxwright_core.fitting.surroundings import Surroundings

TURNS = np.radians([0, -6, 6, -12, 12, -20, 20])
SEARCH = 0.4
"""The share of the usual reach that an object may have moved by."""
SPILL, BARE_GROUND = 1.5, 0.3
"""What a point just outside the box and a point of ground under it cost, against one inside."""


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
    cells = np.round(in_own_axes(xyz, box)[0, :, :2] / cell).astype(int)
    x, y = cells[(np.abs(cells) <= half).all(axis=1)].T + half
    side = 2 * half + 1
    return np.sqrt(np.bincount(x * side + y, minlength=side**2).reshape(side, side))
