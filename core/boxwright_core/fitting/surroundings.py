"""The points round a place and the ground under them, at a cost that a scan's size hardly moves."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.fitting.habits import Habits
from boxwright_core.fitting.segments import largest_plane
from boxwright_core.fitting.shapes import one_per_cell
from boxwright_core.scene import ROWS_AT_ONCE

TILE = 1.0
TILES = 256  # along each axis. They wrap round, so a stray point far away costs no memory.
MOST_GATHERED = 80_000
STEEPEST_GROUND = np.cos(np.radians(15))


class Tiles:
    """The rows of a scan, sorted by the square metre that they lie in."""

    def __init__(self, xyz: Floats) -> None:
        blocks = np.array_split(xyz, len(xyz) // ROWS_AT_ONCE + 1)
        keys = np.concatenate([_keys(*np.floor(block[:, :2] / TILE).T) for block in blocks])
        self._xyz, self._counts = xyz, np.bincount(keys, minlength=TILES**2)
        self._starts = self._counts.cumsum() - self._counts
        self._order = keys.argsort(kind="stable").astype(np.uint32)

    def around(self, center: Floats, reach: float) -> Floats:
        """(N, 3) within `reach` along x and y. Crowded tiles are sampled, the far ones most."""
        low, high = np.floor((center[:2] + np.array([[-reach], [reach]])) / TILE)
        x, y = np.meshgrid(*(np.arange(a, b + 1)[:TILES] for a, b in zip(low, high, strict=True)))
        keys = _keys(x, y).ravel()
        distances = np.hypot((x + 0.5) * TILE - center[0], (y + 0.5) * TILE - center[1]).ravel()
        counts, shares = self._counts[keys], 1 / (1 + (3 * distances / reach) ** 2)
        if counts.sum() > MOST_GATHERED:
            shares *= MOST_GATHERED / shares[counts > 0].sum()
            counts = np.minimum(counts, np.ceil(shares).astype(int))
        tiles, ranks = keys.repeat(counts), _ranks(counts)
        # Jitter, as even steps through a scanner's rows would take only some of its beams.
        steps = ranks + np.random.default_rng(0).random(len(ranks))
        places = (steps * self._counts[tiles] / counts.repeat(counts)).astype(int)
        xyz = self._xyz.take(self._order[self._starts[tiles] + places], axis=0)
        near = np.abs(xyz[:, :2] - center[:2].astype(np.float32)) <= reach
        return np.asarray(xyz[near[:, 0] & near[:, 1]].astype(float))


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


def _keys(x: Floats, y: Floats) -> Ints:
    """Sixteen bits, which NumPy sorts in linear time."""
    column, row = (axis.clip(-1e9, 1e9).astype(np.int32) & (TILES - 1) for axis in (x, y))
    return np.asarray(column * TILES + row, np.uint16)


def _ranks(counts: Ints) -> Ints:
    """0, 1, 2 and so on, starting again for each count."""
    return np.asarray(np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts))
