"""Doors, windows, curtains, and flat things that hang on walls."""

import math

import numpy as np

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, Span, divide, span
from boxwright_core.synth.palette import CHARCOAL, FABRIC, FLOORING, PAINT, SKY, STEEL, WHITE, WOOD
from boxwright_core.synth.shape import MAX_DENSITY, Placed, Shape, Sheet
from boxwright_core.synth.vocabulary import PARTS, Label

WALL_THICKNESS = 0.13


def door(dice: Dice) -> Shape:
    state = dice.weighted({"shut": 5, "double": 0.7, "open": 3.3, "bare": 0.8})
    if state in ("open", "bare"):
        opening = doorway(dice, with_leaf=state == "open")
        _glimpse(dice, opening)
        return opening
    leaves = 2 if state == "double" else 1
    frame, inner = _door_frame(dice, leaves * dice(0.68, 0.98))
    face = -dice.pick(dice(0, 0.03), dice(0.03, WALL_THICKNESS), dice(-0.02, 0.05))
    for y in divide(inner, leaves, 0.01):
        _leaf(dice, frame, face, y, frame.height - 0.05)
    return frame


def doorway(dice: Dice, *, with_leaf: bool) -> Shape:
    """An open door. As in ScanNet, the frame is one door and the leaf another."""
    frame, inner = _door_frame(dice, dice(0.7, 0.98))
    if with_leaf:
        side, width = dice.pick(-1, 1), inner[1] - inner[0]
        leaf = Shape("door", 0.04, width, frame.height - 0.05, frame.color)
        _leaf(dice, leaf, 0.02, leaf.ys, leaf.height)
        angle = dice.pick(dice(0.3, 1.4), dice(1.4, 1.7), dice(1.4, 1.7))
        hinge = Pose(0.02, side * width / 2, 0, side * angle)
        if dice.chance(0.2):
            hinge = hinge._replace(x=-WALL_THICKNESS, yaw=-hinge.yaw)
        frame.children.append(Placed(leaf, hinge.then(Pose(y=-side * width / 2))))
        if dice.chance(0.4):  # many frames were labelled as wall
            frame.label = None
    return frame


def closet(dice: Dice) -> Shape:
    """A recess full of clothes, behind sliding doors that are partly open or are missing."""
    recess = Shape(None, 0.05, dice(0.9, 2.2), dice(2.0, 2.2), PAINT[0])
    deep = -dice(0.5, 0.7)
    recess.block("body", (deep, 0), recess.ys, recess.zs, inside=True, front=False)
    for y in divide(recess.ys, round(recess.width / 0.15)):
        if dice.chance(0.6):
            hung = (deep + 0.05, -dice(0.08, 0.2)), y, (dice(0.5, 1.1), 1.65)
            recess.block("cloth", *hung, edge=0.06, lumps=0.02, color=dice.pick(*FABRIC))
    recess.block("shelf", (deep, -0.2), recess.ys, span(0.03, 1.75))
    for side in [-1, 1][: dice.count(0, 2)]:
        leaf = Shape("door", 0.04, recess.width * dice(0.35, 0.5), recess.height)
        _leaf(dice, leaf, 0.02, leaf.ys, leaf.height)
        recess.add(leaf, -0.04 + 0.02 * side, side * (recess.width - leaf.width) / 2)
    recess.hide_wall()
    return recess


def window(dice: Dice, width: float, height: float) -> Shape:
    shape = Shape("window", 0.06, width, height, glare=dice(0.1, 1))
    recess, bar = dice.pick(dice(0.04, 0.15), dice(0.1, 0.25), dice(0.1, 0.45)), dice(0.04, 0.09)
    _lining(shape, (-recess, dice(0.002, 0.025)), bar)
    shape.block("frame", (-recess, dice(0.01, 0.09)), shape.ys, (0, 0.04))
    sash = -recess - 0.02, -recess + 0.03
    panes = divide(span(width - 2 * bar), max(1, round(width / dice(0.55, 1.3))))
    for y in [panes[0][0], *(high for _, high in panes)]:
        shape.block("frame", sash, span(bar * 1.2, y), shape.zs)
    for z in (0.06, height - bar, *([height * dice(0.3, 0.7)] if dice.chance(0.5) else [])):
        shape.block("frame", sash, shape.ys, span(bar, z))
    if dice.chance(0.45):
        blind = span(0.02, dice(-recess + 0.03, 0.02)), span(width - 2 * bar)
        drop = dice.pick(0.04, height * dice(0, 0.7)), height - bar
        shape.block("cloth", *blind, drop, lumps=dice(0.002, 0.012), color=PAINT[0])
    else:
        for _ in range(dice.count(0, 5)):  # dirt and reflections give scraps of false surface
            across = span(dice(0.1, 0.5) * min(width, 1.5), dice.around(width * 0.25))
            up = span(dice(0.1, 0.4) * height, height * dice(0.2, 0.7))
            scrap = span(0.02, -recess - dice(0, 0.15)), across, up
            shape.block("panel", *scrap, lumps=0.03, lean=dice.around(0.3), color=SKY)
    shape.hide_wall()
    return shape


def curtain(dice: Dice, width: float, height: float, label: Label = "curtain") -> Shape:
    """Cloth in uneven folds that deepen towards the hem."""
    shape = Shape(label, 0.2, width, height, dice.pick(*FABRIC))
    area = 1.2 * width * height
    y, z = dice.uniform(2, round(area * MAX_DENSITY))
    y, z = (y - 0.5) * width, z * height
    strands = np.stack([y, 0.12 * z])  # folds change quickly across the cloth and slowly down it
    rate = math.tau / dice(0.14, 0.45)
    phase = rate * y + 1.3 * dice.field(strands, 0.8)
    depth = dice(0.02, 0.085) * (1 - dice(0, 0.5) * z / height)
    x = 0.13 + depth * np.sin(phase) + dice(0.008, 0.035) * dice.field(strands, 0.9)
    x += dice(-0.04, 0.1) * (1 - z / height)  # pushed out by a sill or a radiator
    x -= dice(0, 0.12) * np.exp((np.abs(y) - width / 2) / 0.05)  # the ends turn to the wall
    slope = 0.5 * depth * rate * np.cos(phase)
    normals = np.stack([np.ones_like(x), -slope, np.zeros_like(x)]) / np.sqrt(1 + slope**2)
    shape.sheets.append(Sheet(np.stack([x, y, z]), normals, area, PARTS.index("cloth")))
    if label == "curtain" and width > 1.2 and dice.chance(0.3):
        pelmet = (0.05, dice(0.2, 0.3)), shape.ys, (height - dice(0.12, 0.35), height)
        shape.block("cloth", *pelmet, lumps=0.01)
    shape.hide_wall()
    return shape


def picture(dice: Dice) -> Shape:
    width = dice.pick(dice(0.25, 0.7), dice(0.5, 1.3))
    height = min(width * dice(0.6, 1.4), 1.0)
    shape = Shape("picture", dice(0.02, 0.055), width, height, dice.pick(*WOOD, CHARCOAL))
    shape.glare = dice(0, 0.6) ** 2
    _lining(shape, shape.xs, 0.03)
    shape.block("frame", shape.xs, shape.ys, (0, 0.03))
    canvas = (0, shape.depth - 0.005), span(width - 0.06), (0.03, height - 0.03)
    shape.block("panel", *canvas, lean=dice(0, 0.03), color=dice.pick(*FABRIC))
    shape.hide_wall()
    return shape


def whiteboard(dice: Dice) -> Shape:
    board = Shape(None, dice(0.02, 0.04), dice(1.2, 3.2), dice(0.9, 1.3))
    board.block("panel", board.xs, board.ys, board.zs)
    board.block("shelf", (0, dice(0.05, 0.1)), board.ys, (0, 0.03), color=STEEL)
    board.hide_wall()
    return board


def wall_screen(dice: Dice) -> Shape:
    width = dice(0.8, 1.6)
    screen = Shape(None, dice(0.1, 0.2), width, width * 0.58, CHARCOAL, glare=dice(0, 1))
    screen.block("panel", (screen.depth - 0.05, screen.depth), screen.ys, screen.zs)
    screen.hide_wall()
    return screen


def mirror(dice: Dice, width: float) -> Shape:
    """Mostly a hole in the wall, and so easily taken for a window."""
    glass = Shape(None, 0.02, width, dice(0.6, 1.0), STEEL, glare=dice(0, 1))
    _lining(glass, glass.xs, 0.025)
    if dice.chance(0.4):
        glass.block("panel", glass.xs, glass.ys, glass.zs, lumps=0.01, color=SKY)
    glass.hide_wall()
    return glass


def _lining(shape: Shape, x: Span, bar: float) -> None:
    """The two sides and the head of a frame."""
    for y in span(shape.width - bar):
        shape.block("frame", x, span(bar, y), shape.zs)
    shape.block("frame", x, shape.ys, (shape.height - bar, shape.height))


def _door_frame(dice: Dice, opening: float) -> tuple[Shape, Span]:
    bar = dice(0.04, 0.1)
    frame = Shape("door", 0.05, opening + 2 * bar, dice(1.98, 2.2), dice.pick(WHITE, *WOOD))
    _lining(frame, (-WALL_THICKNESS, dice(0.01, 0.035)), bar)
    frame.hide_wall()
    return frame, span(opening)


def _leaf(dice: Dice, shape: Shape, face: float, y: Span, top: float) -> None:
    shape.block("panel", (face - 0.04, face), y, (0.01, top), lumps=dice(0, 0.003))
    grip = span(0.12, dice.pick(y[0] + 0.1, y[1] - 0.1)), span(0.05, dice(0.92, 1.05))
    shape.block("handle", (face - 0.09, face + 0.05), *grip, edge=0.025, color=STEEL)
    if dice.chance(0.25):  # raised panels
        for column in divide(span(y[1] - y[0] - 0.1, sum(y) / 2), 2, 0.1):
            for row in divide((0.1, top - 0.05), dice.count(2, 3), 0.14):
                shape.block("panel", (face - 0.01, face + 0.012), column, row)
    if dice.chance(0.12):  # a coat or a towel
        hung = (face, face + dice(0.06, 0.16)), span(0.4, sum(y) / 2), (dice(0.8, 1.2), 1.75)
        shape.block("cloth", *hung, edge=0.08, lumps=0.02, color=dice.pick(*FABRIC))


def _glimpse(dice: Dice, opening: Shape) -> None:
    """The scraps of floor and wall that a scan catches through an open door."""
    reach = dice(0.4, 1.8)
    beyond = Shape(None, reach, dice(1.0, 2.2), dice(0.8, 2.2), dice.pick(*FLOORING))
    beyond.block("body", beyond.xs, beyond.ys, (-0.01, 0), oval=dice(0, 0.5))
    if reach > 1.0:
        beyond.block("body", (-0.01, 0), beyond.ys, beyond.zs, color=PAINT[0])
    opening.add(beyond, x=-reach)
