"""Which of the standing points are one object's."""

import numpy as np
from scipy.spatial import KDTree

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.fitting.cutting import Prior, cut_free
from boxwright_core.fitting.segments import clusters, largest_shelf, on_walls
from boxwright_core.fitting.shapes import plan_area
from boxwright_core.fitting.surroundings import Surroundings

NEIGHBOURS, SAMPLED = 6, 60
SPACINGS = 1.4
"""A gap is this many times the distance within which a point has its neighbours."""
FURNITURE, CLUTTER = Prior(np.full(3, 0.6), 0.5), Prior(np.full(3, 0.35), 0.7)
SHELF_REACH, SHELF_DROP, SHELF_CLEARANCE = 0.5, 0.6, 0.03
MOSTLY = 0.5
BESIDES_WALLS = 0.2
"""With less than this share of a region's points off the walls, something on a wall is meant."""
OVERHANG = 0.4
"""The share of a box's longer side by which its object may stick out."""


def object_at(point: Floats, near: Surroundings, size: Floats | None) -> Floats:
    """What hangs together with the point. Indoors, short of walls and of what it stands on."""
    xyz = near.standing
    if not near.habits.outdoors:
        walls = on_walls(xyz, near.heights(xyz))
        xyz = xyz[walls == walls[_nearest(xyz, point)]]
    if size is not None:
        xyz = xyz[np.hypot(*(xyz - point)[:, :2].T) <= np.hypot(*size[:2])]
    gap = _gap(xyz, point, near)
    xyz = _cluster_at(xyz, point, gap)
    if near.habits.outdoors:
        return xyz
    prior = None if size is None else Prior(size, 1.0)
    may_be_raised = size is None or size[2] < near.heights(point)
    if may_be_raised and (shelf := largest_shelf(_under(point, xyz))):
        above = xyz[xyz[:, 2] > shelf.level + SHELF_CLEARANCE]
        found = cut_free(_cluster_at(above, point, gap), point, prior or CLUTTER)
        if plan_area(found) < shelf.area:
            feet = found[found[:, 2] < shelf.level + 2 * SHELF_CLEARANCE]
            return np.vstack([found, feet - [0, 0, SHELF_CLEARANCE]])
    return cut_free(xyz, point, prior or FURNITURE)


def object_in(box: Boxes, near: Surroundings) -> Floats:
    """The points of a nearly right box, with what sticks out but not what merely stands beside."""
    return _mostly_in(box, near, near.habits.margin)


def object_round(box: Boxes, near: Surroundings) -> Floats:
    """The same for a rough box: all of an object that stands free, even far outside the box."""
    reach = OVERHANG * float(box.sizes[0, :2].max())
    held, whole = object_in(box, near), _mostly_in(box, near, reach + 3 * near.habits.gap)
    return whole if len(whole) > len(held) and box.holds(whole, reach).all() else held


def main_object(region: Boxes, near: Surroundings) -> Floats:
    """The largest cluster, where low points count most: a ceiling or a crown is seldom meant."""
    is_in = region.holds(near.standing)[0]
    if not is_in.any():
        raise BoxwrightError("there is no object in that region")
    xyz = near.standing[is_in]
    if not near.habits.outdoors:
        clear = xyz[~on_walls(near.standing, near.heights(near.standing))[is_in]]
        xyz = clear if len(clear) > BESIDES_WALLS * len(xyz) else xyz
    numbers = clusters(xyz, _gap(xyz, np.median(xyz, axis=0), near))
    largest = np.bincount(numbers, 1 / (1 + near.heights(xyz) ** 4)).argmax()
    return np.asarray(xyz[numbers == largest])


def _mostly_in(box: Boxes, near: Surroundings, margin: float) -> Floats:
    xyz = near.standing[box.holds(near.standing, margin)[0]]
    if len(xyz) == 0:
        return np.asarray(xyz)
    numbers = clusters(xyz, _gap(xyz, box.centers[0], near))
    shares = np.bincount(numbers, box.holds(xyz)[0]) / np.bincount(numbers).clip(1)
    return np.asarray(xyz[shares[numbers] > MOSTLY])


def _under(point: Floats, xyz: Floats) -> Floats:
    drops, distances = point[2] - xyz[:, 2], np.hypot(*(xyz - point)[:, :2].T)
    return np.asarray(
        xyz[(distances < SHELF_REACH) & (drops > SHELF_CLEARANCE) & (drops < SHELF_DROP)]
    )


def _nearest(xyz: Floats, point: Floats) -> int:
    return int(np.square(xyz - point).sum(axis=1).argmin())


def _cluster_at(xyz: Floats, point: Floats, gap: float) -> Floats:
    numbers = clusters(xyz, gap)
    own = numbers[_nearest(xyz, point)]
    is_member: Bools = numbers == own
    return xyz[is_member]


def _gap(xyz: Floats, point: Floats, near: Surroundings) -> float:
    """Wider where the points are sparse, as they are far from a sensor."""
    closest = xyz[np.square(xyz - point).sum(axis=1).argsort()[:SAMPLED]]
    spacing = np.median(KDTree(closest).query(closest, [NEIGHBOURS + 1])[0])
    return float(np.clip(SPACINGS * spacing, near.habits.gap, 3 * near.habits.gap))
