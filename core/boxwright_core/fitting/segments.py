"""Planes and clusters, by Open3D. Points are in metres with z up."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from boxwright_core.arrays import Bools, Floats, Ints
from boxwright_core.fitting.shapes import one_per_cell, plan_area, thinned

PLANE_POINTS, PLANE_TRIES = 1500, 120
MOST_CLUSTERED = 5000
WALLS, WALL_THICKNESS, WALL_LEAN = 4, 0.05, 0.15
ABOVE_FURNITURE, NARROWEST_WALL = 1.0, 1.2
SHELF_THICKNESS, SMALLEST_SHELF = 0.03, 0.12


class Shelf(NamedTuple):
    level: float
    area: float


def open3d() -> Any:
    """It takes a second to import."""
    import open3d

    return open3d


def largest_plane(xyz: Floats, tolerance: float) -> Floats | None:
    """A unit normal and an offset, which give 0 with (x, y, z, 1). The same every time."""
    if len(xyz) < 3:
        return None
    open3d().utility.random.seed(0)
    sample = _cloud(xyz[:: len(xyz) // PLANE_POINTS + 1])
    # With a probability of 1 it never stops early, which threads would do at different tries.
    plane, members = sample.segment_plane(tolerance, 3, PLANE_TRIES, probability=1.0)
    return np.array(plane) if len(members) and np.any(plane[:3]) else None


def clusters(xyz: Floats, gap: float) -> Ints:
    """A number for each point, shared by all that steps shorter than about `gap` connect."""
    kept, side = thinned(xyz, gap / 2.5, MOST_CLUSTERED)
    numbers = np.array(_cloud(xyz[kept]).cluster_dbscan(max(gap, 1.5 * side), 1))
    return np.asarray(numbers[KDTree(xyz[kept], balanced_tree=False).query(xyz)[1]])


def on_walls(xyz: Floats, heights: Floats) -> Bools:
    """Walls are the wide upright planes among what is higher than most furniture."""
    found, high = np.zeros(len(xyz), bool), heights > ABOVE_FURNITURE
    for _ in range(WALLS):
        plane = largest_plane(xyz[high], WALL_THICKNESS / 2)
        if plane is None:
            break
        near = np.abs(xyz @ plane[:3] + plane[3]) < WALL_THICKNESS
        along = xyz[near & high, :2] @ [-plane[1], plane[0]]
        width = len(one_per_cell(along[:, None], WALL_THICKNESS)) * WALL_THICKNESS
        if abs(plane[2]) < WALL_LEAN and width > NARROWEST_WALL:
            found |= near
        high &= ~near
    return found


def largest_shelf(xyz: Floats) -> Shelf | None:
    """The level surface, such as a table's top, that covers most of the plan."""
    levels = np.unique(np.round(xyz[:, 2] / SHELF_THICKNESS)) * SHELF_THICKNESS
    slabs = (xyz[np.abs(xyz[:, 2] - level) < SHELF_THICKNESS] for level in levels)
    slab = max(slabs, key=plan_area, default=xyz)
    area = plan_area(slab)
    return Shelf(float(np.median(slab[:, 2])), area) if area > SMALLEST_SHELF else None


def _cloud(xyz: Floats) -> Any:
    return open3d().geometry.PointCloud(open3d().utility.Vector3dVector(np.array(xyz, float)))
