"""Which of the standing points are one object's, with no model to say."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.fitting.habits import Habits
from boxwright_core.fitting.segments import clusters, on_walls
from boxwright_core.fitting.surroundings import Surroundings


def nearest(xyz: Floats, point: Floats) -> int:
    return int(np.square(xyz - point).sum(axis=1).argmin())


def cluster_at(xyz: Floats, point: Floats, gap: float) -> Floats:
    numbers = clusters(xyz, gap)
    return xyz[numbers == numbers[nearest(xyz, point)]]


def main_cluster(xyz: Floats, near: Surroundings, gap: float) -> Floats:
    """The largest, where low points count most: a ceiling or a tree's crown is seldom meant."""
    numbers, heights = clusters(xyz, gap), xyz[:, 2] - near.ground(xyz)
    return xyz[numbers == np.bincount(numbers, 1 / (1 + heights**4)).argmax()]


def object_at(point: Floats, near: Surroundings, habits: Habits, size: Floats | None) -> Floats:
    xyz = near.standing
    if not habits.one_sided:
        walls = on_walls(xyz, xyz[:, 2] - near.ground(xyz))
        xyz = xyz[walls == walls[nearest(xyz, point)]]
    if size is not None:
        distances = np.hypot(*(xyz - point)[:, :2].T)
        xyz = xyz[distances <= distances.min() + np.hypot(*size[:2])]
    return cluster_at(xyz, point, habits.gap)
