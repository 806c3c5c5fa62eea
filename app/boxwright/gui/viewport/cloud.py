"""A scan's points as they are drawn: in chunks, each of which is a fair sample of the whole."""

from typing import Literal, get_args

import numpy as np

from boxwright_core.annotation.review import PointIndex
from boxwright_core.arrays import Array, Floats, extent_of
from boxwright_core.pictures.camera import Camera
from boxwright_core.scene import Scene

Coloring = Literal["RGB", "Height", "Intensity", "Class"]
COLORINGS: tuple[Coloring, ...] = get_args(Coloring)
VERTEX = np.dtype([("position", np.float32, 3), ("color", np.uint8, 3), ("intensity", np.uint8)])
CHUNK_POINTS, SAMPLE_POINTS, INDEXED_POINTS = 60_000, 250_000, 2_000_000
PICK_RADIUS = 7  # pixels


class Cloud:
    def __init__(self, scene: Scene) -> None:
        self._scene, self.count = scene, len(scene)
        self.chunks = -(-len(scene) // CHUNK_POINTS) | 1  # odd, so as to meet every beam of a LiDAR
        self.is_dense = scene.frame.place == "rooms"
        """Whether its points form surfaces, and not the rings of a LiDAR."""
        lacking = {"RGB": scene.colors is None, "Intensity": scene.intensity is None}
        self.colorings = [name for name in COLORINGS if not lacking.get(name)]
        """The first is the default."""
        some = np.zeros(1) if scene.intensity is None else scene.intensity[:: self.chunks]
        self._intensities = np.percentile(some, [1, 99])
        random = np.random.default_rng(0)
        self._starts = random.permutation(self.chunks)
        self.first_chunk = random.permutation(self._vertices(0))
        some = scene.working_points[:: len(scene) // SAMPLE_POINTS | 1]
        self.sample = some.take(random.permutation(len(some)), axis=0)
        self.heights = np.percentile(self.sample[:, 2], [0, 1, 99, 100])
        x, y, z = extent_of(self.sample[:5000], per_cent=2)
        self.area = 2.2 * (x * y + (x + y) * z)
        """Roughly, of its surfaces."""
        self.index = PointIndex(scene.working_points[:: len(scene) // INDEXED_POINTS | 1])

    def chunk(self, number: int) -> Array:
        """The first is shuffled, so that any first part of it is a fair sample too."""
        return self._vertices(number) if number else self.first_chunk

    def pick(self, camera: Camera, pixel: Floats, heights: tuple[float, float]) -> Floats | None:
        """The point nearest to the eye of those under the cursor that are not clipped away."""
        origin, direction = (part.astype(np.float32) for part in camera.ray(pixel))
        x, y, z = (self.sample[:, axis] - origin[axis] for axis in range(3))
        along = x * direction[0] + y * direction[1] + z * direction[2]
        steps = (x - along * direction[0], y - along * direction[1], z - along * direction[2])
        slack = along * np.float32(PICK_RADIUS / camera.focal_pixels)
        under = np.flatnonzero((sum(step * step for step in steps) < slack * slack) & (along > 0))
        under = under[(heights[0] <= self.sample[under, 2]) & (self.sample[under, 2] <= heights[1])]
        if len(under) == 0:
            return None
        # Of the nearest surface, the point that is closest to the cursor.
        front = under[along[under] < along[under].min() + 4 * slack[under].min()]
        gaps = np.linalg.norm(camera.project(self.sample[front])[0] - pixel, axis=1)
        return np.array(self.sample[front[gaps.argmin()]], float)

    def _vertices(self, number: int) -> Array:
        scene, rows = self._scene, slice(self._starts[number], None, self.chunks)
        vertices = np.zeros(len(scene.working_points[rows]), VERTEX)
        vertices["position"] = scene.working_points[rows]
        if scene.colors is not None:
            vertices["color"] = scene.colors[rows]
        if scene.intensity is not None:
            vertices["intensity"] = _steps(scene.intensity[rows], self._intensities)
        return vertices


def _steps(values: Floats, limits: Floats) -> Array:
    low, high = limits
    shares = (values - np.float32(low)) * np.float32(255 / max(high - low, 1e-9))
    return np.asarray(shares.clip(0, 255), np.uint8)
