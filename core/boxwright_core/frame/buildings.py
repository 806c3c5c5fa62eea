"""Telling a whole floor or building, which is like no one room, by room-sized pieces of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.frame import storeys, units, upright
from boxwright_core.frame.units import METRES, Unit
from boxwright_core.transforms import AXES, Axis, file_from_z_up

ONE_ROOM, WIDEST, LOWEST = 10.5, 2000.0, 1.5
MOST_LOOKED_AT, IN_A_COLUMN, PIECES, PIECE_REACH = 8_000_000, 40_000, 5, 3.0
FEWEST_POINTS, MOST_POINTS = 400, 5000


class Building(NamedTuple):
    fit: float
    plausibility: float
    unit: Unit
    axis: Axis
    up: Floats


def as_building(
    points: Floats, sample: Floats, possible: Sequence[Unit], axes: Sequence[Axis], least_fit: float
) -> Building | None:
    """`sample` is a shuffled part of `points`, free of strays."""
    found = []
    for axis in axes:
        sides = np.ptp(np.percentile(sample @ file_from_z_up(axis), [1, 99], axis=0), axis=0)
        for unit in possible:
            breadth, height = sides[:2].max() * METRES[unit], sides[2] * METRES[unit]
            is_large = breadth > ONE_ROOM or height > storeys.ONE_STOREY
            if is_large and breadth < WIDEST and height > LOWEST:
                share = (2 * PIECE_REACH / METRES[unit]) ** 2 / sides[:2].prod().clip(1e-9)
                step = max(
                    len(points) // MOST_LOOKED_AT, int(len(points) * min(share, 1) / IN_A_COLUMN)
                )
                found.append(_judged(points[:: step | 1], sample[:PIECES], unit, axis))
    fitting = (one for one in found if one.fit > least_fit)
    return max(fitting, key=lambda one: one.fit + one.plausibility, default=None)


def _judged(points: Floats, spots: Floats, unit: Unit, axis: Axis) -> Building:
    turn, random = file_from_z_up(axis), np.random.default_rng(0)
    (first, second), reach = np.abs(turn).argmax(axis=0)[:2], PIECE_REACH / METRES[unit]
    fits, ups, plausibility = [], [], 0.0
    for spot in spots:
        strip = points[np.abs(points[:, first] - spot[first]) < reach]
        column = np.vstack([strip[np.abs(strip[:, second] - spot[second]) < reach], spot])
        column = (column - spot) @ turn * METRES[unit]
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
