"""The unit of a scan, and the kind of place that it shows, from how large things are in it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from boxwright_core.arrays import Floats

Unit = Literal["m", "cm", "mm", "ft"]
Place = Literal["rooms", "streets"]

METRES: dict[Unit, float] = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
NAMES: dict[Unit, str] = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "ft": "feet"}
DOUBT: dict[Unit, float] = {"m": 0, "mm": 2, "cm": 2.5, "ft": 2}
LEAST_FIT = -9.0
NO_FURNITURE = -2.5  # a bare room is not ruled out by how low its level surfaces are
WIDEST_ROOM, EVENLY_COVERED = 20.0, 2.3


class Build(NamedTuple):
    """Three lengths and two ratios."""

    height: float
    breadth: float
    furniture: float
    """The height of level surfaces above the floor."""
    thinning: float
    """How much farther the farthest points are than most, as round a spinning LiDAR."""
    walls: float
    """Their share of the points."""


USUAL: dict[Place, tuple[Build, Build]] = {
    "rooms": (Build(2.3, 5.5, 0.7, 1.9, 0.42), Build(1.4, 1.9, 1.6, 1.4, 1.5)),
    "streets": (Build(6.0, 60.0, 1.3, 5.0, 0.2), Build(2.1, 2.0, 2.4, 1.9, 2.4)),
}
"""The usual build, and the factor by which each of its numbers commonly strays."""


class Guess(NamedTuple):
    fit: float
    unit: Unit
    place: Place


def build_of(level: Floats, lying: Floats, walls: float) -> Build:
    """From points with z up, and the z of those on level surfaces."""
    low, high = np.percentile(level, [1, 99], axis=0)
    height, distances = high[2] - low[2], np.hypot(level[:, 0], level[:, 1])
    tops = lying[(lying > low[2] + 0.04 * height) & (lying < low[2] + 0.6 * height)]
    furniture = np.percentile(tops, 75) - low[2] if len(tops) else height / 4
    middle, far = np.percentile(distances, [50, 99])
    return Build(
        height, (high - low)[:2].max(), furniture, far / max(middle, 1e-30), max(walls, 0.01)
    )


def fit_of(build: Build, unit: Unit, place: Place) -> float:
    """The logarithm of a likelihood."""
    usual, factors = np.log(USUAL[place])
    strays = (np.log(np.maximum(build, 1e-30) * ([METRES[unit]] * 3 + [1, 1])) - usual) / factors
    strays[2] = max(strays[2], NO_FURNITURE)
    return float(-np.square(strays).sum() / 2 - np.log(factors).sum() - 3.5)


def guess_unit(build: Build, possible: Sequence[Unit]) -> Guess:
    """A scan that is like no place in any of the units is taken to be in the first."""
    guesses = [
        Guess(fit_of(build, unit, place) - DOUBT[unit] * (unit != possible[0]), unit, place)
        for unit in possible
        for place in USUAL
    ]
    best = max(guesses) if max(guesses).fit > LEAST_FIT else max(guesses[: len(USUAL)])
    is_wide = build.breadth * METRES[best.unit] > WIDEST_ROOM
    if best.fit <= LEAST_FIT:
        return best._replace(place="streets" if is_wide else "rooms")
    is_alley = is_wide and build.thinning > EVENLY_COVERED  # which is built like a corridor
    return best._replace(place="streets") if is_alley else best
