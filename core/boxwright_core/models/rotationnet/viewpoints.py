"""The three set-ups of views, and the poses under which each looks like itself."""

import itertools
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from boxwright_core.arrays import Floats, Ints

Case = Literal[1, 2, 3]
GOLDEN = (1 + 5**0.5) / 2


class SetUp(NamedTuple):
    directions: Floats
    """(V, 3) from the object to each camera."""
    poses: Floats
    """(P, 3, 3) turns of the object."""

    @property
    def candidates(self) -> Ints:
        """(P, V): the image that each pose puts at each viewpoint."""
        return np.asarray((self.directions @ self.poses.mT @ self.directions.T).argmax(2))

    @property
    def cameras(self) -> Floats:
        """(V, 3, 3), with rows that point right, down and to the camera."""
        right = np.cross([0, 0, 1], self.directions)
        right /= np.linalg.norm(right, axis=1, keepdims=True)
        return np.stack([right, np.cross(right, self.directions), self.directions], axis=1)


@cache
def set_up(case: Case) -> SetUp:
    match case:
        case 1:
            return _rings(np.array([30.0]), 12)
        case 2:
            return _dodecahedron()
        case 3:
            return _rings(np.linspace(-81, 81, 10), 16)


def _rings(elevations: Floats, count: int) -> SetUp:
    turns = np.arange(count) * (2 * np.pi / count)
    up, around = (a.ravel() for a in np.meshgrid(np.radians(elevations), turns, indexing="ij"))
    directions = np.column_stack(
        [np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
    )
    return SetUp(directions, Rotation.from_euler("z", turns[:, None]).as_matrix())


def _dodecahedron() -> SetUp:
    """The vertices are in the authors' order."""
    signs = list(itertools.product((1, -1), repeat=2))
    vertices = [
        *itertools.product((1, -1), repeat=3),
        *((0, a / GOLDEN, b * GOLDEN) for a, b in signs),
        *((a * GOLDEN, 0, b / GOLDEN) for a, b in signs),
        *((b / GOLDEN, a * GOLDEN, 0) for a, b in signs),
    ]
    directions = np.array(vertices) / np.sqrt(3)
    # A pose is where it takes one edge, and every vertex has three.
    edges = directions[np.argwhere(np.isclose(directions @ directions.T, 5**0.5 / 3))]
    frames = np.concatenate([edges, np.cross(edges[:, :1], edges[:, 1:])], axis=1).mT
    return SetUp(directions, frames @ np.linalg.inv(frames[0]))
