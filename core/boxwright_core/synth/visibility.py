"""Which points a depth camera sees, by a depth buffer over all directions."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from boxwright_core.arrays import Bools, Floats

_PIXEL = math.radians(1.5)
_COLUMNS, _ROWS = round(2 * math.pi / _PIXEL) + 1, round(math.pi / _PIXEL) + 1
_GRAZING = 0.12  # the cosine of incidence below which no light comes back
_NEAREST = 0.3


class View(NamedTuple):
    """A camera that stands in one spot and covers a window of directions."""

    position: tuple[float, float, float]
    heading: float = 0.0
    half_angle: float = math.pi
    pitch: tuple[float, float] = (-math.pi / 2, math.pi / 2)
    reach: float = math.inf

    def rays(self, points: Floats) -> Floats:
        return points - np.array(self.position, np.float32)[:, None]


def visible(points: Floats, normals: Floats, view: View) -> Bools:
    """(N,) for (3, N) points: in the window, facing the camera, and with nothing in front."""
    x, y, z = view.rays(points)
    level = x * x + y * y
    distance = np.sqrt(level + z * z) + 1e-6
    azimuth, pitch = np.arctan2(y, x), np.arctan2(z, np.sqrt(level))
    pixels = ((pitch + math.pi / 2) / _PIXEL).astype(np.int32) * _COLUMNS
    pixels = (pixels + ((azimuth + math.pi) / _PIXEL).astype(np.int32)).astype(np.intp)

    buffer = np.full(_ROWS * _COLUMNS, np.inf, np.float32)
    np.minimum.at(buffer, pixels, distance)
    # Close by, points lie further apart than pixels. Opening fills the gaps and keeps slopes.
    buffer = ndimage.grey_opening(buffer.reshape(_ROWS, _COLUMNS), size=(3, 3)).ravel()

    facing = -(x * normals[0] + y * normals[1] + z * normals[2]) / distance
    # A slanted surface spans a range of depths within one pixel, and must not hide itself.
    slack = 0.03 + 1.3 * _PIXEL * distance * (1.2 - facing) / np.maximum(facing, _GRAZING)
    off_heading = math.pi - np.abs(np.abs(azimuth - math.remainder(view.heading, math.tau)) - np.pi)
    seen: Bools = (
        (facing > _GRAZING)
        & (distance < np.minimum(buffer.take(pixels) + slack, view.reach))
        & (distance > _NEAREST)
        & (off_heading <= view.half_angle)
        & (pitch > view.pitch[0])
        & (pitch < view.pitch[1])
    )
    return seen
