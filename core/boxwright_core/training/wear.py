"""The holes, litter and dents that tell a lived-in, hand-scanned room from a tidy one."""

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from boxwright_core.arrays import Floats

SPARED = 0.15  # the share of passes that see the room as it is
ABOVE_FLOOR = 0.1
MOST_HOLES, HOLE_RADII = 12, (0.08, 0.32)
MOST_LITTER, LITTER_RADII = 30, (0.07, 0.24)
DENTS = ((0.012, 14.0), (0.025, 3.5))  # the greatest depth in metres, and radians a metre
MOST_NOISE = 0.006


def worn(points: Floats, random: np.random.Generator) -> Floats:
    """(N, 4) points of a room, with some gone and some added. Its boxes still fit."""
    spots = torch.from_numpy(points[points[:, 3] > ABOVE_FLOOR])
    if random.random() < SPARED or len(spots) == 0:
        return points
    # In torch, because NumPy's BLAS would wake threads that then spin against torch's own.
    cloud = torch.from_numpy(points)
    _, holes = _patches(cloud, spots, MOST_HOLES, HOLE_RADII, random)
    whole = ~holes.any(0)
    cloud = torch.cat([cloud[whole] if whole.any() else cloud, _litter(cloud, spots, random)])
    return _moved(cloud, _dents(cloud[:, :3], random)).numpy()


def _patches(
    cloud: Tensor, spots: Tensor, most: int, radii: tuple[float, float], random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """(K, 4) centres among `spots`, and (K, N) whether each point lies near each."""
    centers = spots[random.integers(len(spots), size=random.integers(1, most + 1))]
    reach = torch.from_numpy(random.uniform(*radii, (len(centers), 1))).float()
    return centers, torch.cdist(centers[:, :3], cloud[:, :3]) < reach


def _litter(cloud: Tensor, spots: Tensor, random: np.random.Generator) -> Tensor:
    """Scraps of the room's own surfaces, tumbled and dropped elsewhere in it."""
    centers, inside = _patches(cloud, spots, MOST_LITTER, LITTER_RADII, random)
    scrap, rows = inside.nonzero(as_tuple=True)
    turns = torch.from_numpy(Rotation.random(len(centers), random).as_matrix()).float()
    offsets = (turns[scrap] * (cloud[rows] - centers[scrap])[:, None, :3]).sum(2)
    sources = torch.from_numpy(random.integers(len(cloud), size=len(centers)))
    litter = _moved(cloud[sources][scrap], offsets)
    return litter[litter[:, 3] > 0]


def _dents(xyz: Tensor, random: np.random.Generator) -> Tensor:
    def normal(spread: float, *shape: int) -> Tensor:
        return torch.from_numpy(random.standard_normal(shape, np.float32)) * spread

    offsets = normal(MOST_NOISE * random.random(), *xyz.shape)
    for depth, frequency in DENTS:
        waves = torch.sin(xyz @ normal(frequency, 3, 6) + normal(np.pi, 6))
        offsets += waves @ normal(depth * random.random() / 3**0.5, 6, 3)
    return offsets


def _moved(points: Tensor, offsets: Tensor) -> Tensor:
    """The height above the floor moves with z."""
    return points + offsets[:, [0, 1, 2, 2]]
