"""Toilets, baths, sinks and the worktops that sinks are set in."""

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import span
from boxwright_core.synth.palette import FLOORING, PAINT, STEEL, WHITE
from boxwright_core.synth.shape import Shape


def toilet(dice: Dice) -> Shape:
    shape = Shape("toilet", dice(0.62, 0.78), dice(0.4, 0.52), dice(0.68, 0.84), kind="toilet")
    rim, bowl = dice(0.39, 0.46), ((0.18, shape.depth), span(dice(0.36, 0.41)))
    shape.vessel(*bowl, (rim - 0.22, rim), oval=0.9, taper=0.4)
    shape.block("body", (0.08, shape.depth - 0.14), span(0.23), (0, rim - 0.18), oval=0.6)
    shape.block("body", (0.02, 0.28), span(0.28), (rim - 0.15, rim), edge=0.04)
    if dice.chance(0.75):
        shape.block("back", (0.01, 0.22), shape.ys, (rim, shape.height), edge=0.04, taper=0.1)
    else:
        shape.block("tap", (0.04, 0.1), span(0.06), (rim, shape.height), oval=1, color=STEEL)
    if dice.chance(0.5):
        shape.block("seat", *bowl, (rim, rim + 0.04), oval=0.9, edge=0.02)
    else:
        shape.block("seat", *bowl, (rim, rim + 0.06), oval=0.9, taper=-0.05, edge=0.06, lid=False)
        if dice.chance(0.5):
            shape.block("seat", (0.22, 0.26), bowl[1], (rim, rim + 0.42), edge=0.1, lean=-0.08)
    return shape


def bathtub(dice: Dice, length: float) -> Shape:
    tub = Shape("bathtub", dice(0.7, 0.85), length, dice(0.36, 0.58))
    rim = dice(0.06, 0.11)
    hollow = (rim, tub.depth - rim), span(length - 2 * rim)
    tub.block("body", tub.xs, tub.ys, tub.zs, lid=False)
    tub.surround("top", *hollow, (tub.height - 0.04, tub.height))
    tub.block(
        "basin",
        *hollow,
        (0.06, tub.height),
        edge=0.06,
        oval=0.2,
        taper=0.18,
        lid=False,
        inside=True,
    )
    tub.hide_wall()
    return tub


def basin(dice: Dice, depth: float, width: float, drop: float) -> Shape:
    """A bowl and its tap, with the rim `drop` above its base."""
    sink = Shape("sink", depth, width, drop, dice.pick(WHITE, STEEL))
    oval, taper = dice(0.1, 0.3 if width > 0.55 else 1.0), dice(0.1, 0.4)
    for y in [(-width / 2, 0.0), (0.0, width / 2)] if width > 0.7 else [sink.ys]:
        sink.vessel((0.04, depth), y, sink.zs, oval=oval, taper=taper)
    spout = drop + dice.pick(dice(0.05, 0.12), dice(0.06, 0.24))
    sink.block("tap", (0, 0.045), span(0.05), (drop, spout), color=STEEL)
    sink.block("tap", (0, 0.17), span(0.035), span(0.035, spout), color=STEEL)
    sink.block("tap", (0, 0.05), span(0.22), (drop, drop + 0.05), color=STEEL)
    return sink


def wall_sink(dice: Dice) -> Shape:
    """On a pedestal or on brackets. Its blocks are raised, so that it stands on the floor."""
    drop, rim = dice(0.14, 0.22), dice(0.8, 0.9)
    sink = basin(dice, dice(0.42, 0.54), dice(0.46, 0.68), drop)
    sink.block("top", (0, 0.12), sink.ys, (drop - 0.08, drop + 0.01), edge=0.03)
    if dice.chance(0.5):
        sink.block("body", (0.08, 0.28), span(0.2), (drop - rim, 0.02), oval=0.8)
    stand = Shape(None, sink.depth, sink.width, rim + 0.1)
    stand.add(sink, z=rim - drop)
    return stand


def worktop(dice: Dice, depth: float, width: float, sink_at: float | None) -> Shape:
    """A slab whose top is at z = 0, perhaps with a sink let into it."""
    top = Shape("counter", depth, width, 0.0, dice.pick(*FLOORING, *PAINT))
    slab = -dice.pick(dice(0.03, 0.05), dice(0.05, 0.16)), 0.0
    if dice.chance(0.85):
        top.block("back", (0, 0.03), top.ys, (0, dice(0.08, 0.2)))
    if sink_at is None:
        top.block("top", top.xs, top.ys, slab)
        return top
    sink_width = min(dice.pick(dice(0.4, 0.6), dice(0.45, 0.85)), width - 2 * abs(sink_at) - 0.1)
    sink = basin(dice, depth - dice(0.12, 0.2), sink_width, dice(0.13, 0.2))
    top.surround("top", (0.12, 0.05 + sink.depth), span(sink_width - 0.04, sink_at), slab)
    top.add(sink, 0.07, sink_at, 0.01 - sink.height)
    return top
