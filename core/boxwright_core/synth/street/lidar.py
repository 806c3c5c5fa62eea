"""A spinning LiDAR: where its rays point, and which of their echoes it reports."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boxwright_core.arrays import Bools, Floats
from boxwright_core.synth.dice import Dice

_BEAM_SHARES = {16: 7, 32: 16, 64: 70, 128: 7}
_MAX_RANGE = 120.0


@dataclass(frozen=True)
class Lidar:
    """Its rays form a range image of B beams by A azimuths."""

    elevations: Floats  # (B,) ascending, in radians
    azimuths: Floats  # (A,) ascending, in radians
    step: float  # between azimuths
    height: float  # of the frame's origin above the ground
    lift: float  # of the lasers above the frame's origin

    @property
    def eye_height(self) -> float:
        return self.height + self.lift

    @cached_property
    def directions(self) -> Floats:
        """(3, B, A) unit vectors."""
        return _unit_vectors(self.elevations[:, None], self.azimuths[None])

    def detects(self, dice: Dice, ranges: Floats, reflectances: Floats) -> Bools:
        """Which (B, A) echoes are strong enough. Faint, far and grazing ones tend to be lost."""
        ranges = np.minimum(ranges, _MAX_RANGE)
        strengths = reflectances * np.sqrt(self._incidence(ranges))
        gains = dice(120, 175) * (0.85 + 0.3 * dice.uniform(len(ranges), 1))
        fading = ranges * ranges / (gains * gains * strengths + 1e-6)
        chances = np.minimum(0.08 + 10 * strengths, dice(0.98, 1)) / (1 + fading * fading * fading)
        luck = dice.patchy((self.directions * ranges).reshape(3, -1), dice(0.5, 1.5))
        detected: Bools = (luck.reshape(ranges.shape) < chances) & (ranges < _MAX_RANGE)
        return detected

    def measure(self, dice: Dice, ranges: Floats, detected: Bools) -> Floats:
        """(N, 3) points, with noise on each range and a calibration error on each beam."""
        beams, columns = np.nonzero(detected)
        errors = dice.grain(3, len(ranges))[:, beams]
        noise = dice.grain(len(beams))
        measured = ranges[detected] + dice(0.008, 0.025) * noise + dice(0.003, 0.025) * errors[0]
        elevations = self.elevations[beams] + dice(0, 0.0005) * errors[1]
        azimuths = self.azimuths[columns] + 0.25 * self.step * errors[2]
        points = measured * _unit_vectors(elevations, azimuths)
        points[2] += self.lift
        return np.ascontiguousarray(points.T)

    def _incidence(self, ranges: Floats) -> Floats:
        """The cosine of each ray's angle to its surface, seen from above."""
        jumps = np.pad(np.abs(np.diff(ranges, axis=1)), ((0, 0), (1, 1)), constant_values=np.inf)
        # The smaller jump is the one that stays on the surface.
        slopes = np.minimum(jumps[:, 1:], jumps[:, :-1]) / (ranges * self.step)
        cosines: Floats = np.maximum(1 / np.sqrt(1 + slopes * slopes), 0.15)
        return cosines


def draw_lidar(dice: Dice, beams: int | None, field_of_view: float) -> Lidar:
    beams = dice.weighted(_BEAM_SHARES) if beams is None else beams
    if beams == 64 and dice.chance(0.95):
        elevations, step, lift = _two_blocks(dice), dice(0.17, 0.185), dice(0.15, 0.22)
    else:
        elevations, step, lift = _fan(dice, beams), dice(0.18, 0.36), 0.0
    half_view = field_of_view / 2
    columns = max(1, round(field_of_view / step))
    azimuths = (np.arange(columns) + 0.5) * (field_of_view / columns) - half_view
    return Lidar(
        np.radians(elevations, dtype=np.float32),
        np.radians(azimuths, dtype=np.float32),
        math.radians(step),
        dice.normal(1.73, 0.03) if dice.chance(0.8) else dice(1.5, 2.3),
        lift,
    )


def _two_blocks(dice: Dice) -> Floats:
    """A Velodyne HDL-64E, in degrees. Its upper 32 lasers are closer together."""
    blocks = np.concatenate([np.linspace(-24.6, -9.1, 32), np.linspace(-8.6, 2.0, 32)])
    return blocks + dice.bulk.uniform(-0.06, 0.06, 64) + dice.around(0.2)


def _fan(dice: Dice, beams: int) -> Floats:
    """Elevations in degrees, either even or crowded round the horizon."""
    lowest, highest = (-15, 15) if beams < 24 else dice.pick((-30.7, 10.7), (-25, 15), (-22, 22))
    even = np.linspace(-1, 1, beams)
    if dice.chance(0.6):
        return lowest + (even + 1) / 2 * (highest - lowest) + dice.around(0.5)
    crowded = 0.25 * even + 0.75 * even**3
    return crowded * np.where(crowded < 0, -lowest, highest) - 1.5


def _unit_vectors(elevations: Floats, azimuths: Floats) -> Floats:
    level = np.cos(elevations)
    x, y = level * np.cos(azimuths), level * np.sin(azimuths)
    return np.stack([x, y, np.broadcast_to(np.sin(elevations), x.shape)])
