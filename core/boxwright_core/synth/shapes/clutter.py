"""Things with no class, which a detector must learn to pass over."""

import math

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, Span, span
from boxwright_core.synth.palette import CHARCOAL, FABRIC, LEAF, PAINT, STEEL, WHITE, WOOD
from boxwright_core.synth.shape import Shape


def oddment(dice: Dice, size: float) -> Shape:
    """A box, a bag, a bottle or a pile of something, at most `size` across."""
    depth, width, height = (size * dice(least, 1) for least in (0.4, 0.5, 0.15))
    thing = Shape(None, depth, width, height, dice.pick(*FABRIC, *WOOD, WHITE), "clutter")
    style = dice.weighted({"box": 3, "soft": 4, "round": 2 if size < 0.35 else 0})
    if style == "soft":
        thing.block(
            "body", thing.xs, thing.ys, thing.zs,
            edge=size / 3, oval=0.4, taper=-0.2, lean=dice.around(0.3), lumps=size * 0.05,
        )  # fmt: skip
    elif style == "round":
        thing.block("body", (0, depth / 2), span(depth / 2), (0, size), oval=1, edge=0.03)
    else:
        thing.block("body", thing.xs, thing.ys, thing.zs, lumps=0.003)
    return thing


def floor_oddment(dice: Dice) -> Shape:
    thing = oddment(dice, dice(0.25, 0.7))
    return strew(dice, thing, 2) if dice.chance(0.3) else thing


def jumble(dice: Dice) -> Shape:
    """Rods and lumps at all angles: a bicycle, an easel, a guitar or a vacuum cleaner."""
    heap = Shape(None, dice(0.3, 0.6), dice(0.35, 1.3), dice(0.6, 1.6), dice.pick(*FABRIC))
    for _ in range(dice.count(4, 10)):
        x = span(dice(0.03, 0.2), dice(0.1, heap.depth - 0.1))
        y = span(heap.width * dice(0.05, 0.5), dice.around(heap.width / 4))
        top = heap.height * dice(0.3, 1)
        heap.block(
            "body", x, y, (top * dice.pick(0, dice(0.3, 0.9)), top),
            edge=0.08, lean=dice.around(0.3), yaw=dice.around(0.6), lumps=0.015,
        )  # fmt: skip
    return heap


def monitor(dice: Dice, width: float) -> Shape:
    stand = dice(0.06, 0.16)
    screen = Shape(None, 0.2, width, stand + width * 0.6, CHARCOAL, glare=dice(0, 0.8))
    screen.block("panel", (0.09, 0.14), screen.ys, (stand, screen.height), lean=-dice(0, 0.12))
    screen.block("leg", (0.04, 0.09), span(0.08), (0, stand + 0.1))
    screen.block("body", screen.xs, span(0.24), (0, 0.02))
    return screen


def lamp(dice: Dice, height: float) -> Shape:
    size = dice(0.24, 0.42)
    light = Shape(None, size, size, height, PAINT[3], "lamp")
    stem, shade = dice(0.03, 0.14 if height < 1 else 0.04), height - dice(0.18, 0.28)
    light.block("body", light.xs, light.ys, (shade, height), oval=1, taper=-0.3, lid=False)
    light.block("leg", span(stem, size / 2), span(stem), (0, shade), oval=1, color=STEEL)
    return light


def floor_lamp(dice: Dice) -> Shape:
    return lamp(dice, dice(1.3, 1.8))


def plant(dice: Dice) -> Shape:
    size = dice(0.4, 0.8)
    bush = Shape(None, size, size, dice(0.7, 1.7), LEAF, "plant")
    bush.block("body", span(0.3, size / 2), span(0.3), (0, 0.3), oval=1, taper=0.3, color=FABRIC[1])
    for _ in range(14):
        x, y = span(0.2, dice(0.1, size - 0.1)), span(0.1, dice.around(size / 2 - 0.1))
        z = span(0.15, dice(0.35, bush.height))
        bush.block("body", x, y, z, edge=0.06, yaw=dice(0, math.pi), lumps=0.03)
    return bush


def microwave(dice: Dice) -> Shape:
    oven = Shape(None, dice(0.33, 0.42), dice(0.45, 0.6), dice(0.26, 0.36), STEEL)
    oven.block("body", oven.xs, oven.ys, oven.zs, edge=0.02)
    return oven


def hanging_cloth(dice: Dice) -> Shape:
    """Coats or towels."""
    cloth = Shape(None, dice(0.06, 0.28), dice(0.3, 0.8), dice(0.45, 1.0), dice.pick(*FABRIC))
    cloth.block("cloth", cloth.xs, cloth.ys, cloth.zs, edge=0.1, taper=-0.2, lumps=cloth.depth / 8)
    return cloth


def wall_fitting(dice: Dice) -> Shape:
    """A dispenser, a fuse box or a telephone."""
    fitting = Shape(None, dice(0.08, 0.2), dice(0.12, 0.4), dice(0.15, 0.45))
    fitting.block("body", fitting.xs, fitting.ys, fitting.zs, edge=0.03)
    return fitting


def ledge(dice: Dice) -> Shape:
    """A dado rail, a cable duct, a pipe or a towel rail."""
    return masonry(dice(0.03, 0.16), dice(0.5, 3.0), dice(0.04, 0.18))


def masonry(depth: float, width: float, height: float, oval: float = 0.0) -> Shape:
    """A pillar, a partition or a bulkhead."""
    mass = Shape(None, depth, width, height, PAINT[0])
    mass.block("body", mass.xs, mass.ys, mass.zs, oval=oval)
    mass.hide_wall()
    return mass


def strew(dice: Dice, shape: Shape, most: int, y: Span | None = None) -> Shape:
    """Leave up to `most` small things on top of a shape."""
    low, high = y or shape.ys
    for _ in range(dice.count(0, most)):
        spot = dice(0.12, shape.depth - 0.12), dice(low + 0.12, high - 0.12)
        pose = Pose(*spot, shape.height, dice.around(math.pi))
        shape.add_turned(oddment(dice, dice(0.12, 0.38)), pose)
    return shape
