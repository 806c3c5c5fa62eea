"""What fusing depth frames into a mesh does to a surface."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from boxwright_core.arrays import Floats, Ints
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.palette import STEEL
from boxwright_core.synth.surfaces import Surface, join, plain_surface


class _Cells:
    """Points binned in a grid at a random offset."""

    def __init__(self, dice: Dice, points: Floats, size: float) -> None:
        x, y, z = np.floor(points / size + dice.uniform(3, 1)).astype(np.int64)
        _, self._cell, self._counts = np.unique(
            (x << 24) + (y << 12) + z, return_inverse=True, return_counts=True
        )

    @property
    def crowding(self) -> Ints:
        """How many points share each point's cell."""
        return np.asarray(self._counts[self._cell])

    def mean(self, vectors: Floats) -> Floats:
        sums = np.array([np.bincount(self._cell, row) for row in vectors])
        means: Floats = (sums / self._counts).astype(np.float32).take(self._cell, axis=1)
        return means


def remesh(dice: Dice, surface: Surface) -> Surface:
    """Blend nearby surfaces, then keep vertices by curvature alone, as decimation does.

    Without this, furniture would be denser than walls, and a detector would learn that.
    """
    points, normals = surface.points, surface.normals
    for size in (dice(0.04, 0.06), dice(0.06, 0.09)):
        cells = _Cells(dice, points, size)
        offset = ((cells.mean(points) - points) * normals).sum(axis=0)
        points = points + normals * (dice(0.4, 0.8) * offset)

    crowding = cells.crowding
    bend = np.minimum(5 * (1 - np.linalg.norm(cells.mean(normals), axis=0)), 1)
    quota = crowding.mean() * dice(0.38, 0.55) * (1 + dice(0.4, 1.6) * bend)
    quota *= np.exp(dice(0.15, 0.45) * dice.field(points, 1.5))
    kept = dice.uniform(len(crowding)) * crowding < quota
    return surface._replace(points=points).take(np.flatnonzero(kept))


def distort(dice: Dice, surface: Surface, glare: Floats) -> Surface:
    """Tracking drift at three scales, which is worse where a point's `glare` is high."""
    points = surface.points

    def warp(wavelength: float) -> Floats:
        return np.stack([dice.field(points, wavelength) for _ in "xyz"])

    carelessness = dice.weighted({0.6: 1, 1.0: 4, 1.6: 2.5, 2.4: 1})
    drift = dice(0.005, 0.032) * warp(4.0) + dice(0.001, 0.011) * warp(1.1)
    hurried = dice(0, 0.014) * np.maximum(dice.field(points, 2.5), 0)  # seen briefly, or from afar
    drift += (dice(0.0005, 0.003) + hurried + 0.025 * glare) * warp(0.4)
    drift *= carelessness
    grain = carelessness * dice(0.0003, 0.003) * dice.grain(len(glare))
    if dice.chance(0.3):  # a badly closed loop leaves a second copy of some surfaces
        ghosts = (dice.field(points, 4.0) > 1.1) & (dice.uniform(len(glare)) < 0.4)
        drift += ghosts * (0.14 * dice.uniform(3, 1) - 0.07)
    return surface._replace(points=_out_of_level(dice, points + drift + surface.normals * grain))


def with_phantoms(dice: Dice, surface: Surface) -> Surface:
    """Scraps of surface where there is none, as reflections and passers-by leave."""
    scraps = []
    for _ in range(dice.pick(0, 0, 1, 3, 6) if len(surface.owners) else 0):
        middle = surface.points[:, dice.count(0, len(surface.owners) - 1), None]
        near = np.abs(surface.points - middle).max(axis=0) < dice(0.08, 0.35)
        scrap = surface.take(np.flatnonzero(near))
        moved = scrap.points + dice(0.1, 0.7) * (2 * dice.uniform(3, 1) - 1)
        moved += 0.04 * dice.field(moved, 0.3) * scrap.normals
        scraps.append(plain_surface(moved, scrap.normals, STEEL))
    return join([surface, *scraps])


def _out_of_level(dice: Dice, points: Floats) -> Floats:
    """Most scans lean by under a degree, and some by several."""
    lean = math.radians(dice.weighted({dice(0, 0.8): 5, dice(0.5, 2): 3, dice(2, 5): 1.5}))
    axis = dice.around(math.pi)
    turn = Rotation.from_rotvec([lean * math.cos(axis), lean * math.sin(axis), 0]).as_matrix()
    return np.asarray(turn.astype(np.float32) @ points)
