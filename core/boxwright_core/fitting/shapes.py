"""Upright boxes and the points in them, in metres with z up. A `box` is `Boxes` of length 1."""

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.transforms import turn_about_z

THINNEST = 0.02
AREA_CELL = 0.08
HEADING_STEP = np.radians(1)
HEADING_POINTS = 600


def one_per_cell(points: Floats, side: float) -> Ints:
    """The first point in each square or cube."""
    cells = np.floor(points / side).astype(np.int64) & 0xFFFFF
    return np.unique(cells @ (1 << 20 * np.arange(points.shape[1])), return_index=True)[1]


def thinned(xyz: Floats, side: float, most: int) -> tuple[Ints, float]:
    """One point a voxel, and the voxel's side, grown until no more than `most` are left."""
    kept = one_per_cell(xyz, side)
    while len(kept) > most:
        side *= 1.1 * np.sqrt(len(kept) / most)  # as points lie on surfaces
        kept = kept[one_per_cell(xyz[kept], side)]
    return kept, side


def plan_area(xyz: Floats) -> float:
    return len(one_per_cell(xyz[:, :2], AREA_CELL)) * AREA_CELL**2


def heading_of(xyz: Floats, noise: float, near: float = 0.0, within: float = np.pi / 4) -> float:
    """The turn at which most points hug the sides of their rectangle.

    The least area would not do: a car seen from a corner fits as well along its diagonal.
    """
    plan = xyz[:: len(xyz) // HEADING_POINTS + 1, :2]
    steps = np.arange(1, within / HEADING_STEP + 0.5) * HEADING_STEP
    angles = near + np.append(0, np.column_stack([steps, -steps]))  # a tie turns the least
    cos, sin = np.cos(angles), np.sin(angles)
    along = np.array([[cos, sin], [-sin, cos]]).transpose(0, 2, 1) @ plan.T
    low, high = np.percentile(along, [2, 98], axis=2, keepdims=True)
    gaps = np.minimum(np.abs(along - low), np.abs(high - along)).min(axis=0)
    return float(angles[(1 / np.hypot(gaps, noise)).sum(axis=1).argmax()])


def enclosing(xyz: Floats, yaw: float, strays: float = 0.0) -> Boxes:
    """`strays` is the per cent of the points that may lie beyond each face."""
    turn = turn_about_z(yaw)[:3, :3]
    low, high = np.percentile(xyz @ turn, [strays, 100 - strays], axis=0)
    return Boxes([turn @ (low + high) / 2], [np.maximum(high - low, THINNEST)], [yaw])


def reaching_down(box: Boxes, level: float) -> Boxes:
    """The same top, with the bottom at `level`."""
    row = box.rows()[0]
    top = row[2] + row[5] / 2
    row[5] = max(top - level, THINNEST)
    row[2] = top - row[5] / 2
    return Boxes.from_rows(row, box.labels, box.scores)


def completed(seen: Boxes, size: Floats, towards: Floats) -> Boxes:
    """Resized from its bottom, with the centre as near `towards` as still covers what was seen."""
    slack = (size - seen.sizes[0]) / 2
    shift = seen.in_own_axes(towards)[0, 0].clip(-slack.clip(0), slack.clip(0))
    shift[2] = slack[2]
    return seen.changed(centers=seen.centers + seen.rotations()[0] @ shift, sizes=[size])


def averaged(boxes: Boxes, weights: Floats) -> Boxes:
    """With the front and the class of the weightiest."""
    leader = boxes[int(weights.argmax())]
    alike = boxes.facing_like(leader)
    rows = alike.rows()
    rows[:, 6] = leader.yaws + np.arcsin(np.sin(alike.yaws - leader.yaws))
    return Boxes.from_rows(np.average(rows, axis=0, weights=weights), leader.labels, leader.scores)
