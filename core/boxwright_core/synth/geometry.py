"""Intervals and upright poses, in plain floats, from which rooms and streets are laid out."""

import math
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats

Span = tuple[float, float]


def span(size: float, centre: float = 0.0) -> Span:
    return centre - size / 2, centre + size / 2


def divide(whole: Span, count: int, gap: float = 0.0) -> list[Span]:
    step = (whole[1] - whole[0]) / count
    return [span(step - gap, whole[0] + (index + 0.5) * step) for index in range(count)]


class Pose(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0

    def locate(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + cos * x - sin * y, self.y + sin * x + cos * y

    def then(self, local: "Pose") -> "Pose":
        return Pose(*self.locate(local.x, local.y), self.z + local.z, self.yaw + local.yaw)

    def turn(self, vectors: Floats) -> Floats:
        """Rotate (3, N) vectors."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.asarray(
            np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], np.float32) @ vectors
        )

    def move(self, points: Floats) -> Floats:
        """Rotate and shift (3, N) points."""
        return np.asarray(self.turn(points) + np.array(self[:3], np.float32)[:, None])
