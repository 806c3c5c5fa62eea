"""Where a room's floor is, and which way its walls run. Points are in metres with z up."""

import numpy as np

from boxwright_core.arrays import Floats

FLOOR_PERCENTILE = 0.99  # about one per cent, as the published weights were trained
FLOOR_CELL = 0.3
FLOOR_TOLERANCES = (0.5, 0.3, 0.2, 0.12, 0.08, 0.05, 0.05)
LEVEL_PRIOR = 3.0  # as many cells' worth of belief that the floor does not lean
WALL_BIN = 0.04
WALL_POINTS = 4000


def lowest_per_cent(xyz: Floats) -> float:
    return float(np.percentile(xyz[:: len(xyz) // 200_000 + 1, 2], FLOOR_PERCENTILE))


def floor_plane(xyz: Floats) -> Floats:
    """The floor's z under each point. Hand-held scans often lean by degrees.

    The plane is fitted to the lowest point of each column of a grid. Ever less of what lies above
    it counts, so that it sinks from the furniture to the floor.
    """
    plan = xyz[:, :2] - np.median(xyz[:: len(xyz) // 500 + 1, :2], axis=0)
    x, y = (np.floor(plan / FLOOR_CELL).astype(np.int64) & 127).T  # wraps, to bound the memory
    columns, lowest = x * 128 + y, np.full(128 * 128, np.inf, xyz.dtype)
    np.minimum.at(lowest, columns, xyz[:, 2])
    chosen = xyz[:, 2] == lowest[columns]
    design, heights = np.insert(plan[chosen].astype(float), 2, 1, axis=1), xyz[chosen, 2]
    plane = np.array([0, 0, np.percentile(heights, 15)])
    for tolerance in FLOOR_TOLERANCES:
        misses = (heights - design @ plane) / tolerance
        weighted = design.T / (1 + np.where(misses > 0, 2 * misses, misses / 2) ** 2) ** 2
        normal_matrix = weighted @ design + np.diag([LEVEL_PRIOR, LEVEL_PRIOR, 0])
        plane = np.linalg.lstsq(normal_matrix, weighted @ heights)[0]
    return np.asarray(plan[:, 0] * plane[0] + plan[:, 1] * plane[1] + plane[2])


def wall_direction(xyz: Floats) -> float:
    """The turn, within 45 degrees either way, at which the points pile up most along two axes."""
    plan = xyz[:: len(xyz) // WALL_POINTS + 1, :2].T.copy() / np.float32(WALL_BIN)

    def sharpest(degrees: Floats, plan: Floats) -> float:
        angles = np.radians(np.concatenate([degrees, degrees + 90]), dtype=np.float32)
        along = np.cos(angles)[:, None] * plan[0] + np.sin(angles)[:, None] * plan[1]
        # The bins wrap round, so a stray point far away costs no memory.
        bins = (np.floor(along).astype(np.int64) & 1023) + 1024 * np.arange(len(angles))[:, None]
        counts = np.bincount(bins.ravel(), minlength=1024 * len(angles)).reshape(
            2, len(degrees), -1
        )
        return float(degrees[np.square(counts).sum(axis=(0, 2)).argmax()])

    rough = sharpest(np.arange(-45.0, 45.0, 2.0), plan[:, ::2].copy())
    return float(np.radians(sharpest(rough + np.linspace(-1.5, 1.5, 13), plan)))
