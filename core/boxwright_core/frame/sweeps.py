"""What stands on the ground in an outdoor scan. Points are in metres with z up."""

import numpy as np

from boxwright_core.arrays import Array, Floats, Ints

FARTHEST = 150.0
STEEPEST = 0.12
REACH = 5  # metres over which ground that is seen stands in for ground that is hidden
DEEPEST_DIP = 0.3
LOWEST, HIGHEST = 0.2, 3.5
VOXEL = 0.12


def standing_points(xyz: Floats, ground: float | None = None) -> tuple[Ints, Floats]:
    """One point from each small voxel that a road user could fill, and its height above ground."""
    near = np.flatnonzero((np.abs(xyz) < FARTHEST).all(axis=1))
    if len(near) == 0:
        return near, np.empty(0)
    xyz = xyz[near]
    heights = xyz[:, 2] - (terrain(xyz) if ground is None else ground)
    standing = np.flatnonzero((heights > LOWEST) & (heights < HIGHEST))
    x, y = np.floor((xyz[standing, :2] + FARTHEST) / VOXEL).astype(np.int64).T
    keys = (x << 32) | (y << 16) | (heights[standing] / VOXEL).astype(np.int64)
    kept = standing[np.unique(keys, return_index=True)[1]]
    return near[kept], heights[kept]


def terrain(xyz: Floats) -> Floats:
    """The ground's z under each point: the lowest point of its square metre, or of one near by."""
    from scipy import ndimage  # slow to import

    x, y = (np.floor(axis).astype(np.intp) for axis in (xyz[:, 0], xyz[:, 1]))
    x, y = x - x.min(), y - y.min()
    lowest = np.full((x.max() + 1, y.max() + 1), np.inf, xyz.dtype)
    np.minimum.at(lowest.reshape(-1), x * lowest.shape[1] + y, xyz[:, 2])
    # Reflections in wet roads and in cars lie under the ground.
    runner_up = ndimage.rank_filter(lowest, 2, size=5, mode="constant", cval=np.inf)
    lowest = np.where(np.isfinite(runner_up), np.maximum(lowest, runner_up - DEEPEST_DIP), lowest)
    # SciPy's stubs allow only whole numbers here.
    cone: Array = -STEEPEST * np.abs(np.arange(-REACH, REACH + 1.0))
    for structure in (cone[None], cone[:, None]):
        lowest = ndimage.grey_erosion(lowest, structure=structure, mode="nearest")
    return np.asarray(lowest[x, y])
