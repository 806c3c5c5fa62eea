"""Cars, and the larger vehicles that a detector must not take for cars."""

from typing import NamedTuple

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Span
from boxwright_core.synth.street.forms import (
    BALL,
    BLOCK,
    WHEEL,
    Hull,
    Plane,
    bevel,
    from_above,
    from_front,
    from_side,
    mirrored,
)
from boxwright_core.synth.street.things import Material, Thing, matt

_RUBBER = Material(0.14)
_REFLECTOR = Material(1.0)
_UPHOLSTERY = Material(0.08)


class _Style(NamedTuple):
    """Mean sizes are in metres. Places along the body run from -1 at the tail to 1."""

    length: float
    width: float
    height: float
    cabin: Span  # the feet of the rear window and the windscreen
    roof: Span
    waist: float = 0.63  # where the windows start, as a share of the height


_CARS = {
    _Style(3.25, 1.54, 1.50, (-0.96, 0.62), (-0.78, 0.14)): 12,  # city car
    _Style(3.75, 1.61, 1.48, (-0.95, 0.55), (-0.68, 0.10)): 33,  # hatchback
    _Style(4.20, 1.64, 1.44, (-0.74, 0.46), (-0.40, 0.08)): 15,  # saloon
    _Style(4.25, 1.64, 1.49, (-0.96, 0.46), (-0.75, 0.08)): 16,  # estate
    _Style(4.00, 1.66, 1.66, (-0.97, 0.64), (-0.84, 0.16), 0.6): 11,  # people carrier
    _Style(4.20, 1.72, 1.70, (-0.96, 0.46), (-0.80, 0.14)): 7,  # SUV
    _Style(4.00, 1.66, 1.33, (-0.70, 0.36), (-0.32, 0.0), 0.67): 2,  # coupé
    _Style(4.75, 1.86, 1.50, (-0.76, 0.46), (-0.40, 0.08)): 2,  # large saloon
    _Style(4.80, 1.92, 1.78, (-0.96, 0.46), (-0.80, 0.14)): 2,  # large SUV
}
_VANS = {
    _Style(5.1, 1.92, 2.15, (-0.99, 0.74), (-0.95, 0.44), 0.54): 1,
    _Style(5.9, 2.02, 2.55, (-0.99, 0.78), (-0.97, 0.52), 0.48): 2,
}


def car(dice: Dice) -> Thing:
    return _motor(dice, dice.weighted(_CARS), "Car", clarity=dice(0.2, 0.9))


def van(dice: Dice) -> Thing:
    return _motor(dice, dice.weighted(_VANS), None, clarity=dice.pick(0.0, 0.0, 0.4))


def truck(dice: Dice) -> Thing:
    length, width, height = dice(6, 15), dice(2.2, 2.55), dice(2.7, 4.0)
    thing, paint = Thing(length, width, height), matt(dice)
    cab_size = (1.9, width - 0.1, height * dice(0.65, 0.85))
    thing.stand(_body(dice, 0.6), cab_size, paint, (length / 2 - 0.95, 0, 0.4))
    load_height = dice.pick(height - 1, height - 1, dice(0.5, 1.3))
    thing.stand(BLOCK, (length - 2.1, width, load_height), paint, (-1.05, 0, 1))
    thing.stand(BLOCK, (length - 0.4, width * dice(0.4, 0.9), 0.55), _RUBBER, (0, 0, 0.45))
    _add_wheels(thing, (length / 2 - 1.3, -length * 0.28), 1.0, width)
    return thing


def bus(dice: Dice) -> Thing:
    """A bus or, when it is long, a tram."""
    length, width, height = dice.pick(dice(8, 13), dice(17, 30)), dice(2.3, 2.6), dice(2.9, 3.5)
    thing, paint = Thing(length, width, height), matt(dice)
    thing.stand(BLOCK, (length, width, 1.0), paint, (0, 0, 0.3))
    thing.stand(BLOCK, (length - 0.1, width, 1.1), matt(dice, dice(0.3, 0.8)), (0, 0, 1.3))
    thing.stand(BLOCK, (length - 0.2, width, height - 2.4), paint, (0, 0, 2.4))
    _add_wheels(thing, (length * 0.3, -length * 0.25), 0.95, width)
    return thing


def trailer(dice: Dice) -> Thing:
    """From an open garden trailer to a caravan."""
    length = dice(2, 5.5)
    width, height = 1.1 + 0.22 * length, dice.pick(dice(0.8, 1.2), dice(1.9, 2.7))
    thing, paint = Thing(length + 2, width, height), matt(dice)
    thing.stand(BLOCK, (length, width, height - 0.45), paint, (0, 0, 0.45))
    thing.stand(BLOCK, (1, 0.15, 0.1), paint, (length / 2 + 0.5, 0, 0.4))
    _add_wheels(thing, (0,), 0.58, width + dice(0, 0.4))
    return thing


def _motor(dice: Dice, style: _Style, label: str | None, clarity: float) -> Thing:
    scale = dice.normal(1, 0.03)
    thing = Thing(
        scale * dice.normal(style.length, 0.2),
        scale * dice.normal(style.width, 0.06),
        dice.normal(style.height, 0.06),
        label,
    )
    # KITTI's boxes are a little longer than their cars, and no wider than the doors.
    length, width = thing.length * dice(0.91, 1.01), thing.width * dice(0.94, 1.05)
    height = thing.height * dice(0.97, 1.03)
    sill, waist = height * dice(0.1, 0.17), height * (style.waist + dice.around(0.035))
    paint = _paint(dice, clarity)
    tail, cowl = style.cabin[0] + dice(-0.01, 0.03), style.cabin[1] + dice.around(0.06)
    roof = (style.roof[0] + dice(-0.02, 0.08), style.roof[1] + dice.around(0.06))
    middle, reach = (tail + cowl) / 2, (cowl - tail) / 2
    cabin = _cabin(dice, (roof[0] - middle) / reach, (roof[1] - middle) / reach)
    thing.stand(_body(dice, cowl), (length, width, waist - sill), paint, (0, 0, sill))
    cabin_size = (reach * length, width * 0.93, height - waist + 0.04)
    thing.stand(cabin, cabin_size, paint, (middle * length / 2, 0, waist - 0.04))
    _add_wheels(thing, (length * 0.31, -length * 0.3), dice(0.56, 0.7), width)
    _add_seats(dice, thing, roof[1] * length / 2 - 0.45, waist)
    _add_trim(dice, thing, (length, width, waist), cowl, paint)
    return thing


def _paint(dice: Dice, clarity: float) -> Material:
    dark = dice.chance(0.3)
    reflectance = dice(0.06, 0.3) ** 2 if dark else dice(0.1, 0.6)
    # A little depth stands in for grilles, seams and wheel arches.
    return Material(reflectance, depth=dice(0, 0.025), clarity=clarity)


def _body(dice: Dice, cowl: float) -> Hull:
    """Everything below the windows, with a bonnet that falls from `cowl` to the nose."""
    nose, boot = dice(0.35, 0.7), dice(0.01, 0.06)
    tail = [(boot - 0.96, 1), (boot - 1, 0.8), (-1, -0.05), (-0.99, -0.55), (-0.75, -1)]
    front = [(0.8, -1), (0.98, -0.85), (1, -0.25), (0.96, nose - 0.3), (0.86, nose), (cowl, 1)]
    chin, hip = dice(0.14, 0.32), dice(0.09, 0.24)
    front_corner = [(1, 0.25), (1 - 0.35 * chin, 0.7), (1 - chin, 0.95), (0.5, 1)]
    rear_corner = [(-0.55, 1), (hip - 1, 0.94), (0.3 * hip - 1, 0.7), (-1, 0.25)]
    flank = from_front([(0.94, -1), (1, -0.2), (0.99, 0.45), (dice(0.88, 0.94), 1)])
    side = from_side([*front, *tail, front[0]])
    shoulder = bevel(side[4], flank[-1], dice(0.08, 0.2))
    return Hull(side + mirrored([*from_above(front_corner + rear_corner), *flank, shoulder]))


def _cabin(dice: Dice, roof_rear: float, roof_front: float) -> Hull:
    """Panes all round, between pillars that are the bevels of their edges."""
    crown = (roof_rear + roof_front) / 2
    eaves = dice(0.6, 0.8)
    arch = [(roof_front, eaves), (roof_front - 0.2, 0.95), (crown, 1), (roof_rear + 0.15, 0.93)]
    windscreen, *roof, rear = from_side([(1, -1), *arch, (roof_rear, eaves - 0.05), (-1, -1)])
    windscreen, rear = _bowed(windscreen, dice(0.05, 0.12)), _bowed(rear, dice(0.04, 0.1))
    side, rail = from_front([(1, -1), (dice(0.76, 0.86), 0.6), (0.55, 1)])
    pillars = [bevel(windscreen, side, dice(0.07, 0.12)), bevel(rear, side, dice(0.12, 0.26))]
    walls = [*roof, (0, 0, -1, 1), *mirrored([rail, *pillars])]
    return Hull(walls, mirrored([windscreen, rear, side]))


def _bowed(pane: Plane, sweep: float) -> Plane:
    """The left half of a pane that sweeps back from its middle."""
    return pane[0], sweep, pane[2], pane[3]


def _add_wheels(thing: Thing, axles: tuple[float, ...], diameter: float, track: float) -> None:
    for x in axles:
        thing.pair(WHEEL, (x, track / 2 - 0.11, diameter / 2), (diameter, 0.22, diameter), _RUBBER)


def _add_seats(dice: Dice, thing: Thing, x: float, waist: float) -> None:
    rise, y = thing.height - waist, thing.width * 0.21
    thing.pair(BALL, (x, y, waist), (0.3, 0.5, rise * dice(1.1, 1.6)), _UPHOLSTERY)
    thing.pair(BALL, (x - 0.8, y, waist), (0.25, 0.55, rise * dice(0.5, 1.1)), _UPHOLSTERY)
    door_pillar = (0.14, 0.06, rise * 0.75)
    thing.pair(BLOCK, (x, thing.width * 0.41, waist + rise * 0.37), door_pillar, _UPHOLSTERY)


def _add_trim(
    dice: Dice, thing: Thing, body: tuple[float, float, float], cowl: float, paint: Material
) -> None:
    """Mirrors, and the plates and lamps that show a dark car when its paint does not."""
    length, width, waist = body
    mirror = (cowl * length / 2 - 0.4, width / 2 + 0.05, waist + 0.05)
    thing.pair(BALL, mirror, (0.12, 0.22, 0.15), paint)
    for end, plate_height in ((1, 0.42), (-1, dice(0.45, 0.8))):
        thing.add(
            BLOCK, (end * (length / 2 - 0.03), 0, plate_height), (0.07, 0.5, 0.12), _REFLECTOR
        )
    thing.pair(BALL, (0.24 - length / 2, width * 0.33, waist * 0.85), (0.3, 0.32, 0.22), _REFLECTOR)
    thing.pair(BALL, (length / 2 - 0.36, width * 0.31, waist * 0.68), (0.4, 0.36, 0.18), _REFLECTOR)
