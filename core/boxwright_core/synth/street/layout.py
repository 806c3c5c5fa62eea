"""Lays out one street: the road first, then vehicles, people, buildings and clutter."""

import math
from typing import NamedTuple

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Span, divide, span
from boxwright_core.synth.street.districts import (
    DISTRICTS,
    FURNITURE,
    HOUSES,
    ON_FOOT,
    PARKED,
    RIDING,
    TRAFFIC,
    VERGES,
    WILDS,
    YARDS,
    District,
)
from boxwright_core.synth.street.site import REACH, Mix, Site
from boxwright_core.synth.street.terrain import Side, Terrain

_WHOLE_ROAD = (-REACH, REACH)
_SQUARE = math.pi / 2
_BAY_DEPTH = 4.8


class _Roadside(NamedTuple):
    side: Side
    parking_yaw: float | None  # of the cars at the kerb
    car_park: bool


def build_street(dice: Dice, field_of_view: float) -> Site:
    district = DISTRICTS[dice.weighted({name: row.share for name, row in DISTRICTS.items()})]
    lane_width, count = dice(2.5, 3.7), dice.count(*district.lanes)
    own = dice.count(0, (count - 1) // 2) if dice.chance(0.8) else dice.count(0, count - 1)
    lanes = [(lane - own) * lane_width for lane in range(count)]
    left = _draw_roadside(dice, district, 1, lanes[-1] + lane_width / 2)
    right = _draw_roadside(dice, district, -1, lane_width / 2 - lanes[0])
    junction = span(dice(7, 18), dice(-15, 50)) if dice.chance(district.junction) else None
    site = Site(dice, Terrain(dice, (left.side, right.side), junction), field_of_view)
    deserted = dice.chance(0.06)
    if junction is not None:
        _add_junction(site, junction, deserted=deserted)
    if not deserted:
        _add_traffic(site, district, lanes)
        for roadside in (left, right):
            _add_people(site, district, roadside.side)
            _add_parking(site, roadside)
    for roadside in (left, right):
        _add_surroundings(site, district, roadside)
    return site


def _draw_roadside(dice: Dice, district: District, sign: int, lanes_edge: float) -> _Roadside:
    edge, parking_yaw = lanes_edge + dice(0, 0.8), None
    if dice.chance(district.parking):
        parking_yaw = dice.weighted({0.0: 12, _SQUARE: 2, dice(0.7, 1.2): 1})
        edge += _BAY_DEPTH if parking_yaw else dice(1.5, 2.3)
    car_park = dice.chance(district.car_park)
    side = Side(
        sign,
        edge,
        kerb=dice.pick(0, dice(0.03, 0.16), dice(0.08, 0.16)),
        pavement=dice(*district.pavement),
        bank=dice.around(0.3) if car_park else dice(*district.bank),
        bank_width=dice(3, 12),
        grass=0 if car_park or dice.chance(district.built_up / 2) else dice(0.15, 0.55) ** 2,
    )
    return _Roadside(side, parking_yaw, car_park)


def _add_traffic(site: Site, district: District, lanes: list[float]) -> None:
    dice = site.dice
    for index, across in enumerate(lanes):
        oncoming = across > 0 and index >= len(lanes) // 2
        gaps = (1.5, 9) if dice.chance(0.07) else district.headway  # the first is a queue
        site.line(TRAFFIC, _WHOLE_ROAD, across, gaps, yaw=math.pi * oncoming, untidiness=0.3)


def _add_junction(site: Site, junction: Span, *, deserted: bool) -> None:
    dice, middle = site.dice, sum(junction) / 2
    if not deserted:
        for (start, end), yaw in zip(divide(junction, 2), (-_SQUARE, _SQUARE), strict=True):
            across, headway = dice(-50, -35), dice.pick(6, 30, 60)
            while across < 45:
                site.put(TRAFFIC, (start + end) / 2, across, dice.normal(yaw, 0.06))
                across += 5.5 + dice(0, headway)
        for mix in (TRAFFIC, RIDING, ON_FOOT):
            if dice.chance(0.5):  # turning or crossing
                site.put(mix, dice(*junction), dice.around(8), dice.around(math.pi))
    site.reserve(middle, 0, junction[1] - junction[0], dice(40, 120))


def _add_parking(site: Site, roadside: _Roadside) -> None:
    dice, side = site.dice, roadside.side
    if roadside.parking_yaw is not None:
        across = side.sign * (side.edge + dice(-0.2, 0.5))  # some park on the kerb
        _park(site, _WHOLE_ROAD, across, roadside.parking_yaw, -side.sign)
    if roadside.car_park:
        stretch, distance = span(dice(25, 90), dice(-10, 40)), side.boundary + dice(0.5, 4)
        yaw = dice.pick(_SQUARE, _SQUARE, dice(0.8, 1.3))
        for row in range(dice.count(1, 3)):
            _park(site, stretch, side.sign * distance, yaw, side.sign)
            distance += _BAY_DEPTH + (dice(5, 7) if row % 2 == 0 else 0.5)
    elif abs(side.bank) < 0.7:
        for _ in range(dice.count(0, 6)):  # in drives and yards
            across = side.sign * (side.boundary + dice(2.5, 14))
            site.put(PARKED, dice(*_WHOLE_ROAD), across, _any_yaw(dice))


def _park(site: Site, stretch: Span, across: float, yaw: float, flush: int) -> None:
    dice = site.dice
    site.line(
        PARKED,
        stretch,
        across,
        (0.5, 1.3) if yaw else (0.5, 2.5),
        yaw=yaw + math.pi * dice.chance(0.75 if across > 0 else 0.2),
        flush=flush,
        untidiness=0.25,
        vacancy=dice(0.1, 0.9),
    )


def _add_people(site: Site, district: District, side: Side) -> None:
    dice = site.dice
    for _ in range(round(district.people * dice(0, 3.0))):
        across = side.sign * dice.pick(dice(0, side.edge), dice(side.edge - 1, side.boundary))
        yaw = dice.normal(dice.pick(0, math.pi), 0.15)
        site.put(RIDING, dice.around(50), across, yaw)
    for _ in range(round(district.people * dice(0, 4.2))):
        along, yaw = dice.around(45), _any_yaw(dice)
        across = side.sign * dice(0 if dice.chance(0.2) else side.edge + 0.4, side.boundary + 0.5)
        for member in range(dice.pick(1, 1, 1, 2, 2, 4)):
            place = along + dice.around(0.6 * member), across + dice.around(0.9 * member)
            site.put(ON_FOOT, *place, dice.normal(yaw, 0.2))


def _add_surroundings(site: Site, district: District, roadside: _Roadside) -> None:
    dice, side = site.dice, roadside.side
    built_up = dice.chance(district.built_up)
    setback = dice(8, 30) if roadside.car_park else dice(*district.setback)

    def line(mix: Mix, distance: float, widest_gap: float, untidiness: float) -> None:
        across, gaps = side.sign * distance, (0.15, widest_gap)
        site.line(mix, _WHOLE_ROAD, across, gaps, flush=side.sign, untidiness=untidiness)

    if built_up:
        line(HOUSES, side.boundary + setback, dice.pick(1, 5, 14), 0.1)
    if dice.chance(0.8):
        line(district.border, side.boundary, dice.pick(0.3, 3, 10), 0)
    line(FURNITURE if built_up else VERGES, side.edge + 0.4, dice(8, 40), 0.3)
    if not built_up and dice.chance(0.6):  # the edge of a wood
        line(WILDS, side.boundary + dice(1, 20), 2, 0.8)
    if setback > 2 and dice.chance(0.6):  # front gardens, or an overgrown verge
        line(WILDS, side.boundary + dice(0, 2), dice(1, 8), 0.6)
    for _ in range(dice.count(25, 150)):
        across = side.sign * (side.boundary + 1 + 45 * dice(0, 1) ** 2)
        site.put(YARDS if built_up else WILDS, dice(*_WHOLE_ROAD), across, _any_yaw(dice))


def _any_yaw(dice: Dice) -> float:
    """Mostly square to the road."""
    if dice.chance(0.35):
        return dice.around(math.pi)
    return dice.normal(dice.count(0, 3) * _SQUARE, 0.08)
