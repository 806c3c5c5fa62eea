"""Convex forms that fit the cube from -1 to 1, and where rays enter and leave them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from boxwright_core.arrays import Bools, Floats

Plane = tuple[float, float, float, float]  # (a, b, c, d) keeps ax + by + cz <= d
Outline = Sequence[tuple[float, float]]  # anticlockwise, and convex


class Crossing(NamedTuple):
    """Distances along N rays. A ray that misses does not leave after it enters."""

    enters: Floats
    leaves: Floats
    enters_glass: Bools | bool = False
    leaves_glass: Bools | bool = False


class Form(Protocol):
    def cross(self, origins: Floats, directions: Floats) -> Crossing:
        """Cross (3, N) rays, whose directions need not have unit length."""


class Ball:
    def cross(self, origins: Floats, directions: Floats) -> Crossing:
        speeds = (directions**2).sum(axis=0)
        middles = -(origins * directions).sum(axis=0) / speeds
        # Going by the closest point keeps small, distant balls within float32's precision.
        closest = ((origins + middles * directions) ** 2).sum(axis=0)
        half_chords = np.sqrt(np.maximum(1 - closest, 0) / speeds)
        return Crossing(middles - half_chords, middles + half_chords)


class Hull:
    """What lies inside all the planes, some of which may be panes of glass."""

    def __init__(self, walls: Sequence[Plane], panes: Sequence[Plane] = ()) -> None:
        self._planes = np.array([*walls, *panes], np.float32)
        self._walls = len(walls)

    def cross(self, origins: Floats, directions: Floats) -> Crossing:
        normals, offsets = self._planes[:, :3], self._planes[:, 3:]
        rates = normals @ directions
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = (offsets - normals @ origins) / rates
            barriers = rates * np.inf  # ignores the planes that face the other way
        entries, exits = np.minimum(distances, -barriers), np.maximum(distances, -barriers)
        enters, leaves = entries.max(axis=0), exits.min(axis=0)
        if self._walls == len(self._planes):
            return Crossing(enters, leaves)
        walls = slice(self._walls)
        return Crossing(
            enters, leaves, enters > entries[walls].max(axis=0), leaves < exits[walls].min(axis=0)
        )


def from_side(outline: Outline) -> list[Plane]:
    """The planes through an outline in (x, z)."""
    return [(a, 0, b, offset) for a, b, offset in _edges(outline)]


def from_above(outline: Outline) -> list[Plane]:
    """The planes through an outline in (x, y)."""
    return [(a, b, 0, offset) for a, b, offset in _edges(outline)]


def from_front(outline: Outline) -> list[Plane]:
    """The planes through an outline in (y, z)."""
    return [(0, a, b, offset) for a, b, offset in _edges(outline)]


def mirrored(planes: Sequence[Plane]) -> list[Plane]:
    """The planes of a left half, and those of the right."""
    return [(a, side * b, c, offset) for a, b, c, offset in planes for side in (1, -1)]


def bevel(first: Plane, second: Plane, depth: float) -> Plane:
    """The plane that cuts off the edge where two others meet."""
    a, b, c, offset = (one + other for one, other in zip(first, second, strict=True))
    return a, b, c, offset - depth


def _edges(outline: Outline) -> list[tuple[float, float, float]]:
    edges = []
    for (u0, v0), (u1, v1) in pairwise(outline):
        length = math.hypot(u1 - u0, v1 - v0)
        edges.append(((v1 - v0) / length, (u0 - u1) / length, (u0 * v1 - u1 * v0) / length))
    return edges


_SQUARE = [(1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
_CIRCLE = [(math.cos(step * math.pi / 5), math.sin(step * math.pi / 5)) for step in range(11)]
_SIDES = mirrored([(0, 1, 0, 1)])

BALL = Ball()
BLOCK = Hull(from_side(_SQUARE) + _SIDES)
DRUM = Hull([*from_above(_CIRCLE), (0, 0, 1, 1), (0, 0, -1, 1)])  # stands on its end
WHEEL = Hull(from_side(_CIRCLE) + _SIDES)  # rolls along x
GABLE = Hull(from_side([(1, -1), (0, 1), (-1, -1), (1, -1)]) + _SIDES)
