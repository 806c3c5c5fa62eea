"""Tables and desks."""

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import divide, span
from boxwright_core.synth.palette import PAINT, STEEL, WOOD
from boxwright_core.synth.shape import Shape


def table(dice: Dice, depth: float, width: float, height: float, oval: float = 0.0) -> Shape:
    depth, width = sorted((depth, width))
    color = dice.pick(*WOOD, PAINT[0])
    shape = Shape("table", depth, width, height, color, None if oval else "table")
    under = height - dice.pick(dice(0.025, 0.07), dice(0.025, 0.07), dice(0.05, 0.16))
    if height < 0.62 and dice.chance(0.2):  # a solid block
        under = dice(0.02, 0.12)
    shape.block("top", shape.xs, shape.ys, (under, height), oval=oval)
    support = dice.weighted({"legs": 3, "pedestals": 4 if oval else 0.8, "panels": 1 - oval})
    if support == "legs":
        inset = dice(0.01, 0.08) + 0.17 * oval * depth
        shape.legs(under, dice(0.03, 0.08), inset, dice.pick(color, STEEL))
        inner = (inset, depth - inset), span(width - 2 * inset)
        if dice.chance(0.5):
            shape.block("frame", *inner, (under - dice(0.05, 0.12), under), lid=False)
        if height < 0.65 and dice.chance(0.4):
            shape.block("shelf", *inner, (0.12, 0.15))
    elif support == "pedestals":
        column, foot = dice(0.07, 0.3), depth * dice(0.45, 0.7)
        for low, high in divide(shape.ys, 1 if width < 1.3 else 2):
            y = (low + high) / 2
            shape.block("leg", span(column, depth / 2), span(column, y), (0, under), oval=1)
            shape.block("leg", span(foot, depth / 2), span(foot if oval else 0.08, y), (0, 0.04))
    else:
        for y in span(width * dice(0.7, 0.95)):
            shape.block("panel", (0.04, depth - 0.04), span(0.05, y), (0, under))
    return shape


def coffee_table(dice: Dice) -> Shape:
    return table(dice, dice(0.45, 1.0), dice(0.7, 1.4), dice(0.33, 0.55), dice.pick(0, 0, 0, 1))


def end_table(dice: Dice) -> Shape:
    size = dice(0.38, 0.8)
    return table(dice, size, size * dice(1, 1.2), dice(0.42, 0.76), dice.pick(0, 0, 1))


def desk(dice: Dice) -> Shape:
    color = dice.pick(*WOOD, PAINT[0])
    shape = Shape("desk", dice(0.55, 0.85), dice(1.0, 2.0), dice(0.71, 0.78), color, "desk")
    under = shape.height - dice(0.03, 0.05)
    shape.block("top", shape.xs, shape.ys, (under, shape.height))
    if dice.chance(0.4):
        shape.legs(under, dice(0.035, 0.06), 0.02, STEEL)
    else:
        for y in span(shape.width - 0.04):
            shape.block("panel", shape.xs, span(0.035, y), (0, under))
    if dice.chance(0.45):
        shape.block("panel", (0.03, 0.06), shape.ys, (dice(0.05, 0.4), under))
    for side in (-1, 1):
        if dice.chance(0.35):
            drawers = span(0.4, side * (shape.width / 2 - 0.2))
            shape.block("body", (0.05, shape.depth - 0.02), drawers, (dice(0, 0.15), under))
    if dice.chance(0.15):
        _hutch(shape, shape.height + dice(0.25, 0.75))
    elif shape.width > 1.5 and dice.chance(0.35):
        _side_wing(dice, shape, under)
    return shape


def _side_wing(dice: Dice, desk: Shape, under: float) -> None:
    """Make a desk L-shaped. Its depth stays that of the main top, where things are put."""
    desk.kind = None
    end, y = desk.depth + dice(0.6, 1.0), span(0.5, dice.pick(*span(desk.width - 0.5)))
    desk.block("top", (desk.depth, end), y, (under, desk.height))
    desk.block("panel", (end - dice.pick(0.04, 0.4), end), y, (0, under))


def _hutch(desk: Shape, top: float) -> None:
    desk.kind = None
    for y in span(desk.width - 0.03):
        desk.block("panel", (0, 0.28), span(0.03, y), (desk.height, top))
    desk.block("panel", (0, 0.02), desk.ys, (desk.height, top))
    desk.block("shelf", (0, 0.28), desk.ys, (top - 0.03, top))
