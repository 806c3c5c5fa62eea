"""Seeded randomness: single draws for building things, and smooth fields for spoiling them."""

import random
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from boxwright_core.arrays import Floats

T = TypeVar("T")


class Dice:
    """A room takes thousands of single draws, which `random` makes far faster than NumPy."""

    def __init__(self, seed: int) -> None:
        self._single = random.Random(str(seed))  # as a number, -1 would give the same as 1
        self.bulk = np.random.default_rng(self._single.getrandbits(64))

    def __call__(self, low: float, high: float) -> float:
        return self._single.uniform(low, high)

    def around(self, reach: float) -> float:
        return self(-reach, reach)

    def chance(self, probability: float) -> bool:
        return self._single.random() < probability

    def count(self, least: int, most: int) -> int:
        return self._single.randint(least, most)

    def pick(self, *options: T) -> T:
        return self._single.choice(options)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self._single.choices(list(weights), list(weights.values()))[0]

    def uniform(self, *shape: int) -> Floats:
        """An array of float32 in [0, 1)."""
        return self.bulk.random(shape, dtype=np.float32)

    def field(self, points: Floats, wavelength: float) -> Floats:
        """Smooth noise of about unit variance at (D, N) points."""
        waves = 6
        frequencies = self.bulk.standard_normal((waves, len(points)), dtype=np.float32)
        phases = (frequencies * (4 / wavelength)) @ points + 2 * np.pi * self.uniform(waves, 1)
        noise: Floats = np.sin(phases).sum(axis=0) * (2 / waves) ** 0.5
        return noise
