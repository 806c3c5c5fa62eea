"""The points round a place and the ground under them."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.fitting.habits import Habits
from boxwright_core.fitting.segments import largest_plane
from boxwright_core.fitting.shapes import one_per_cell

STEEPEST_GROUND = np.cos(np.radians(15))


@dataclass(frozen=True, eq=False)
class Surroundings:
    standing: Floats
    """(N, 3) clear of the ground, one point a voxel."""
    lying: Floats
    """The others."""
    plane: Floats
    """The ground's z is this times (x, y, 1)."""
    habits: Habits

    @classmethod
    def of(cls, xyz: Floats, center: Floats, habits: Habits, floor: float | None) -> "Surroundings":
        xyz = xyz[one_per_cell(xyz, habits.voxel)]
        plane = _ground(xyz, center, habits) if floor is None else np.array([0, 0, floor])
        is_standing = _heights(xyz, plane) > habits.clearance
        return cls(xyz[is_standing], xyz[~is_standing], plane, habits)

    def heights(self, xyz: Floats) -> Floats:
        """Above the ground."""
        return _heights(xyz, self.plane)


def _heights(xyz: Floats, plane: Floats) -> Floats:
    return np.asarray(xyz[..., 2] - xyz[..., :2] @ plane[:2] - plane[2])


def _ground(xyz: Floats, center: Floats, habits: Habits) -> Floats:
    """The lowest points say roughly where it is, and the plane that most of them share, exactly."""
    rough = habits.ground(xyz)
    low = xyz[np.abs(xyz[:, 2] - rough) < 2 * habits.clearance]
    distances = np.hypot(*(low - center)[:, :2].T)
    nearer = low[distances <= np.median(distances)] if len(low) else low
    plane = largest_plane(nearer, habits.clearance / 4)
    if plane is None or abs(plane[2]) < STEEPEST_GROUND:
        return np.array([0, 0, np.median(rough)])
    return np.asarray(-plane[[0, 1, 3]] / plane[2])
