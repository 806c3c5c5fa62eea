"""Puts things on the terrain, where they are in view and there is room."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, Span
from boxwright_core.synth.street.terrain import Terrain
from boxwright_core.synth.street.things import Maker, Thing

REACH = 80.0  # nothing is placed further from the sensor
_MARGIN = 7.0  # a thing whose middle is this far out of view may still reach into it
_CELL = 8.0

Mix = Mapping[Maker, float]


class Placed(NamedTuple):
    thing: Thing
    pose: Pose


class _Footprint(NamedTuple):
    pose: Pose
    length: float
    width: float
    soft: bool = False

    def cells(self) -> list[tuple[int, int]]:
        x, y, dx, dy = self.pose.x, self.pose.y, self._reach(0), self._reach(math.pi / 2)
        columns = range(int((x - dx) // _CELL), int((x + dx) // _CELL) + 1)
        rows = range(int((y - dy) // _CELL), int((y + dy) // _CELL) + 1)
        return [(column, row) for column in columns for row in rows]

    def clashes_with(self, other: "_Footprint") -> bool:
        if self.soft and other.soft:
            return False
        dx, dy = other.pose.x - self.pose.x, other.pose.y - self.pose.y
        for yaw in (self.pose.yaw, other.pose.yaw):
            for axis in (yaw + math.pi / 2, yaw):
                apart = abs(dx * math.cos(axis) + dy * math.sin(axis))
                if apart >= self._reach(axis) + other._reach(axis):
                    return False
        return True

    def _reach(self, axis: float) -> float:
        return _extent(self.length, self.width, self.pose.yaw - axis) / 2


class Site:
    def __init__(self, dice: Dice, terrain: Terrain, field_of_view: float) -> None:
        self.dice, self.terrain = dice, terrain
        self.placed: list[Placed] = []
        self._half_view = math.radians(field_of_view) / 2
        self._taken: dict[tuple[int, int], list[_Footprint]] = defaultdict(list)
        self.reserve(0, 0, 5.0, 2.6)  # the sensor's own vehicle

    def reserve(self, along: float, across: float, length: float, width: float) -> None:
        """Keep whatever comes later off a patch of ground."""
        self._take(_Footprint(self.terrain.locate(along, across), length, width))

    def put(self, mix: Mix, along: float, across: float, yaw: float) -> None:
        if self._in_view(along, across):
            self._settle(self._make(mix), along, across, yaw)

    def line(
        self,
        mix: Mix,
        stretch: Span,
        across: float,
        gaps: Span,
        *,
        yaw: float = 0.0,
        flush: int = 0,
        untidiness: float = 0.0,
        vacancy: float = 0.0,
    ) -> None:
        """Line things up along the road: on `across`, or to its left (`flush` 1) or right (-1)."""
        dice = self.dice
        along = stretch[0] + dice(0, gaps[1])
        while along < stretch[1]:
            if dice.chance(vacancy) or not self._in_view(along, across):
                along += dice(2, 6)
                continue
            thing = self._make(mix)
            step = _extent(thing.length, thing.width, yaw)
            if abs(math.sin(yaw)) > 0.5:  # angled things nest
                step = thing.width / abs(math.sin(yaw))
            offset = flush * _extent(thing.width, thing.length, yaw) / 2 + dice.around(untidiness)
            self._settle(
                thing, along + step / 2, across + offset, yaw + dice.around(untidiness / 4)
            )
            along += step + dice(*gaps)

    def _make(self, mix: Mix) -> Thing:
        return self.dice.weighted(mix)(self.dice)

    def _in_view(self, along: float, across: float) -> bool:
        x, y, _, _ = self.terrain.locate(along, across)
        distance, outside = math.hypot(x, y), abs(math.atan2(y, x)) - self._half_view
        return distance < REACH and distance * outside < _MARGIN

    def _settle(self, thing: Thing, along: float, across: float, yaw: float) -> None:
        pose = self.terrain.locate(along, across, yaw)
        footprint = _Footprint(pose, thing.length, thing.width, thing.soft)
        neighbours = (other for cell in footprint.cells() for other in self._taken[cell])
        if not any(footprint.clashes_with(other) for other in neighbours):
            self._take(footprint)
            self.placed.append(Placed(thing, pose))

    def _take(self, footprint: _Footprint) -> None:
        for cell in footprint.cells():
            self._taken[cell].append(footprint)


def _extent(length: float, width: float, yaw: float) -> float:
    """How much of the x axis a turned rectangle covers."""
    return length * abs(math.cos(yaw)) + width * abs(math.sin(yaw))
