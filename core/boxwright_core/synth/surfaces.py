"""Turns placed shapes into points with normals. Arrays are (3, N), which NumPy is fastest on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.palette import Color
from boxwright_core.synth.shape import Block, Placed, Sheet
from boxwright_core.synth.vocabulary import UNLABELLED

_FACE_AXES = np.array([0, 0, 1, 1, 2, 2])
_FACE_NORMALS = (np.eye(3)[:, _FACE_AXES] * [-1, 1, -1, 1, -1, 1]).astype(np.float32)
_FRONT, _BOTTOM, _TOP = 1, 4, 5
_EYE_LEVEL = 1.2  # nobody sees the underside of anything lower


class Surface(NamedTuple):
    points: Floats  # (3, N)
    normals: Floats  # (3, N)
    tags: Ints  # (5, N): the owner's index among the placed shapes, part, red, green, blue

    @property
    def owners(self) -> Ints:
        return self.tags[0, :]

    @property
    def parts(self) -> Ints:
        return self.tags[1, :]

    @property
    def colors(self) -> Ints:
        return self.tags[2:]

    def take(self, indices: Ints) -> "Surface":
        return Surface._make(array.take(indices, axis=1) for array in self)


def join(surfaces: Sequence[Surface]) -> Surface:
    return Surface(*(np.concatenate(arrays, axis=1) for arrays in zip(*surfaces, strict=True)))


def plain_surface(
    points: Floats, normals: Floats, color: Color, owner: int = UNLABELLED, part: int = UNLABELLED
) -> Surface:
    tags = np.array([owner, part, *color], np.int16)[:, None].repeat(points.shape[1], axis=1)
    return Surface(points, np.broadcast_to(normals, points.shape), tags)


class Furniture:
    """Every block and sheet in a scene, measured so that a density can be chosen."""

    def __init__(self, placed: Sequence[Placed]) -> None:
        self._placed = placed
        self._owners = np.repeat(np.arange(len(placed)), [len(s.blocks) for s, _ in placed])
        rows = [block for shape, _ in placed for block in shape.blocks]
        table = np.array(rows, np.float32).reshape(-1, len(Block._fields)).T
        self._columns = dict(zip(Block._fields, table, strict=True))
        low, high = table[0:6:2], table[1:6:2]
        self._halves = np.maximum(np.abs(high - low) / 2, 0.002)

        poses = np.array([pose for _, pose in placed], np.float32).reshape(-1, 4)[self._owners].T
        self._centres = _turned((low + high) / 2, np.cos(poses[3]), np.sin(poses[3])) + poses[:3]
        self._yaws = poses[3] + self._columns["yaw"]
        self._face_areas = self._measure_faces()
        sheets = sum(sheet.area for shape, _ in placed for sheet in shape.sheets)
        self.area = float(self._face_areas.sum()) + sheets

    def sample(self, dice: Dice, density: float) -> list[Surface]:
        surfaces = [self._sample_blocks(dice, density)]
        for owner, (shape, pose) in enumerate(self._placed):
            for sheet in shape.sheets:
                points, normals = _thinned(sheet, density)
                surfaces.append(
                    plain_surface(
                        pose.move(points), pose.turn(normals), shape.color, owner, sheet.part
                    )
                )
        return surfaces

    def _measure_faces(self) -> Floats:
        """(blocks, 6) areas, which are zero for faces that are open or never seen."""
        areas: Floats = (4 * self._halves.prod(axis=0) / self._halves)[_FACE_AXES].T
        areas[:, _FRONT] *= self._columns["front"]
        areas[:, _TOP] *= self._columns["lid"]
        overhead = self._centres[2] - self._halves[2] > _EYE_LEVEL
        areas[:, _BOTTOM] *= overhead | (self._columns["facing"] < 0)
        return areas

    def _sample_blocks(self, dice: Dice, density: float) -> Surface:
        per_face = (self._face_areas * density + dice.uniform(*self._face_areas.shape)).astype(int)
        per_block = per_face.sum(axis=1)

        def each(values: Floats) -> Floats:
            return values.repeat(per_block, axis=-1)

        column = self._columns
        halves = each(self._halves)
        faces = np.tile(_FACE_NORMALS, len(per_block)).repeat(per_face.ravel(), axis=1)
        unit = 2 * dice.uniform(*faces.shape) - 1
        unit = np.clip(unit + 3 * faces, -1, 1)

        radii = each(np.minimum(column["edge"], self._halves))
        points, normals = _round_edges(unit * halves, halves, radii)
        _round_plan(points, normals, unit, each(column["oval"]))
        points[:2] *= 1 - each(column["taper"] / 2) * (1 - unit[2])
        points[0] += each(column["lean"]) * (points[2] + halves[2])

        cos, sin = each(np.cos(self._yaws)), each(np.sin(self._yaws))
        points = _turned(points, cos, sin) + each(self._centres)
        normals = _turned(normals, cos, sin) * each(column["facing"])
        points += normals * (each(column["lumps"]) * dice.field(points, 0.45))
        tags = [self._owners, *(column[name] for name in ("part", "red", "green", "blue"))]
        return Surface(points, normals, np.array(tags, np.int16).repeat(per_block, axis=1))


def _thinned(sheet: Sheet, density: float) -> tuple[Floats, Floats]:
    count = round(sheet.area * density)
    return sheet.points[:, :count], sheet.normals[:, :count]


def _turned(vectors: Floats, cos: Floats, sin: Floats) -> Floats:
    x, y, z = vectors
    return np.stack([cos * x - sin * y, sin * x + cos * y, z])


def _round_edges(points: Floats, halves: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """Pull points on a box to a set distance from a smaller box inside it."""
    reach = halves - radii
    core = np.minimum(np.maximum(points, -reach), reach)
    normals = (points - core) / radii
    normals /= np.sqrt((normals * normals).sum(axis=0))
    return core + radii * normals, normals


def _round_plan(points: Floats, normals: Floats, unit: Floats, oval: Floats) -> None:
    """Draw a rectangular plan in towards an ellipse, in place."""
    radius = np.sqrt(unit[0] ** 2 + unit[1] ** 2) + 1e-6
    sides: Floats = np.abs(unit[:2])
    square: Floats = np.maximum(sides[0], sides[1])
    points[:2] *= 1 + oval * (square / radius - 1)
    normals[:2] += oval * (unit[:2] * ((1 - np.abs(normals[2])) / radius) - normals[:2])
