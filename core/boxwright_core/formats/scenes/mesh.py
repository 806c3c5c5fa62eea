"""A scene with faces. Its points are the vertices, and its surface is what a detector sees."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from boxwright_core.arrays import Array, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.fields import Cloud
from boxwright_core.formats.scenes.limits import check_found
from boxwright_core.formats.scenes.lines import Lines
from boxwright_core.scene import Scene

SURFACE_POINTS = 200_000
NO_TRIANGLES: Ints = np.empty((0, 3), np.int32)


class Mesh(Scene):
    """`triangles` is (M, 3), rows of `points`. Those with a dropped corner are dropped too."""

    def __init__(self, cloud: Cloud, triangles: Ints) -> None:
        super().__init__(*cloud, copy=False)
        check_corners(triangles, len(cloud.points))
        if self.dropped_points:
            finite = np.asarray(np.isfinite(cloud.points).all(axis=1))
            triangles = (np.cumsum(finite) - 1)[triangles[finite[triangles].all(axis=1)]]
        self.triangles = triangles

    @cached_property
    def surface(self) -> Scene:
        """Points spread evenly over the faces, the same each time. With no area, the vertices."""
        first, second, third = (self.points[corner] for corner in self.triangles.T)
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1).astype(np.float64)
        if not 0 < areas.sum() < np.inf:
            return self._alike(Scene(self.points, self.colors, self.intensity))
        random = np.random.default_rng(0)
        corners = random.choice(self.triangles, SURFACE_POINTS, p=areas / areas.sum())
        weights = random.dirichlet(np.ones(3), SURFACE_POINTS)

        def blend(values: Array) -> Array:
            return np.asarray(np.einsum("nc,nc...->n...", weights, values[corners]))

        sampled = Scene(
            blend(self.points),
            None if self.colors is None else blend(self.colors).round().astype(np.uint8),
            None if self.intensity is None else blend(self.intensity),
        )
        return self._alike(sampled)

    def _alike(self, scene: Scene) -> Scene:
        scene.choices = self.choices
        return scene


def scene_or_mesh(cloud: Cloud, triangles: Ints) -> Scene:
    return Mesh(cloud, triangles) if len(triangles) else Scene(*cloud, copy=False)


def check_corners(triangles: Ints, vertices: int) -> None:
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < vertices:
        raise BoxwrightError("one of its faces names a vertex that it does not have")


def triangulate(polygons: Iterable[Sequence[int]]) -> Ints:
    """A fan for each polygon."""
    fans = (
        (corners[0], corners[index - 1], corners[index])
        for corners in polygons
        for index in range(2, len(corners))
    )
    return np.fromiter(fans, np.dtype((np.int32, 3)))


def read_text_faces(lines: Lines, rows: int, start: int | None = 0) -> Ints:
    """Rows of PLY or OFF. Word `start` counts the corners that follow it; with none, just count."""

    def polygons() -> Iterator[list[int]]:
        found = 0
        for line in islice(lines, rows):
            found += 1
            if start is not None:
                count, *corners = line.split()[start:]
                yield [int(corners[index]) for index in range(int(count))]
        check_found(found, rows, "rows beside its points")

    with lines.expecting("a whole face"):
        return triangulate(polygons())
