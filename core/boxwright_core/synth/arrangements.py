"""Furniture that belongs together, as groups that are placed in one piece."""

import math
from collections.abc import Callable

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, divide, span
from boxwright_core.synth.shape import Shape, side_by_side
from boxwright_core.synth.shapes import clutter, openings, plumbing, seating, storage, tables

Maker = Callable[[Dice], Shape]


def workstation(dice: Dice) -> Shape:
    desk = clutter.strew(dice, tables.desk(dice), dice.pick(6, 12, 18))
    reach = max(desk.depth + 0.45, *(block.x1 for block in desk.blocks))
    group = Shape(None, reach, desk.width, 1.2)
    group.add(desk)
    for y in divide(span(1.1), dice.pick(1, 1, 2)) if dice.chance(0.7) else []:
        screen = Pose(0.2, sum(y) / 2, desk.height, dice.around(0.3))
        group.add_turned(clutter.monitor(dice, dice(0.42, 0.6)), screen)
    if dice.chance(0.9):
        chair = dice.pick(seating.swivel_chair, seating.swivel_chair, seating.side_chair)(dice)
        turn = math.pi + dice.around(dice.pick(0.3, 1.5))
        group.add_turned(chair, Pose(desk.depth + dice(0, 0.45), dice.around(0.25), 0, turn))
    if dice.chance(0.35):
        below = dice.pick(storage.garbage_bin, clutter.floor_oddment)(dice)
        if below.height < 0.6:
            group.add(below, desk.depth - 0.3, dice.pick(-1, 1) * (desk.width / 2 + 0.2))
            group.width += 0.8
    return group


def desk_island(dice: Dice) -> Shape:
    """Workstations back to back, perhaps with a screen between them."""
    count = dice.count(1, 2)
    rows = [side_by_side(*(workstation(dice) for _ in range(count))) for _ in range(2)]
    island = Shape(None, rows[0].depth + rows[1].depth, max(row.width for row in rows), 1.2)
    island.add(rows[0], x=rows[1].depth + 0.03)
    island.add_turned(rows[1], Pose(rows[1].depth / 2 - 0.03, yaw=math.pi))
    if dice.chance(0.5):
        island.add(clutter.masonry(0.05, island.width, dice(1.1, 1.6)), x=rows[1].depth - 0.025)
    return island


def seated_table(dice: Dice, table: Shape, chair: Maker, sides: tuple[int, ...] = (1, -1)) -> Shape:
    """A table with matching chairs along the given sides, and at the ends if on both."""
    ends = len(sides) == 2 and table.depth > 0.8 and dice.chance(0.6)
    group = Shape(None, table.depth + 0.4 * len(sides), table.width + 0.8 * ends, 1.0)
    middle = table.depth / 2 + 0.4 * (-1 in sides)
    group.add_turned(clutter.strew(dice, table, dice.pick(0, 2, 5, 10)), Pose(middle))
    places = divide(table.ys, max(1, int(table.width / dice(0.62, 0.85))))
    seats = [
        Pose(middle + side * table.depth / 2, sum(y) / 2, 0, math.pi * (side > 0))
        for side in sides
        for y in places
    ]
    if ends:
        seats += [Pose(middle, y, 0, -math.copysign(math.pi / 2, y)) for y in table.ys]
    model, untidiness = chair(dice), dice(0.05, 0.6)
    for seat in seats:
        if len(seats) == 1 or dice.chance(0.88):
            pushed = Pose(dice(-0.15 - untidiness / 2, 0.12), 0, 0, dice.around(untidiness))
            group.add_turned(model, seat.then(pushed))
    return group


def dining_set(dice: Dice) -> Shape:
    depth, oval = dice(0.7, 1.2), dice.pick(0, 0, 1)
    table = tables.table(dice, depth, depth if oval else dice(0.8, 2.0), dice(0.72, 0.78), oval)
    if dice.chance(0.1):  # at bar height, or with its chairs elsewhere
        return clutter.strew(dice, tables.table(dice, depth, table.width, dice(0.72, 1.1), oval), 6)
    chairs = {seating.side_chair: 8, seating.swivel_chair: 1.5, seating.armchair: 0.5}
    return seated_table(dice, table, dice.weighted(chairs))


def conference_set(dice: Dice, length: float) -> Shape:
    table = tables.table(dice, dice(0.9, 1.5), length, dice(0.72, 0.77), dice.pick(0, 0, 0.3, 0.7))
    return seated_table(dice, table, dice.pick(seating.swivel_chair, seating.side_chair))


def school_table(dice: Dice) -> Shape:
    table = tables.table(dice, dice(0.45, 0.75), dice(0.7, 2.2), dice(0.71, 0.77))
    return seated_table(dice, table, dice.pick(seating.swivel_chair, seating.side_chair), (1,))


def chair_row(dice: Dice) -> Shape:
    chair = dice.pick(seating.side_chair, seating.side_chair, seating.armchair)(dice)
    return side_by_side(*[chair] * dice.count(2, 4), gap=dice(0.01, 0.25))


def lounge_set(dice: Dice) -> Shape:
    sofa = seating.corner_sofa(dice) if dice.chance(0.2) else seating.sofa(dice)
    if sofa.depth < 1.1 and dice.chance(0.7):
        table, legroom = clutter.strew(dice, tables.coffee_table(dice), 3), dice(0.25, 0.5)
        group = Shape(None, sofa.depth + legroom + table.depth, sofa.width, sofa.height)
        group.add(sofa)
        group.add(table, sofa.depth + legroom, dice.around(0.2))
        return group
    return side_by_side(sofa, _with_lamp(dice, tables.end_table(dice)), gap=0.06)


def bed_set(dice: Dice) -> Shape:
    stand = _with_lamp(dice, storage.night_stand(dice))
    left, right = ([stand] * dice.chance(0.55) for _ in range(2))
    return side_by_side(*left, seating.bed(dice), *right, gap=dice(0.03, 0.15))


def television_set(dice: Dice) -> Shape:
    stand = dice.pick(storage.sideboard, storage.dresser, tables.coffee_table)(dice)
    stand.add(clutter.monitor(dice, min(stand.width, dice(0.7, 1.3))), 0.1, 0, stand.height)
    return stand


def bin_row(dice: Dice) -> Shape:
    return side_by_side(*[storage.garbage_bin(dice)] * dice.pick(1, 1, 1, 2, 3), gap=0.05)


def base_units(dice: Dice, width: float, *, sink: bool, depth: float = 0.6) -> Shape:
    """One cabinet, however many doors it has, under one counter."""
    height = dice(0.84, 0.94)
    group = Shape(None, depth + 0.03, width, height)
    group.add(
        storage.cupboard(dice, "cabinet", (depth, width, height - 0.04), plinth=0.1, lid=False)
    )
    sink_at = dice.around(max(width / 2 - 0.5, 0)) if sink else None
    top = plumbing.worktop(dice, group.depth, width, sink_at)
    if width < 0.9 and sink:  # a small vanity is labelled as a cabinet and a sink
        top.label = None
    group.add(top, z=height)
    left, right = group.ys
    for y in [group.ys] if sink_at is None else [(left, sink_at - 0.4), (sink_at + 0.4, right)]:
        if y[1] - y[0] > 0.6 and dice.chance(0.3):
            group.add(clutter.microwave(dice), 0.1, sum(y) / 2, height)
        elif y[1] - y[0] > 0.25:
            clutter.strew(dice, group, round(4 * (y[1] - y[0])), y)
    return group


def kitchen_run(dice: Dice, length: float, *, sink: bool, fridge: bool) -> Shape:
    """Base units with appliances beside them and wall cabinets above."""
    cold = [storage.refrigerator(dice)] * fridge
    spare = length - sum(unit.width for unit in cold)
    stove = [storage.appliance(dice)] * (spare > 1.9 and dice.chance(0.3 if sink else 0.8))
    spare = max(spare - sum(unit.width for unit in stove), 0.8)
    short = [base_units(dice, dice(0.35, 0.7), sink=False) for _ in stove if spare > 1.6]
    spare -= sum(unit.width for unit in short)
    low = side_by_side(*short, *stove, base_units(dice, spare, sink=sink))
    top = dice(2.05, 2.4)
    if dice.chance(0.85):
        bottom = dice(1.35, 1.55)
        widths = [low.width]
        if low.width > 2.2 and dice.chance(0.5):  # parted by a hood or a window
            widths = [(low.width - 0.75) * share for share in (0.4, 0.6)]
        uppers = [storage.cupboard(dice, "cabinet", (0.34, w, top - bottom)) for w in widths]
        low.add(side_by_side(*uppers, gap=0.75), z=bottom)
        if dice.chance(0.3):
            low.add(clutter.masonry(0.36, low.width, 0.3), z=top)
        low.height = top
    for unit in cold:
        if unit.height > 1.4 and top - unit.height > 0.3 and dice.chance(0.5):
            size = dice(0.34, 0.6), unit.width, top - unit.height - 0.05
            unit.add(storage.cupboard(dice, "cabinet", size), z=unit.height + 0.05)
        else:
            clutter.strew(dice, unit, 3)
    tall = [_tall_unit(dice, top) for _ in cold if dice.chance(0.4)]
    return side_by_side(*[low, *cold, *tall][:: dice.pick(1, -1)], gap=0.03)


def boxed_in_refrigerator(dice: Dice) -> Shape:
    """Between walls or larders, so that little more than its doors is scanned."""
    top = dice(2.1, 2.4)
    units = _tall_unit(dice, top), storage.refrigerator(dice), _tall_unit(dice, top)
    return side_by_side(*units, gap=0.03)


def washstand(dice: Dice) -> Shape:
    if dice.chance(0.4):
        stand = plumbing.wall_sink(dice)
    elif dice.chance(0.25):
        stand = Shape(None, 0.56, dice(0.9, 2.0), 0.86)
        stand.add(plumbing.worktop(dice, stand.depth, stand.width, 0.0), z=stand.height)
    else:
        stand = base_units(dice, dice(0.6, 1.5), sink=True, depth=dice(0.48, 0.56))
    stand.add(openings.mirror(dice, stand.width * dice(0.7, 1)), z=dice(1.05, 1.2))
    stand.height = 2.0
    return stand


def bath(dice: Dice) -> Shape:
    """A tub or a shower in an alcove, with its curtain drawn part of the way."""
    length, has_tub = dice(1.4, 1.65), dice.chance(0.85)
    alcove = Shape(None, 0.88, length if has_tub else dice(0.85, 1.2), 2.0)
    tray = plumbing.bathtub(dice, length) if has_tub else clutter.masonry(0.8, alcove.width, 0.1)
    alcove.add(tray)
    if dice.chance(0.5):
        alcove.add(clutter.masonry(tray.depth, 0.1, 2.4), y=dice.pick(*span(alcove.width + 0.1)))
    if dice.chance(0.8):
        width, hem, rail = alcove.width * dice(0.25, 1), dice(0.1, 0.45), dice(1.8, 2.05)
        cloth = openings.curtain(dice, width, rail - hem, "showercurtrain")
        alcove.add(
            cloth, tray.depth - dice(0.05, 0.15), dice.pick(*span(alcove.width - width)), hem
        )
        alcove.block("frame", span(0.03, tray.depth), alcove.ys, span(0.03, rail))
    return alcove


def toilet_stall(dice: Dice) -> Shape:
    stall = Shape(None, dice(1.2, 1.5), dice(0.85, 1.1), 1.9)
    stall.add(plumbing.toilet(dice))
    for y in stall.ys:
        stall.add(clutter.masonry(stall.depth, 0.03, 1.6), y=y, z=0.28)
    return stall


def curtained_window(dice: Dice, sill: float, height: float) -> Shape:
    """A window behind one wide curtain or between two. The group's base is the sill."""
    width = dice.pick(dice(0.9, 2.0), dice(1.5, 3.6))
    group = Shape(None, 0.2, width + dice(0.2, 0.6), height)
    hem = dice.pick(dice(0.02, 0.2) - sill, dice(0.02, 0.2) - sill, -dice(0.05, 0.3))
    drop = height + dice(0.08, 0.25) - hem
    if dice.chance(0.5):
        group.add(openings.curtain(dice, group.width, drop), dice(0, 0.08), 0, hem)
        return group
    group.add(openings.window(dice, width, height))
    for side in (-1, 1):
        cloth = openings.curtain(dice, max(group.width * dice(0.12, 0.4), 0.35), drop)
        group.add(cloth, 0.03, side * (group.width - cloth.width) / 2, hem)
    return group


def _tall_unit(dice: Dice, top: float) -> Shape:
    if dice.chance(0.5):
        return clutter.masonry(dice(0.6, 0.8), dice(0.05, 0.3), top)
    return storage.cupboard(dice, "cabinet", (0.62, dice(0.4, 0.7), top), rows=2, plinth=0.1)


def _with_lamp(dice: Dice, stand: Shape) -> Shape:
    if dice.chance(0.5):
        stand.add(clutter.lamp(dice, dice(0.4, 0.7)), 0.04, 0, stand.height)
    return clutter.strew(dice, stand, 2)
