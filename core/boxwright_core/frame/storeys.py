"""The floors of a building, from one column of it. Points are in metres with z up."""

import numpy as np

from boxwright_core.arrays import Floats, Ints

ONE_STOREY = 4.2
"""Whatever is no higher than this is not searched."""
CELL, LAYER, MOST_LAYERS = 0.3, 0.1, 4000
LEAST_STOREY, THICKEST_SLAB = 2.1, 0.8
LEAST_COVER, LEAST_CONTENTS = 0.12, 0.03
UNDER_A_FLOOR = 0.15


def floors_of(xyz: Floats) -> list[float]:
    """From the lowest up: level surfaces that cover much of the plan, with things on them."""
    low, high = np.percentile(xyz[:: len(xyz) // 5000 + 1, 2], [0.5, 99.5])
    if not ONE_STOREY < high - low < LAYER * MOST_LAYERS:
        return [float(low)]
    xyz = xyz[(xyz[:, 2] >= low) & (xyz[:, 2] <= high)]
    layers = ((xyz[:, 2] - low) / LAYER).clip(0).astype(np.intp)
    level = _level_cover(xyz, layers)
    heights = low + LAYER * np.arange(len(level))
    below = np.cumsum(np.bincount(layers, minlength=len(level))) / len(xyz)
    contents = np.interp(heights + 1.8, heights, below) - np.interp(heights + 0.4, heights, below)
    is_floor = (level > LEAST_COVER) & (contents > LEAST_CONTENTS * LEAST_STOREY / (high - low))
    floors = [float(low)]
    while (left := is_floor & (heights > floors[-1] + LEAST_STOREY)).any():
        # A ceiling comes first, and the floor is the last surface as large that is close above it.
        slab = left & (heights < heights[left][0] + THICKEST_SLAB)
        layer = np.flatnonzero(slab & (level > 0.6 * level[slab].max()))[-1]
        floors.append(float(np.median(xyz[(layers == layer) | (layers == layer + 1), 2])))
    return floors


def storey_numbers(xyz: Floats, floors: list[float]) -> Ints:
    return np.asarray(np.searchsorted(np.array(floors[1:]) - UNDER_A_FLOOR, xyz[..., 2]))


def _level_cover(xyz: Floats, layers: Ints) -> Floats:
    """The share of the plan that each layer and the next fill, beyond what walls fill."""
    from scipy import ndimage  # slow to import

    x, y = (np.floor(xyz[:, :2] / CELL).astype(np.intp) & 63).T  # wraps, to bound the memory
    filled = np.zeros((layers.max() + 2, 64 * 64), bool)
    filled[layers, x * 64 + y] = True
    cover = (filled[:-1] | filled[1:]).sum(axis=1) / filled.any(axis=0).sum()
    return np.asarray(cover - ndimage.percentile_filter(cover, 40, size=11, mode="nearest"))
