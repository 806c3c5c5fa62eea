"""People on foot and on bicycles, and bicycles on their own."""

import math

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import divide, span
from boxwright_core.synth.street.forms import BALL, DRUM, WHEEL
from boxwright_core.synth.street.things import Material, Thing, Triple, matt


def pedestrian(dice: Dice) -> Thing:
    height = dice(1.15, 1.55) if dice.chance(0.06) else dice.normal(1.74, 0.09)
    stride = dice(0, 0.08) if dice.chance(0.3) else dice(0.05, 0.42)
    length, width = dice(0.5, 0.75) + stride, dice.normal(0.64, 0.08)
    thing = Thing(length, width, height + dice(0, 0.06), "Pedestrian")
    coat, trousers, girth = _cloth(dice), _cloth(dice), dice(0.85, 1.25) * height / 1.74
    hip, neck = (0.0, 0.0, 0.52 * height), (dice(-0.02, 0.09), 0.0, 0.84 * height)
    _add_trunk(thing, hip, neck, girth, coat)
    leading = dice.pick(1, -1)
    for side in (1, -1):
        swing = side * leading * stride
        knee = (0.5 * swing + 0.04, side * 0.1, 0.28 * height)
        thing.limb((0, side * 0.09, hip[2]), knee, 0.18 * girth, trousers)
        thing.limb(knee, (swing, side * 0.11, 0.04), 0.13 * girth, trousers)
        hand = (dice(0, 0.15) - 0.6 * swing, side * 0.25 * girth, dice(0.46, 0.6) * height)
        thing.limb((neck[0], side * 0.2 * girth, 0.8 * height), hand, 0.11 * girth, coat)
    if dice.chance(0.35):
        bag = dice.pick((-0.2, 0.0, 0.68 * height), (0.0, leading * 0.26, dice(0.3, 0.55) * height))
        thing.add(BALL, bag, (0.3, 0.26, 0.45), _cloth(dice))
    return thing


def cyclist(dice: Dice) -> Thing:
    thing = bicycle(dice)
    hip = (dice(-0.3, -0.18), 0.0, dice(0.92, 1.06))
    stoop, girth = dice(0.05, 0.8), dice(0.85, 1.2)
    neck = (hip[0] + 0.56 * math.sin(stoop), 0.0, hip[2] + 0.56 * math.cos(stoop))
    thing.label, thing.height = "Cyclist", neck[2] + dice(0.25, 0.33)
    coat, trousers, crank = _cloth(dice), _cloth(dice), dice(0, math.tau)
    _add_trunk(thing, hip, neck, girth, coat)
    for side in (1, -1):
        pedal = (
            side * 0.17 * math.cos(crank) - 0.08,
            side * 0.15,
            0.32 + side * 0.17 * math.sin(crank),
        )
        knee = (0.08 + pedal[0] / 3, side * 0.15, pedal[2] + 0.42)
        thing.limb((hip[0], side * 0.1, hip[2]), knee, 0.17 * girth, trousers)
        thing.limb(knee, pedal, 0.12 * girth, trousers)
        thing.limb((neck[0], side * 0.2, neck[2] - 0.06), (0.42, side * 0.26, 1.02), 0.1, coat)
    return thing


def bicycle(dice: Dice) -> Thing:
    thing = Thing(dice.normal(1.76, 0.1), dice.normal(0.6, 0.07), 1.1)
    frame, spokes, axle = matt(dice), matt(dice, dice(0.3, 0.75)), thing.length / 2 - 0.35
    for x in (axle, -axle):
        thing.stand(WHEEL, (0.7, 0.07, 0.7), spokes, (x, 0, 0))
    thing.limb((axle, 0, 0.35), (0.38, 0, 1.02), 0.06, frame)
    thing.limb((-0.08, 0, 0.3), (0.4, 0, 0.85), 0.06, frame)
    thing.limb((-0.08, 0, 0.3), (-0.27, 0, 0.95), 0.07, frame)
    thing.add(WHEEL, (0.42, 0, 1.03), (0.05, 0.56, 0.05), frame)
    if dice.chance(0.4):
        thing.stand(DRUM, (0.4, 0.36, 0.28), frame, (-axle, 0, dice(0.45, 0.75)))  # luggage
    return thing


def bicycle_rack(dice: Dice) -> Thing:
    count, spacing = dice.count(2, 7), dice(0.45, 0.8)
    rack = Thing(1.9, count * spacing, 1.1)
    for bay in divide(span(rack.width), count):
        for solid in bicycle(dice).solids:
            x, y, z = solid.centre
            rack.solids.append(solid._replace(centre=(x, y + sum(bay) / 2, z)))
    return rack


def _cloth(dice: Dice) -> Material:
    return Material(dice(0.08, 0.5), depth=0.015)


def _add_trunk(thing: Thing, hip: Triple, neck: Triple, girth: float, coat: Material) -> None:
    run, rise = neck[0] - hip[0], neck[2] - hip[2]
    middle, lean = (hip[0] + run / 2, 0, hip[2] + rise * 0.45), math.atan2(run, rise)
    length = math.hypot(run, rise)
    thing.add(DRUM, middle, (0.24 * girth, 0.36 * girth, length), coat, lean)
    thing.add(BALL, middle, (0.31 * girth, 0.43 * girth, 1.3 * length), coat, lean)
    thing.add(BALL, (neck[0] + 0.03, 0, neck[2] + 0.15), (0.21, 0.18, 0.27), Material(0.3))
