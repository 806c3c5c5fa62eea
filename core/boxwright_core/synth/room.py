"""A floor plan that keeps track of its free space as things are put in it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, Span, span
from boxwright_core.synth.shape import Placed, Shape

Point = tuple[float, float]
Volume = tuple[float, float, float, float, float, float]  # low and high in x, then y, then z

_ATTEMPTS = 24
_TOUCH = 0.02  # things may overlap by this much


@dataclass(eq=False)
class Wall:
    pose: Pose  # its middle, facing into the room
    length: float
    cuts: list[tuple[Span, Span]] = field(default_factory=list)
    taken_ends: list[Span] = field(default_factory=list)  # of what stands along it


def draw_outline(dice: Dice, length: float, width: float) -> list[Point]:
    """A rectangle, anticlockwise, with some corners notched or cut off."""
    outline = []
    for turn, (x, y) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        corner = Pose(x * length / 2, y * width / 2, yaw=turn * math.pi / 2)
        across, along = (width, length) if turn % 2 else (length, width)
        most = 0.42 if min(length, width) > 3 else 0.25
        a, b = across * dice(0.06, most), along * dice(0.06, most)
        style = dice.weighted({"square": 0.76, "notched": 0.19, "oblique": 0.05})
        steps = {
            "square": [(0.0, 0.0)],
            "notched": [(0.0, -b), (-a, -b), (-a, 0.0)],
            "oblique": [(0.0, -b), (-a, 0.0)],
        }
        outline += [corner.locate(*step) for step in steps[style]]
    return outline


class Room:
    def __init__(
        self, dice: Dice, outline: list[Point], height: float, *, annex: bool = False
    ) -> None:
        self.dice = dice
        self.is_annex = annex
        self.height = height
        self._sides = list(pairwise([*outline, outline[0]]))
        self.walls = [_wall_between(*side) for side in self._sides]
        self.area = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in self._sides) / 2
        xs, ys = zip(*outline, strict=True)
        self.xs: Span = min(xs), max(xs)
        self.ys: Span = min(ys), max(ys)
        self._placed: list[Placed] = []
        self._taken: list[Volume] = []

    @property
    def size(self) -> tuple[float, float]:
        return self.xs[1] - self.xs[0], self.ys[1] - self.ys[0]

    def contents(self) -> Iterator[Placed]:
        for shape, pose in self._placed:
            yield from shape.flatten(pose)

    def contains(self, x: float | Floats, y: float | Floats) -> Floats | float:
        """1 inside the outline and 0 outside, for one point or for arrays of them."""
        crossings: float | Floats = 0
        for (x0, y0), (x1, y1) in self._sides:
            if abs(y1 - y0) > 1e-6:
                beyond = x < x0 + (y - y0) * ((x1 - x0) / (y1 - y0))
                crossings = crossings + (((y0 > y) != (y1 > y)) & beyond)
        return crossings % 2

    def put(self, shape: Shape, pose: Pose, clearance: float = 0.0) -> bool:
        """Place a shape if it fits, and keep `clearance` in front of it free."""
        xs = _TOUCH, max(shape.depth, 0.08) + clearance - _TOUCH
        corners = [pose.locate(x, y) for x in xs for y in span(shape.width - 2 * _TOUCH)]
        x, y = zip(*corners, strict=True)
        volume = min(x), max(x), min(y), max(y), pose.z, pose.z + shape.height - _TOUCH
        if not (self._is_free(volume) and all(self.contains(*corner) for corner in corners)):
            return False
        self._taken.append(volume)
        self._placed.append(Placed(shape, pose))
        return True

    def on_wall(
        self, shape: Shape, *, z: float = 0.0, gap: float = 0.0, clearance: float = 0.0
    ) -> Pose | None:
        """Stand or hang a shape with its back to some wall."""
        walls = {wall: wall.length for wall in self.walls if wall.length > shape.width}
        for _ in range(_ATTEMPTS if walls else 0):
            wall = self.dice.weighted(walls)
            y = self._spot_along(wall, shape.width)
            pose = wall.pose.then(Pose(gap, y, z))
            if self.put(shape, pose, clearance):
                wall.cuts += shape.cuts_at(y, z)
                wall.taken_ends.append(span(shape.width, y))
                return pose
        return None

    def on_floor(self, shape: Shape, *, square: bool = True, margin: float = 0.2) -> bool:
        """Stand a shape anywhere, either roughly square to the walls or at any angle."""
        dice = self.dice
        for _ in range(_ATTEMPTS):
            yaw = dice.count(0, 3) * math.pi / 2 + dice.around(0.06 if square else math.pi / 4)
            x, y = self._anywhere(margin + min(shape.depth, shape.width) / 2)
            if self.put(shape, shape.centred(Pose(x, y, 0, yaw))):
                return True
        return False

    def standpoints(self, count: int) -> list[Point]:
        """Spots for a camera, spread over the room."""
        spots = [self._anywhere(0.4) for _ in range(40)]
        spots = [spot for spot in spots if self.contains(*spot)]
        free = [(x, y) for x, y in spots if self._is_free((*span(0.3, x), *span(0.3, y), 1.3, 1.7))]
        candidates = np.array(free or spots)
        chosen, gaps = [], np.full(len(candidates), np.inf)
        for _ in range(count):
            x, y = candidates[gaps.argmax()]
            chosen.append((float(x), float(y)))
            gaps = np.minimum(gaps, np.hypot(*(candidates - (x, y)).T))
        return chosen

    def _anywhere(self, margin: float) -> Point:
        x, y = (self.dice(low + margin, high - margin) for low, high in (self.xs, self.ys))
        return x, y

    def _spot_along(self, wall: Wall, width: float) -> float:
        """People push furniture into corners and up against other furniture."""
        slack = (wall.length - width) / 2
        if self.dice.chance(0.45):
            return self.dice.around(slack)
        step = width / 2 + self.dice(0, 0.08)
        snug = [y for low, high in wall.taken_ends for y in (low - step, high + step)]
        return self.dice.pick(-slack, slack, *(y for y in snug if abs(y) < slack))

    def _is_free(self, volume: Volume) -> bool:
        x0, x1, y0, y1, z0, z1 = volume
        return not any(
            x0 < u1 and u0 < x1 and y0 < v1 and v0 < y1 and z0 < w1 and w0 < z1
            for u0, u1, v0, v1, w0, w1 in self._taken
        )


def _wall_between(start: Point, end: Point) -> Wall:
    (x0, y0), (x1, y1) = start, end
    inward = math.atan2(x1 - x0, y0 - y1)
    return Wall(Pose((x0 + x1) / 2, (y0 + y1) / 2, 0, inward), math.dist(start, end))
