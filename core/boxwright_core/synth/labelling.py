"""Oriented boxes round the objects that a scan shows enough of."""

import math
from collections.abc import Sequence

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.synth.geometry import Pose
from boxwright_core.synth.shape import Placed
from boxwright_core.synth.surfaces import Surface

MAX_BOXES = 64
_MIN_POINTS = 25
_MIN_THICKNESS = 0.05
_MIN_OUTLINE = 0.2  # the share of an object's outline that must have been seen


def find_boxes(
    placed: Sequence[Placed], whole: Surface, seen: Surface, *, complete: bool
) -> tuple[Ints, Floats]:
    """Indices into `placed`, best seen first, and (M, 7) boxes round the seen or whole object."""
    seen_points, whole_points = _by_owner(seen, len(placed)), _by_owner(whole, len(placed))
    found = {}
    for owner, (shape, pose) in enumerate(placed):
        if shape.label is None or seen_points[owner].shape[1] < _MIN_POINTS:
            continue
        part, full = _fit(seen_points[owner], pose.yaw), _fit(whole_points[owner], pose.yaw)
        if _outline(part) >= _MIN_OUTLINE * _outline(full):
            found[owner] = full if complete else part
    owners = sorted(found, key=lambda owner: -seen_points[owner].shape[1])[:MAX_BOXES]
    return np.array(owners, np.int64), np.array([found[owner] for owner in owners]).reshape(-1, 7)


def _by_owner(surface: Surface, count: int) -> list[Floats]:
    order = np.argsort(surface.owners, kind="stable")
    starts = np.searchsorted(surface.owners[order], np.arange(count))
    return np.split(surface.points.take(order, axis=1), starts, axis=1)[1:]


def _fit(points: Floats, yaw: float) -> list[float]:
    local = Pose(yaw=-yaw).turn(points)
    low, high = local.min(axis=1), local.max(axis=1)
    x, y, z = ((low + high) / 2).tolist()
    size = np.maximum(high - low, _MIN_THICKNESS).tolist()
    return [*Pose(yaw=yaw).locate(x, y), z, *size, math.remainder(yaw, math.tau)]


def _outline(box: list[float]) -> float:
    """The area of a box's largest face."""
    return math.prod(sorted(box[3:6])[1:])
