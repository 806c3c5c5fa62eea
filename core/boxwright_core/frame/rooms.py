"""Where a room's floor is, and which way its walls run. Points are in metres with z up."""

import numpy as np

from boxwright_core.arrays import Floats

FLOOR_PERCENTILE = 0.99  # about one per cent, as the published weights were trained
FLOOR_CELL = 0.3
FLOOR_TOLERANCES = (0.5, 0.3, 0.2, 0.12, 0.08, 0.05, 0.05)
LEVEL_PRIOR = 3.0  # as many cells' worth of belief that the floor does not lean
WALL_BIN, WALL_BINS = 0.04, 1024
WALL_POINTS = 4000


def lowest_per_cent(xyz: Floats) -> float:
    heights = np.sort(xyz[:: len(xyz) // 200_000 + 1, 2])  # quicker than percentile's own partition
    return float(np.percentile(heights, FLOOR_PERCENTILE))


def floor_plane(xyz: Floats) -> Floats:
    """The floor's z under each point. Hand-held scans often lean by degrees.

    The plane is fitted to the lowest point of each column of a grid. Ever less of what lies above
    it counts, so that it sinks from the furniture to the floor.
    """
    plan, z = xyz[:, :2].T.copy(), xyz[:, 2].copy()  # NumPy is far quicker along whole rows
    plan -= np.median(plan[:, :: len(z) // 500 + 1], axis=1, keepdims=True)
    x, y = np.floor(plan / FLOOR_CELL).astype(np.int64) & 127  # wraps, to bound the memory
    columns, lowest = x * 128 + y, np.full(128 * 128, np.inf, xyz.dtype)
    np.minimum.at(lowest, columns, z)
    chosen = np.flatnonzero(z == lowest[columns])
    design, heights = np.column_stack([*plan[:, chosen], np.ones(len(chosen))]), z[chosen]
    plane = np.array([0, 0, np.percentile(heights, 15)])
    prior = np.diag([LEVEL_PRIOR, LEVEL_PRIOR, 0])
    for tolerance in FLOOR_TOLERANCES:
        misses = (heights - design @ plane) / tolerance
        weighted = design.T / (1 + np.where(misses > 0, 2 * misses, misses / 2) ** 2) ** 2
        plane = np.linalg.lstsq(weighted @ design + prior, weighted @ heights)[0]
    return np.asarray(plan[0] * plane[0] + plan[1] * plane[1] + plane[2])


def wall_direction(xyz: Floats) -> float:
    """The turn, within 45 degrees either way, at which the points pile up most along two axes."""
    plan = xyz[:: len(xyz) // WALL_POINTS + 1, :2].T.copy() / np.float32(WALL_BIN)
    plan.clip(-1e9, 1e9, out=plan)  # for 32-bit bins

    def sharpest(degrees: Floats, plan: Floats) -> float:
        angles = np.radians(np.column_stack([degrees, degrees + 90]), dtype=np.float32)
        along = np.stack([np.cos(angles), np.sin(angles)], axis=2) @ plan
        bins = np.floor(along, out=along).astype(np.int32)
        bins &= WALL_BINS - 1  # they wrap round, so a stray point far away costs no memory
        bins += WALL_BINS * np.arange(angles.size, dtype=np.int32).reshape(-1, 2, 1)
        flat = np.bincount(bins.ravel(), minlength=WALL_BINS * angles.size)
        counts = flat.reshape(len(degrees), -1)
        return float(degrees[np.vecdot(counts, counts).argmax()])

    rough = sharpest(np.arange(-45.0, 45.0, 2.0), plan[:, ::2].copy())
    return float(np.radians(sharpest(rough + np.linspace(-1.5, 1.5, 13), plan)))
