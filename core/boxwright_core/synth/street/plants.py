"""Plants: porous lumps, which rays enter for a random distance."""

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.street.forms import BALL, BLOCK, DRUM
from boxwright_core.synth.street.things import Material, Thing, matt


def bush(dice: Dice) -> Thing:
    spread = dice(0.6, 3.0)
    return _clump(dice, spread * dice(1, 1.6), spread, spread * dice(0.5, 1.3))


def shrub(dice: Dice) -> Thing:
    """A bush of a car's size."""
    return _clump(dice, dice(2.8, 5), dice(1.3, 2.3), dice(1.1, 1.9))


def sapling(dice: Dice) -> Thing:
    """A bush of a person's size."""
    return _clump(dice, dice(0.5, 1.1), dice(0.5, 1.0), dice(1.2, 2.4))


def thicket(dice: Dice) -> Thing:
    return _clump(dice, dice(4, 10), dice(2.5, 5), dice(2, 6))


def hedge(dice: Dice) -> Thing:
    length, width, height = dice(2.5, 12), dice(0.6, 1.7), dice(0.7, 2.4)
    thing, leaves = Thing(length, width, height, soft=True), _foliage(dice)
    thing.stand(BLOCK, (length, width * 0.9, height * 0.9), leaves)
    for _ in range(dice.count(0, 4)):
        centre = (dice.around(length * 0.35), dice.around(0.15), height * dice(0.5, 0.7))
        thing.add(BALL, centre, (length * 0.3, width * 1.2, height), leaves)
    return thing


def tall_grass(dice: Dice) -> Thing:
    length, width, height = dice(2, 9), dice(1, 4), dice(0.3, 1.2)
    thing = Thing(length, width, height, soft=True)
    thing.add(BALL, (0, 0, 0), (length, width, 2 * height), Material(0.4, depth=dice(0.4, 1.5)))
    return thing


def tree(dice: Dice) -> Thing:
    """Only its trunk takes up room, so that cars can park under it."""
    girth, fork, spread = dice(0.12, 0.7), dice(1.7, 4), dice(2, 7)
    thing, leaves = Thing(girth, girth, fork + spread), Material(0.4, depth=dice(0.4, 1.5))
    thing.add(DRUM, (0, 0, fork / 2), (girth, girth, fork + 1.5), matt(dice), dice.around(0.08))
    for _ in range(2):
        foot = (dice.around(spread / 4), dice.around(spread / 4), fork + dice(0, 1))
        thing.stand(BALL, (spread, spread * dice(0.7, 1), spread * dice(0.7, 1.2)), leaves, foot)
    return thing


def _foliage(dice: Dice) -> Material:
    return Material(dice(0.25, 0.6), depth=dice.pick(dice(0.05, 0.2), dice(0.15, 0.7)))


def _clump(dice: Dice, length: float, width: float, height: float) -> Thing:
    thing, leaves = Thing(length, width, height, soft=True), _foliage(dice)
    for _ in range(dice.count(2, 5)):
        share, top = dice(0.45, 0.9), height * dice(0.6, 1)
        slack = (1 - share) / 2
        centre = (dice.around(length * slack), dice.around(width * slack), 0.4 * top)
        thing.add(BALL, centre, (length * share, width * share, 1.2 * top), leaves)
    for _ in range(dice.count(0, 6)):  # shoots, which break up the smooth outline
        centre = (dice.around(0.4 * length), dice.around(0.4 * width), height * dice(0.3, 0.8))
        size = (length * dice(0.1, 0.35), width * dice(0.15, 0.4), height * dice(0.3, 0.7))
        thing.add(BALL, centre, size, leaves, dice.around(0.7))
    return thing
