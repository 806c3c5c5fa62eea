"""The ground, and the road that bends across it.

A place on the road is `along` it and `across` it, to the left, from the sensor.
"""

import math
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, Span


class Side(NamedTuple):
    """One side of the road. Distances count outwards from the sensor's line."""

    sign: int  # 1 on the left
    edge: float
    kerb: float  # its height
    pavement: float  # its width
    bank: float  # how far the land beyond rises, or falls if negative
    bank_width: float
    grass: float  # its height

    @property
    def boundary(self) -> float:
        return self.edge + self.pavement


class Terrain:
    """Heights are measured from the ground under the sensor."""

    def __init__(self, dice: Dice, sides: tuple[Side, Side], junction: Span | None) -> None:
        self.sides, self.junction = sides, junction
        self._heading = dice.around(math.pi) if dice.chance(0.3) else dice.normal(0, 0.03)
        self._bend = dice.around(0.006) if dice.chance(0.35) else 0.0
        steepness = dice.pick(0.005, 0.008, 0.018)
        self._tilt = dice.normal(0, steepness), dice.normal(0, 0.014)
        self._sag = dice.normal(0, steepness / 70)
        self._camber = dice(0, 0.025)
        self._swell = _draw_waves(dice, 0.06, 0.15)
        self._humps = _draw_waves(dice, dice(0.02, 0.15), 0.8)

    def locate(self, along: float, across: float, yaw: float = 0.0) -> Pose:
        """The pose, in the sensor's frame, of something that is turned by `yaw` from the road."""
        turn = math.atan(2 * self._bend * along)
        x = along - across * math.sin(turn)
        y = self._bend * along**2 + across * math.cos(turn)
        return Pose(yaw=self._heading).then(Pose(x, y, 0.0, yaw + turn))

    def height(self, x: Floats, y: Floats) -> Floats:
        along, across = self._on_road(x, y)
        heights = self.lie(x, y) - self._camber * np.minimum(np.abs(across), 6)
        humps, away = _waves(self._humps, x, y), self._away_from_junction(along)
        for side in self.sides:
            beyond = side.sign * across - side.edge
            rise = _ramp((beyond - side.pavement) / side.bank_width)
            heights += away * (side.kerb * _ramp(beyond * 10) + rise * (side.bank + humps))
        return np.asarray(heights)

    def lie(self, x: Floats, y: Floats) -> Floats:
        """The height without kerbs and banks, which is what things lean with."""
        slope = self._tilt[0] * x + self._tilt[1] * y + self._sag * x * x
        heights: Floats = slope + _waves(self._swell, x, y)
        return heights

    def grass(self, x: Floats, y: Floats) -> Floats:
        """The height of the grass, which is zero where the ground is paved."""
        along, across = self._on_road(x, y)
        left, right = (s.grass * _ramp(s.sign * across - s.boundary) for s in self.sides)
        return (left + right) * self._away_from_junction(along)

    def _on_road(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The inverse of `locate`, to first order in the bend."""
        cos, sin = math.cos(self._heading), math.sin(self._heading)
        ahead, left = cos * x + sin * y, cos * y - sin * x
        slope = 2 * self._bend * ahead
        stretch = np.sqrt(1 + slope * slope)
        across = (left - slope * ahead / 2) / stretch
        return ahead + across * slope / stretch, across

    def _away_from_junction(self, along: Floats) -> Floats | float:
        if self.junction is None:
            return 1.0
        return _ramp(np.maximum(self.junction[0] - along, along - self.junction[1]) / 2)


_Wave = tuple[float, float, float]  # amplitude, and radians a metre along x and y


def _draw_waves(dice: Dice, amplitude: float, frequency: float) -> list[_Wave]:
    return [
        (dice.around(amplitude), dice.around(frequency), dice.around(frequency)) for _ in range(2)
    ]


def _waves(waves: list[_Wave], x: Floats, y: Floats) -> Floats:
    first, second = (amplitude * np.sin(a * x + b * y) for amplitude, a, b in waves)
    total: Floats = first + second
    return total


def _ramp(values: Floats) -> Floats:
    return np.clip(values, 0, 1)
