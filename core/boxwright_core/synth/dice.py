"""Seeded randomness: single draws for building things, and smooth fields for spoiling them.

Every draw shifts all that follow, so to add, drop or reorder one changes every seed's scan.
"""

import random
from collections.abc import Mapping

import numpy as np

from boxwright_core.arrays import Floats


class Dice:
    """A room takes thousands of single draws, which `random` makes far faster than NumPy."""

    def __init__(self, seed: int) -> None:
        self._single = random.Random(str(seed))  # as a number, -1 would give the same as 1
        self.bulk = np.random.default_rng(self._single.getrandbits(64))

    def __call__(self, low: float, high: float) -> float:
        return self._single.uniform(low, high)

    def around(self, reach: float) -> float:
        return self(-reach, reach)

    def normal(self, mean: float, deviation: float) -> float:
        """A bell-shaped draw that never strays past three deviations."""
        return mean + self.around(deviation) + self.around(deviation) + self.around(deviation)

    def chance(self, probability: float) -> bool:
        return self._single.random() < probability

    def count(self, least: int, most: int) -> int:
        return self._single.randint(least, most)

    def pick[T](self, *options: T) -> T:
        return self._single.choice(options)

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return self._single.choices(list(weights), list(weights.values()))[0]

    def uniform(self, *shape: int) -> Floats:
        """An array of float32 in [0, 1)."""
        return self.bulk.random(shape, dtype=np.float32)

    def grain(self, *shape: int) -> Floats:
        """An array of float32 from the standard normal distribution."""
        return self.bulk.standard_normal(shape, dtype=np.float32)

    def field(self, points: Floats, wavelength: float) -> Floats:
        """Smooth noise of about unit variance at (D, N) points."""
        waves = 6
        frequencies = self.grain(waves, len(points))
        phases = (frequencies * (4 / wavelength)) @ points + 2 * np.pi * self.uniform(waves, 1)
        noise: Floats = np.sin(phases).sum(axis=0) * (2 / waves) ** 0.5
        return noise

    def patchy(self, points: Floats, wavelength: float) -> Floats:
        """Roughly uniform draws between 0 and 1 at (3, N) points, alike where points are close.

        Real sensors lose whole patches of a door or a window, and real foliage comes in tufts.
        """
        grain = self.grain(points.shape[1])
        bell = 0.88 * self.field(points, wavelength) + 0.47 * grain
        luck: Floats = 1 / (1 + np.exp(-1.7 * bell))  # close to the normal distribution function
        return luck
