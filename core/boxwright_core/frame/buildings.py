"""Telling a whole floor or building, which is like no one room, by room-sized pieces of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.frame import storeys, units, upright
from boxwright_core.frame.units import METRES, Unit
from boxwright_core.transforms import AXES, Axis, file_from_z_up

ONE_ROOM, WIDEST, LOWEST = 10.5, 2000.0, 1.5
MOST_LOOKED_AT, PIECES, PIECE_REACH = 1_000_000, 5, 3.0
FEWEST_POINTS, MOST_POINTS = 400, 5000
LEAST_FIT = -1.2


class Building(NamedTuple):
    fit: float
    plausibility: float
    unit: Unit
    axis: Axis
    up: Floats


def as_building(
    points: Floats, sample: Floats, possible: Sequence[Unit], axes: Sequence[Axis]
) -> Building | None:
    """`sample` is a shuffled part of `points`, free of strays."""
    found = []
    for axis in axes:
        sides = np.ptp(np.percentile(sample @ file_from_z_up(axis), [1, 99], axis=0), axis=0)
        for unit in possible:
            breadth, height = sides[:2].max() * METRES[unit], sides[2] * METRES[unit]
            is_large = breadth > ONE_ROOM or height > storeys.ONE_STOREY
            if is_large and breadth < WIDEST and height > LOWEST:
                found.append(_judged(points, sample[:PIECES], unit, axis))
    fitting = (one for one in found if one.fit > LEAST_FIT)
    return max(fitting, key=lambda one: one.fit + one.plausibility, default=None)


def _judged(points: Floats, spots: Floats, unit: Unit, axis: Axis) -> Building:
    turn, random = file_from_z_up(axis), np.random.default_rng(0)
    level = (points[:: len(points) // MOST_LOOKED_AT | 1] - spots[0]) @ turn * METRES[unit]
    fits, ups, plausibility = [], [], 0.0
    for x, y, z in (spots - spots[0]) @ turn * METRES[unit]:
        column = level[np.abs(level[:, 0] - x) < PIECE_REACH]
        column = np.vstack([column[np.abs(column[:, 1] - y) < PIECE_REACH], [x, y, z]])
        numbers = storeys.storey_numbers(column, storeys.floors_of(column))
        piece = random.permutation(column[numbers == numbers[-1]])[:MOST_POINTS]
        if len(piece) < FEWEST_POINTS:
            fits.append(-np.inf)
            continue
        piece -= np.median(piece, axis=0)
        stance = upright.stances(piece, ("z",))["z"]
        build = units.build_of(piece, piece[: len(stance.lying)][stance.lying, 2], stance.walls)
        fits.append(units.fit_of(build, "m", "rooms") if stance.is_built else -np.inf)
        ups.append(stance.up)
        plausibility += stance.plausibility / len(spots)
    up = turn @ np.median(ups or [AXES["z"]], axis=0)
    return Building(sorted(fits)[len(fits) // 2], plausibility, unit, axis, up / np.linalg.norm(up))
