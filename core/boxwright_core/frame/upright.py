"""Which way is up, from a sample of points in any unit: shuffled, centred and free of strays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Bools, Floats
from boxwright_core.transforms import AXES, Axis, file_from_z_up

PATCHES, PATCH_POINTS = 2000, 12
TOLERANCES = np.radians([25, 18, 14, 10, 7, 5, 4])
ALIGNED = np.radians(12)
MOST_TILTED = np.cos(np.radians(35))
USUAL_TILT = np.radians(20)
CELLS = 12
OPPOSITES: dict[Axis, Axis] = {"z": "-z", "y": "-y", "x": "-x"}
WEIGHTS = np.array([1.6, 3.5, 3.8, -9.8, 4.7, 14.1, -1.1, -3.0, 2.7, 8.1, -2.6, -1.2, -4.4])
"""Of `_looks`, by softmax regression over the six axes of simulated rooms, frames and streets."""
DOUBT: dict[Axis, float] = {"z": 0, "y": 1.5, "-y": 5, "-z": 5, "x": 6, "-x": 6}
"""How much better than z another axis has to look."""


class Stance(NamedTuple):
    axis: Axis
    up: Floats
    looks: Floats
    lying: Bools
    """Which of the first points are on level surfaces."""
    walls: float

    @property
    def is_built(self) -> bool:
        """Whether it has floors and walls enough to go by, and they are near its axis."""
        lying = float(self.lying.mean())
        return (
            lying > 0.08 and lying + self.walls > 0.45 and self.up @ AXES[self.axis] > MOST_TILTED
        )

    @property
    def plausibility(self) -> float:
        tilt = np.arccos(min(float(self.up @ AXES[self.axis]), 1))
        return float(self.looks @ WEIGHTS - DOUBT[self.axis] - (tilt / USUAL_TILT) ** 2)


def normals_of(points: Floats, among: Floats, neighbours: int) -> tuple[Floats, Floats]:
    """Across the flattest direction of each point's neighbours, and their flatness, from 0 to 1."""
    from scipy.spatial import KDTree  # slow to import

    ranks = list(range(1, min(neighbours, len(among)) + 1))
    patches = among[KDTree(among, balanced_tree=False).query(points, ranks)[1]]
    patches = patches - patches.mean(axis=1, keepdims=True)
    spreads, ways = np.linalg.eigh(patches.mT @ patches)
    return ways[..., 0], (spreads[:, 1] - spreads[:, 0]) / (spreads[:, 1] + spreads[:, 0] + 1e-30)


def stances(points: Floats, lines: Sequence[Axis] = ("z", "y", "x")) -> dict[Axis, Stance]:
    """For each axis and its opposite, the best way up near it."""
    normals, flatness = normals_of(points[:PATCHES], points, PATCH_POINTS)
    found = {}
    for line in lines:
        up = _settled(AXES[line], normals[flatness > 0.8])
        along = np.abs(normals @ up)
        lying, standing = along > np.cos(ALIGNED), along < np.sin(ALIGNED)
        for axis, way in ((line, up), (OPPOSITES[line], -up)):
            level = points[:PATCHES] @ file_from_level(axis, way)
            found[axis] = Stance(axis, way, _looks(level, lying, standing), lying, standing.mean())
    return found


def file_from_level(axis: Axis, up: Floats) -> Floats:
    """(3, 3): z goes to the axis, and from there by the smallest turn to `up`."""
    half_way = AXES[axis] + up  # a turn is two reflections
    reflections = (np.eye(3) - 2 * np.outer(v, v) / (v @ v) for v in (half_way, AXES[axis]))
    return np.asarray(np.linalg.multi_dot([*reflections, file_from_z_up(axis)]))


def _settled(up: Floats, normals: Floats) -> Floats:
    """Floors face along it and walls across it. Ever fewer surfaces that do neither count."""
    for tolerance in np.repeat(TOLERANCES, 2):
        along = normals @ up
        floors = np.exp(-((np.arccos(np.abs(along).clip(0, 1)) / tolerance) ** 2))
        walls = np.exp(-((along / tolerance) ** 2))
        pull = np.einsum("ni,nj->ij", normals * (floors - walls)[:, None], normals)
        better = np.linalg.eigh(pull + np.outer(up, up)).eigenvectors[:, 2]
        up = better * np.copysign(1, better @ up)
    return up


def _looks(level: Floats, lying: Bools, standing: Bools) -> Floats:
    """A floor covers the plan, things stand on it, and higher up there are only walls."""
    low, high = np.percentile(level, [1, 99], axis=0)
    extent = np.maximum(high - low, 1e-3 * (high - low).max())
    x, y, z = ((level - low) / extent).clip(0, 0.999).T
    cells = (x * CELLS).astype(int) * CELLS + (y * CELLS).astype(int)

    def cover(chosen: Bools) -> float:
        return np.count_nonzero(np.bincount(cells[chosen])) / np.count_nonzero(np.bincount(cells))

    bands = (z < 0.04, z < 0.1, (z > 0.12) & (z < 0.45), (z > 0.55) & (z < 0.88), z > 0.92)
    return np.array(
        [
            *(cover(lying & band) for band in bands),
            *(cover(standing & band) for band in bands[2:4]),
            z.mean(),
            lying.mean(),
            standing.mean(),
            (~lying & (z > 0.9)).mean() - (~lying & (z < 0.1)).mean(),
            *np.log(extent[2] / np.sort(extent[:2])).clip(-1.2, 1.2),
        ]
    )
