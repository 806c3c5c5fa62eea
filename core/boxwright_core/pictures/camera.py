"""The views' cameras. Positions on screen are in Qt's logical pixels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.transforms import transform_points, translation

FOCAL_LENGTH = 1 / np.tan(np.radians(40) / 2)  # in half heights of the view
NEAR, FAR = 0.01, 1000.0  # times the distance to the target, so no scale of scan is clipped


class Ray(NamedTuple):
    origin: Floats
    direction: Floats
    """Of length 1."""


@dataclass
class Camera:
    """In perspective."""

    target: Floats = field(default_factory=lambda: np.zeros(3))
    distance: float = 10.0
    azimuth: float = np.radians(-65)
    elevation: float = np.radians(52)
    size: tuple[int, int] = (800, 600)

    @property
    def axes(self) -> Floats:
        """Rows: right, up, and back towards the eye."""
        right = np.array([-np.sin(self.azimuth), np.cos(self.azimuth), 0])
        level = np.array([np.cos(self.azimuth), np.sin(self.azimuth), 0])
        back = level * np.cos(self.elevation) + [0, 0, np.sin(self.elevation)]
        return np.array([right, np.cross(back, right), back])

    @property
    def eye(self) -> Floats:
        return np.asarray(self.target + self.axes[2] * self.distance)

    @property
    def focal_pixels(self) -> float:
        return float(FOCAL_LENGTH * self.size[1] / 2)

    def view_from_world(self) -> Floats:
        turn = np.eye(4)
        turn[:3, :3] = self.axes
        return np.asarray(turn @ translation(-self.eye))

    def clip_from_view(self) -> Floats:
        near, far = NEAR * self.distance, FAR * self.distance
        matrix = np.diag([FOCAL_LENGTH * self.size[1] / self.size[0], FOCAL_LENGTH, 0, 0])
        matrix[2:, 2:] = [[(far + near) / (near - far), 2 * far * near / (near - far)], [-1, 0]]
        return matrix

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """(N, 2) pixels and (N,) depths. What is behind the eye is put far off the screen."""
        seen = transform_points(self.view_from_world(), points)
        depths = -seen[:, 2]
        scale = self.focal_pixels / np.maximum(depths, 1e-9)[:, None]
        pixels = seen[:, :2] * [1, -1] * scale + np.divide(self.size, 2)
        return np.where(depths[:, None] > NEAR * self.distance, pixels, -1e6), depths

    def ray(self, pixel: Floats) -> Ray:
        x, y = (pixel - np.divide(self.size, 2)) / self.focal_pixels
        direction = np.array([x, -y, -1]) @ self.axes
        return Ray(self.eye, direction / np.linalg.norm(direction))

    def orbit(self, pixels: Floats, pivot: Floats) -> None:
        """The pivot stays where it is on the screen."""
        seen = self.axes @ (self.target - pivot)
        self.azimuth -= pixels[0] * 0.006
        self.elevation = float(np.clip(self.elevation + pixels[1] * 0.006, -np.pi / 2, np.pi / 2))
        self.target = pivot + seen @ self.axes

    def pan(self, pixels: Floats) -> None:
        step = pixels * [-1, 1] * self.distance / self.focal_pixels
        self.target = self.target + step @ self.axes[:2]

    def zoom(self, factor: float, pixel: Floats, depth: float | None = None) -> None:
        """What is under `pixel` stays there, and the orbit takes on its `depth`."""
        eye, direction = self.ray(pixel)
        back, depth = self.axes[2], depth or self.distance
        if 1e-3 < depth * factor < 1e9:
            self.distance = depth * factor
            nearer = eye + direction * (depth - self.distance) / -(direction @ back)
            self.target = nearer - back * self.distance

    def frame(self, points: Floats) -> None:
        """Show all of `points` but the strays."""
        points = points[:: len(points) // 5000 + 1]
        low, high = np.percentile(points, [1, 99], axis=0)
        self.target = (low + high).astype(np.float64) / 2
        for _ in range(3):  # perspective moves the middle, and that changes the distance
            right, up, back = self.axes @ (points - self.target).T
            aside = np.maximum(np.abs(right) * self.size[1] / self.size[0], np.abs(up))
            needed = np.percentile(aside * FOCAL_LENGTH + back, 99)
            self.distance = max(1.16 * float(needed), 0.01)
            middle = np.percentile(self.project(points)[0], [1, 99], axis=0).mean(axis=0)
            self.pan(np.divide(self.size, 2) - middle.clip(0, self.size))

    def close_in(self, points: Floats, room: float = 2.2) -> None:
        """On one object, with some of what is round it."""
        self.frame(points)
        self.distance = max(room * self.distance, 4)


@dataclass(frozen=True, eq=False)
class FlatCamera:
    """Orthographic."""

    target: Floats = field(default_factory=lambda: np.zeros(3))
    axes: Floats = field(default_factory=lambda: np.eye(3))
    scale: float = 1.0
    """Pixels a metre."""
    size: tuple[int, int] = (1, 1)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        seen = (points - self.target) @ self.axes.T
        return seen[:, :2] * [self.scale, -self.scale] + np.divide(self.size, 2), -seen[:, 2]

    def ray(self, pixel: Floats) -> Ray:
        x, y = (pixel - np.divide(self.size, 2)) / self.scale
        return Ray(self.target + np.array([x, -y, FAR]) @ self.axes, -self.axes[2])


AnyCamera = Camera | FlatCamera
