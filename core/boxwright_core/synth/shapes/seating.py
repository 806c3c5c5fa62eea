"""Chairs, sofas and beds."""

import math

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import divide, span
from boxwright_core.synth.palette import CHARCOAL, FABRIC, STEEL, WHITE, WOOD
from boxwright_core.synth.shape import Shape


def side_chair(dice: Dice) -> Shape:
    color = dice.pick(*WOOD, *FABRIC)
    chair = Shape("chair", dice(0.46, 0.6), dice(0.42, 0.58), dice(0.74, 1.02), color, "chair")
    seat, pad, lean = dice(0.42, 0.49), dice(0.03, 0.09), -dice(0.03, 0.25)
    chair.block(
        "seat", (0.05, chair.depth), chair.ys, (seat - pad, seat), edge=0.03, oval=dice(0, 0.5)
    )
    chair.legs(seat - pad, dice(0.02, 0.045), 0.03, dice.pick(color, STEEL))
    bottom = seat + dice.pick(0.0, dice(0.05, 0.22))
    _backrest(dice, chair, chair.width, bottom, lean)
    for y in span(chair.width - 0.05):
        chair.block("back", (0.06, 0.095), span(0.035, y), (seat, bottom + 0.03))
    if dice.chance(0.35):
        _armrests(dice, chair, seat, dice.pick(0.1, chair.depth - 0.1))
    return chair


def chair_stack(dice: Dice) -> Shape:
    stack = side_chair(dice)
    single, extra = list(stack.blocks), dice.count(1, 5)
    for rise in (0.08 * (level + 1) for level in range(extra)):
        stack.blocks += [block._replace(z0=block.z0 + rise, z1=block.z1 + rise) for block in single]
    stack.height += 0.08 * extra
    stack.kind = None
    return stack


def swivel_chair(dice: Dice) -> Shape:
    color = dice.pick(CHARCOAL, *FABRIC)
    chair = Shape("chair", dice(0.56, 0.7), dice(0.56, 0.7), dice(0.82, 1.2), color, "chair")
    seat, width, hub = dice(0.44, 0.55), chair.width - dice(0.08, 0.14), chair.depth / 2
    cushion = (0.1, chair.depth - 0.02), span(width), (seat - dice(0.06, 0.12), seat)
    chair.block("seat", *cushion, edge=0.05, oval=dice(0.1, 0.7))
    _backrest(dice, chair, width * dice(0.85, 1.05), seat + dice(0, 0.15), -dice(0.03, 0.25))
    chair.block("back", (0.04, 0.09), span(0.08), (seat - 0.08, seat + 0.2), color=CHARCOAL)
    chair.block("leg", span(0.07, hub), span(0.07), (0.08, seat - 0.08), oval=1, color=CHARCOAL)
    turn = dice(0, math.tau)
    for yaw in (turn + spoke * math.tau / 5 for spoke in range(5)):
        spoke = span(0.3, hub + 0.16 * math.cos(yaw)), span(0.05, 0.16 * math.sin(yaw))
        chair.block("leg", *spoke, (0.03, 0.1), yaw=yaw, color=CHARCOAL)
    if dice.chance(0.7):
        _armrests(dice, chair, seat, hub)
    if dice.chance(0.1):
        coat = (-0.1, 0.12), span(width + 0.05), (dice(0.3, 0.6), chair.height + 0.02)
        chair.block("cloth", *coat, edge=0.1, lumps=0.02, color=dice.pick(*FABRIC))
    return chair


def stool(dice: Dice) -> Shape:
    size = dice(0.32, 0.45)
    seat = Shape("chair" if dice.chance(0.3) else None, size, size, dice(0.45, 0.75))
    top = seat.height - 0.05, seat.height
    seat.block("seat", seat.xs, seat.ys, top, oval=dice.pick(0, 1), color=dice.pick(*WOOD))
    seat.legs(top[0], 0.035, 0.04, STEEL)
    return seat


def armchair(dice: Dice) -> Shape:
    chair = Shape("chair", dice(0.65, 0.92), dice(0.62, 0.95), dice(0.7, 1.02), kind="armchair")
    _upholster(dice, chair, cushions=1)
    return chair


def sofa(dice: Dice) -> Shape:
    width = dice.pick(dice(1.2, 1.7), dice(1.6, 2.5))
    couch = Shape("sofa", dice(0.75, 1.02), width, dice(0.7, 0.98), kind="sofa")
    seat = _upholster(dice, couch, cushions=dice.pick(1, max(2, round(width / 0.7))))
    for _ in range(dice.pick(0, 0, 1, 2, 3)):
        pillow = (0.3, 0.45), span(0.42, dice.around(width / 2 - 0.35)), (seat, seat + 0.38)
        couch.block(
            "pillow", *pillow, edge=0.08, lean=-0.4, yaw=dice.around(0.5), color=dice.pick(*FABRIC)
        )
    return couch


def corner_sofa(dice: Dice) -> Shape:
    couch = Shape("sofa", dice(0.82, 1.0), dice(2.1, 3.1), dice(0.72, 0.95))
    seat = _upholster(dice, couch, cushions=dice.count(3, 4))
    side, wing = dice.pick(-1, 1), (couch.depth - 0.05, dice(1.45, 2.4))
    couch.block(
        "seat", wing, span(0.85, side * (couch.width / 2 - 0.425)), (0.05, seat),
        edge=0.07, lumps=0.008,
    )  # fmt: skip
    if dice.chance(0.65):
        back = span(0.26, side * (couch.width / 2 - 0.13))
        couch.block("back", (0.1, wing[1]), back, (0.05, couch.height), edge=0.09, lumps=0.01)
    couch.depth = wing[1]
    return couch


def ottoman(dice: Dice) -> Shape:
    """ScanNet counts it as other furniture, with the bins."""
    color = dice.pick(*FABRIC)
    pouffe = Shape("garbagebin", dice(0.4, 0.6), dice(0.45, 0.8), dice(0.35, 0.48), color)
    pouffe.block("body", pouffe.xs, pouffe.ys, pouffe.zs, edge=0.06, oval=dice.pick(0, 0, 1))
    return pouffe


def bed(dice: Dice) -> Shape:
    width, top = dice.pick(dice(0.9, 1.1), dice(1.35, 2.0)), dice(0.42, 0.78)
    head = top + dice.pick(0.1, dice(0.2, 0.7), dice(0.2, 0.7))
    bed = Shape("bed", dice(1.95, 2.2), width, head, dice.pick(*WOOD), "bed")
    underside, cover = dice.pick(0.03, top - 0.35), dice.pick(*FABRIC)
    bed.block("frame", bed.xs, span(width - 0.06), (underside, top - 0.2))
    bed.legs(underside + 0.05, 0.06, 0.0)
    bed.block("back", (0, dice(0.04, 0.1)), bed.ys, (0.25, head), edge=0.03)
    if dice.chance(0.3):
        bed.block("frame", (bed.depth - 0.05, bed.depth), bed.ys, (0.2, top + dice(-0.05, 0.2)))
    fold = dice(0.4, 0.8)
    bed.block("mattress", (0.06, fold + 0.1), bed.ys, (top - 0.22, top), edge=0.06, color=WHITE)
    quilt = (fold, bed.depth), span(width + 0.05), (dice(0.05, top - 0.2), top + 0.03)
    bed.block("cloth", *quilt, edge=dice(0.06, 0.15), lumps=dice(0.004, 0.028), color=cover)
    for y in divide(bed.ys, 1 if width < 1.2 else 2, dice(0.08, 0.25)):
        pillow = (0.12, dice(0.35, 0.58)), y, (top, top + dice(0.12, 0.3))
        bed.block(
            "pillow", *pillow, edge=0.1, lean=-0.3, yaw=dice.around(0.2), lumps=0.01, color=WHITE
        )
    for _ in range(dice.pick(0, 0, 1, 3)):
        heap = span(dice(0.3, 0.9), dice(0.8, 1.5)), span(dice(0.3, 0.6), dice.around(width / 5))
        bed.block(
            "cloth", *heap, (top - 0.05, top + dice(0.08, 0.2)),
            edge=0.15, oval=0.6, lumps=0.03, color=cover,
        )  # fmt: skip
    return bed


def bunk_bed(dice: Dice) -> Shape:
    """Two berths, or a student's loft bed with only the upper one."""
    bunk = Shape("bed", dice(0.95, 1.1), dice(2.0, 2.15), dice(1.2, 1.85), dice.pick(*WOOD))
    bunk.legs(bunk.height, 0.07, 0.0)
    upper = bunk.height - dice(0.15, 0.3)
    for top in [upper, 0.5] if upper > 1.25 else [upper]:
        berth = bunk.xs, span(bunk.width - 0.1), (top - 0.25, top)
        bunk.block("mattress", *berth, edge=0.08, lumps=0.02, color=dice.pick(*FABRIC))
    for y in span(bunk.width - 0.05):
        for rung in divide((0.3, bunk.height), 4, (bunk.height - 0.3) / 4 - 0.08):
            bunk.block("frame", bunk.xs, span(0.04, y), rung)
    return bunk


def _backrest(dice: Dice, chair: Shape, width: float, bottom: float, lean: float) -> None:
    """Three panels, the outer two turned in to wrap round the sitter."""
    thickness, curve, shoulder = dice(0.025, 0.08), dice(0.05, 0.5), dice(0, 0.05)
    for side in (-1, 0, 1):
        x = span(thickness, 0.08 + abs(side) * math.sin(curve) * width / 6)
        y = span(width / 3 + 0.03, side * (width / 3 - 0.015))
        z = bottom, chair.height - abs(side) * shoulder
        chair.block("back", x, y, z, edge=0.02, lean=lean, yaw=-side * curve)


def _armrests(dice: Dice, chair: Shape, seat: float, post: float) -> None:
    top, width = seat + dice(0.17, 0.24), dice(0.04, 0.08)
    for y in span(chair.width - width):
        rest = (0.1, chair.depth - 0.1), span(width, y), (top - 0.04, top)
        chair.block("arm", *rest, color=CHARCOAL)
        chair.block("arm", span(0.04, post), span(0.03, y), (seat - 0.05, top), color=CHARCOAL)


def _upholster(dice: Dice, shape: Shape, cushions: int) -> float:
    """Fill a shape with a padded seat, back and arms, and return the seat's height."""
    shape.color = dice.pick(*FABRIC)
    seat, feet, back = dice(0.39, 0.49), dice.pick(0.03, dice(0.05, 0.22)), dice(0.14, 0.32)
    arm = 0.0 if dice.chance(0.15) else dice(0.06, 0.14 if cushions == 1 else 0.27)
    edge, lumps, lean = dice(0.03, 0.11), dice(0.002, 0.012), -dice(0.05, 0.3)
    between = span(shape.width - 2 * arm)
    shape.legs(feet, 0.05, 0.03, CHARCOAL)
    shape.block("body", (0.03, shape.depth - 0.03), between, (feet, seat - 0.12))
    shape.block("back", (0, back * 0.6), shape.ys, (feet, shape.height - dice(0, 0.12)), edge=edge)
    for y in divide(between, cushions):
        shape.block("seat", (back, shape.depth), y, (seat - 0.16, seat), edge=edge, lumps=lumps)
        cushion = (back * 0.5, back + 0.08), y, (seat - 0.03, shape.height)
        shape.block("back", *cushion, edge=edge, lean=lean, lumps=lumps)
    if arm:
        z = dice.pick(feet, feet, seat), min(seat + dice(0.1, 0.3), shape.height)
        for side in span(shape.width - arm):
            shape.block("arm", (0.02, shape.depth), span(arm, side), z, edge=edge, lumps=lumps)
    return seat
