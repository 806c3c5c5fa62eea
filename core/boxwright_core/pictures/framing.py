"""The first view of a scan."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.frame.units import Place
from boxwright_core.pictures.camera import Camera

FIRST_VIEWS: dict[Place, Floats] = {
    "rooms": np.radians([-65, 52]),
    "streets": np.radians([-165, 42]),
}
UNCLIPPED = (-1e30, 1e30)
HEAD_ROOM, UNDER_THE_CEILING = 2.1, 0.35


def first_view(points: Floats, place: Place, size: tuple[int, int]) -> Camera:
    azimuth, elevation = FIRST_VIEWS[place]
    camera = Camera(azimuth=azimuth, elevation=elevation, size=size)
    camera.frame(points)
    return camera


def without_ceiling(floor: float, top: float) -> tuple[float, float]:
    """The heights to show."""
    least = (floor + top) / 2 if top - floor < 1 else floor
    return UNCLIPPED[0], float(max(min(floor + HEAD_ROOM, top - UNDER_THE_CEILING), least))


def usual_heights(points: Floats, place: Place) -> tuple[float, float]:
    """For a picture, in which nobody can press a key to cut the ceiling away."""
    floor, top = np.percentile(points[:: len(points) // 5000 | 1, 2], [1, 99])
    return (
        without_ceiling(floor, top) if place == "rooms" and top - floor > HEAD_ROOM else UNCLIPPED
    )
