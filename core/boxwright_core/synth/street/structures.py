"""Buildings, barriers and street furniture. Long things run along x and front on to -y."""

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import divide, span
from boxwright_core.synth.street.forms import BALL, BLOCK, DRUM, GABLE, Form
from boxwright_core.synth.street.things import Material, Thing, matt

_FOOTING = 1.5  # walls go this far into the ground, which may fall away beside them


def building(dice: Dice) -> Thing:
    """A core behind piers and bands of wall, which leave windows and doors as recesses."""
    length, depth, height = dice(7, 22), dice(7, 12), dice(3, 12)
    thing, masonry, recess = Thing(length, depth, height), matt(dice), dice(0.1, 0.5)
    core = dice.pick(masonry, Material(0.06, depth=0.6))  # the second is glass, with rooms behind
    thing.stand(BLOCK, (length - 0.1, depth - recess, height), core, (0, recess / 2, 0))
    front, sill = (recess - depth) / 2, dice(0.3, 1.4)
    thing.stand(BLOCK, (length, depth, sill + _FOOTING), masonry, (0, 0, -_FOOTING))
    thing.stand(BLOCK, (length, depth, height - 2.5), masonry, (0, 0, 2.5))
    for end in span(length - 0.3):
        thing.stand(BLOCK, (0.3, depth, 2.5), masonry, (end, 0, 0))
    for start, end in divide(span(length), round(length / dice(2.5, 4.5)), dice(0.9, 1.8)):
        thing.stand(BLOCK, (end - start, recess, 2.5), masonry, ((start + end) / 2, front, 0))
    return thing


def shed(dice: Dice) -> Thing:
    """A garage, kiosk or bus shelter."""
    length, width, height = dice(2.5, 6.5), dice(1.5, 3.5), dice(2, 2.8)
    thing = Thing(length, width, height)
    thing.stand(BLOCK, (length, width, height), matt(dice, dice.pick(0, 0, 0.7)))
    thing.stand(GABLE, (length + 0.3, width + 0.3, dice(0.1, 1)), matt(dice), (0, 0, height))
    return thing


def wall(dice: Dice) -> Thing:
    length, width, height = dice(2.5, 14), dice(0.2, 0.5), dice.pick(dice(0.3, 1.3), dice(1, 3))
    thing = Thing(length, width, height)
    thing.stand(BLOCK, (length, width, height + _FOOTING), matt(dice), (0, 0, -_FOOTING))
    return thing


def fence(dice: Dice) -> Thing:
    length, height = dice(3, 12), dice(0.8, 2)
    thing, posts = Thing(length, 0.25, height), matt(dice)
    thing.stand(BLOCK, (length, 0.04, height), matt(dice, dice(0.15, 0.9)))
    thing.stand(BLOCK, (length, 0.2, dice(0.05, 0.6)), posts)
    _add_posts(thing, dice.pick(0.06, 0.1, 0.3), posts)
    return thing


def guard_rail(dice: Dice) -> Thing:
    thing, steel = Thing(12, 0.2, dice(0.7, 0.8)), matt(dice)
    thing.stand(BLOCK, (thing.length, 0.16, 0.31), steel, (0, 0, thing.height - 0.31))
    _add_posts(thing, 0.1, steel)
    return thing


def pole(dice: Dice) -> Thing:
    girth, height = dice(0.08, 0.3), dice(3, 9)
    thing = Thing(girth, girth, height)
    thing.stand(DRUM, (girth, girth, height), matt(dice))
    if dice.chance(0.3):
        thing.stand(BLOCK, (0.3, 0.35, dice(0.4, 0.9)), matt(dice), (0.15, 0, dice(0.6, 2.4)))
    return thing


def sign(dice: Dice) -> Thing:
    width, foot, board = dice.pick(dice(0.3, 0.9), dice(0.5, 2.5)), dice(0.3, 2.3), dice(0.5, 1.2)
    thing, steel = Thing(0.2, width, foot + board), matt(dice)
    thing.pair(DRUM, (0, width * 0.4 if width > 1 else 0, foot / 2), (0.07, 0.07, foot), steel)
    thing.stand(BLOCK, (0.05, width, board), Material(1.0), (0, 0, foot))
    return thing


def bollard(dice: Dice) -> Thing:
    girth = dice(0.08, 0.3)
    return _lump(dice, girth, girth, dice(0.6, 1.2))


def cabinet(dice: Dice) -> Thing:
    """A junction box, ticket machine, planter or advertising column."""
    return _lump(dice, dice(0.4, 1.8), dice(0.3, 1.0), dice(0.5, 2.1))


def bins(dice: Dice) -> Thing:
    count, side, height = dice.count(1, 4), dice.pick(0.55, 0.6, 1.2), dice(0.95, 1.4)
    thing, form = Thing(count * (side + 0.1), side + 0.2, height), dice.pick(BLOCK, BLOCK, DRUM)
    for start, end in divide(span(thing.length), count):
        foot = ((start + end) / 2, dice.around(0.1), 0.06)
        thing.stand(form, (side, side + 0.1, height * dice(0.9, 1)), matt(dice), foot)
    return thing


def skip(dice: Dice) -> Thing:
    """A skip or stack of goods, of about a car's size."""
    thing = Thing(dice(2, 5.5), dice(1.2, 2.3), dice(0.8, 1.9))
    for start, end in divide(span(thing.length), dice.count(1, 3)):
        size = (end - start, thing.width * dice(0.8, 1), thing.height * dice(0.6, 1))
        thing.stand(BLOCK, size, matt(dice), ((start + end) / 2, 0, 0))
    return thing


def jumble(dice: Dice) -> Thing:
    """Random solids, which stand in for everything that has no model of its own."""
    forms: tuple[Form, ...] = (BLOCK, DRUM, BALL)
    thing = Thing(dice(0.8, 4.5), dice(0.5, 2.2), dice(0.6, 2.2))
    for _ in range(dice.count(3, 8)):
        length, width, height = dice(0.05, 0.6), dice(0.05, 0.8), dice(0.1, 0.7)
        x, y = dice.around(1 - length) * thing.length / 2, dice.around(1 - width) * thing.width / 2
        foot = (x, y, dice.pick(0, dice(0, 1 - height)) * thing.height)
        size = (length * thing.length, width * thing.width, height * thing.height)
        thing.stand(dice.pick(*forms), size, matt(dice, dice.pick(0, 0.5)), foot)
    return thing


def heap(dice: Dice) -> Thing:
    """A boulder, or a pile of earth."""
    length = dice(0.8, 5)
    thing = Thing(length, length * dice(0.4, 0.9), length * dice(0.2, 0.45))
    size = (length, thing.width, 2 * thing.height)
    thing.add(BALL, (0, 0, 0), size, Material(0.3, depth=0.03))
    return thing


def bench(dice: Dice) -> Thing:
    thing, wood = Thing(dice(1.4, 2.2), 0.6, 0.9), matt(dice)
    thing.stand(BLOCK, (thing.length, 0.5, 0.08), wood, (0, 0, 0.4))
    thing.stand(BLOCK, (thing.length, 0.06, 0.35), wood, (0, 0.25, 0.55))
    _add_posts(thing, 0.1, wood)
    return thing


def _lump(dice: Dice, length: float, width: float, height: float) -> Thing:
    thing = Thing(length, width, height)
    thing.stand(dice.pick(BLOCK, DRUM), (length, width, height), matt(dice))
    return thing


def _add_posts(thing: Thing, girth: float, material: Material) -> None:
    bays = max(1, round(thing.length / 3))
    for post in range(bays + 1):
        foot = ((post / bays - 0.5) * (thing.length - girth), 0, 0)
        thing.stand(BLOCK, (girth, girth, thing.height), material, foot)
