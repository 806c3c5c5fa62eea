"""Cabinets, shelves, bins, and the appliances that look like them."""

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Span, divide, span
from boxwright_core.synth.palette import CHARCOAL, FABRIC, PAINT, STEEL, WHITE, WOOD
from boxwright_core.synth.shape import Shape
from boxwright_core.synth.shapes.clutter import oddment
from boxwright_core.synth.vocabulary import Label


def cupboard(
    dice: Dice, label: Label | None, size: tuple[float, float, float], *,
    rows: int = 1, plinth: float = 0.0, lid: bool = True,
) -> Shape:  # fmt: skip
    """A carcass fronted by doors, or by `rows` of drawers."""
    shape = Shape(label, *size, dice.pick(*WOOD, *PAINT))
    front, handles = shape.depth - 0.02, dice.chance(0.6)
    shape.block("body", (0, front), shape.ys, (plinth, shape.height), lid=lid, front=False)
    shape.block("body", (0, front - 0.06), shape.ys, (0, plinth), lid=False)
    columns = max(1, round(shape.width / (dice(0.4, 0.6) if rows == 1 else 0.8)))
    for y in divide(shape.ys, columns, 0.008):
        for z in divide((plinth, shape.height), rows, 0.01):
            shape.block("panel", span(0.02, front + dice(0.002, 0.01)), y, z)
            if handles:
                grip = span(0.12, sum(y) / 2), span(0.025, z[0] + 0.6 * (z[1] - z[0]))
                shape.block("handle", span(0.03, shape.depth + 0.01), *grip, color=STEEL)
    shape.hide_wall()
    return shape


def wardrobe(dice: Dice) -> Shape:
    return cupboard(dice, "cabinet", (dice(0.35, 0.7), dice(0.5, 2.2), dice(1.5, 2.4)))


def sideboard(dice: Dice) -> Shape:
    size = dice(0.38, 0.6), dice(0.6, 2.0), dice(0.5, 1.1)
    if dice.chance(0.25):  # with open compartments, as under a television
        unit = cupboard(dice, "cabinet", (size[0] * 0.4, *size[1:]))
        unit.depth = size[0]
        for y in [unit.ys[0], *(high for _, high in divide(unit.ys, dice.count(1, 3)))]:
            unit.block("body", unit.xs, span(0.03, y), unit.zs)
        for _, high in divide(unit.zs, dice.count(1, 3)):
            unit.block("shelf", unit.xs, unit.ys, (high - 0.03, high))
        return unit
    return cupboard(dice, "cabinet", size, plinth=dice.pick(0.0, 0.08))


def file_cabinet(dice: Dice) -> Shape:
    rows = dice.count(2, 5)
    size = dice(0.45, 0.7), dice.pick(dice(0.38, 0.48), dice(0.75, 1.0)), rows * dice(0.3, 0.35)
    return cupboard(dice, "cabinet", size, rows=rows)


def dresser(dice: Dice) -> Shape:
    size = dice(0.42, 0.56), dice(0.75, 1.6), dice(0.72, 1.25)
    return cupboard(dice, "dresser", size, rows=dice.count(3, 5), plinth=0.06)


def night_stand(dice: Dice) -> Shape:
    size = dice(0.36, 0.5), dice(0.4, 0.62), dice(0.48, 0.72)
    stand = cupboard(dice, "night_stand", size, rows=dice.count(2, 3), plinth=dice(0, 0.15))
    stand.kind = "night_stand"
    return stand


def bookshelf(dice: Dice) -> Shape:
    height = dice.pick(dice(0.8, 1.3), dice(1.6, 2.2), dice(1.6, 2.2))
    width = dice.pick(dice(0.6, 1.1), dice(0.8, 2.8))
    case = Shape("bookshelf", dice(0.27, 0.42), width, height, dice.pick(*WOOD))
    bays, fullness = divide(case.ys, max(1, round(width / 0.85))), dice(0.45, 1.1)
    for y in [case.ys[0], *(high for _, high in bays)]:
        case.block("body", case.xs, span(0.025, y), case.zs)
    case.block("back", (0, 0.015), case.ys, case.zs)
    case.block("top", case.xs, case.ys, (height - 0.03, height))
    for z in divide((0.05, height), round(height / dice(0.3, 0.4))):
        case.block("shelf", (case.depth / 2, case.depth), case.ys, span(0.03, z[0]))
        _books(dice, case, z, fullness)
    case.hide_wall()
    return case


def wall_shelves(dice: Dice) -> Shape:
    levels = dice.count(1, 3)
    rack = Shape(None, dice(0.22, 0.35), dice(0.6, 1.8), 0.36 * levels, dice.pick(*WOOD))
    for z in divide(rack.zs, levels):
        rack.block("shelf", rack.xs, rack.ys, span(0.03, z[0]))
        _books(dice, rack, z, 0.45)
    return rack


def open_rack(dice: Dice) -> Shape:
    """Shelving that holds boxes and not books, and so has no class."""
    rack = Shape(None, dice(0.3, 0.55), dice(0.6, 1.5), dice(0.8, 2.0), STEEL)
    rack.legs(rack.height, 0.04, 0.0)
    for low, high in divide((0.1, rack.height), round(rack.height / dice(0.35, 0.55))):
        rack.block("shelf", rack.xs, rack.ys, span(0.03, high))
        for y in divide(rack.ys, round(rack.width / 0.35)):
            if dice.chance(0.6):
                rack.add(oddment(dice, min(high - low, rack.depth)), 0.02, sum(y) / 2, low)
    return rack


def refrigerator(dice: Dice) -> Shape:
    color = dice.pick(WHITE, STEEL)
    if dice.chance(0.16):
        fridge = Shape("refrigerator", dice(0.46, 0.6), dice(0.45, 0.58), dice(0.78, 0.95), color)
    else:
        fridge = Shape("refrigerator", dice(0.66, 0.86), dice(0.6, 0.95), dice(1.5, 1.88), color)
    fridge.glare = dice(0, 0.7) ** 2
    hinge, height = fridge.depth - 0.08, fridge.height
    fridge.block("body", (0.04, hinge), fridge.ys, (0.02, height), edge=0.02, front=False)
    split = height * dice.pick(dice(0.62, 0.72), dice(0.62, 0.72), dice(0.33, 0.4))
    doors = [(fridge.ys, (0.07, split)), (fridge.ys, (split + 0.01, height))]
    grip = dice.pick(-1, 1) * (fridge.width / 2 - 0.06)
    if height < 1:
        doors = [(fridge.ys, (0.04, height))]
    elif fridge.width > 0.8 and dice.chance(0.5):
        doors, grip = [(y, (0.07, height)) for y in divide(fridge.ys, 2, 0.01)], 0.0
    edge, bow = dice(0.015, 0.04), dice(0, 0.2)
    for y, z in doors:
        fridge.block("panel", (hinge - 0.03, fridge.depth), y, z, edge=edge, oval=bow)
    if height > 1 and dice.chance(0.75):
        handle = span(0.05, fridge.depth + 0.02), span(0.05, grip), span(dice(0.5, 0.8), 1.1)
        fridge.block("handle", *handle)
    fridge.hide_wall()
    return fridge


def appliance(dice: Dice) -> Shape:
    """A stove or a washing machine."""
    machine = Shape(None, dice(0.6, 0.7), dice(0.6, 0.78), dice(0.88, 0.94), WHITE, "appliance")
    machine.block("body", machine.xs, machine.ys, machine.zs, edge=0.025)
    machine.block("back", (0, 0.1), machine.ys, (machine.height, machine.height + dice(0.05, 0.25)))
    machine.block("handle", span(0.05, machine.depth + 0.02), span(0.5), span(0.03, 0.75))
    for x in (0.24, 0.48):
        for y in (-0.16, 0.16):
            ring = span(0.19, x), span(0.19, y), span(0.03, machine.height)
            machine.block("top", *ring, oval=1, color=CHARCOAL)
    machine.hide_wall()
    return machine


def copier(dice: Dice) -> Shape:
    machine = Shape(None, dice(0.55, 0.72), dice(0.55, 1.0), dice(0.95, 1.25), PAINT[1])
    waist = machine.height - 0.3
    machine.block("body", machine.xs, machine.ys, (0.03, waist), edge=0.03)
    machine.block("body", (0, 0.3), machine.ys, (waist, waist + 0.15))
    scanner = machine.xs, span(machine.width * 0.8), (waist + 0.13, machine.height)
    machine.block("top", *scanner, edge=0.05, lumps=0.015)
    machine.block("shelf", (0.1, 0.45), span(machine.width + 0.3), span(0.04, waist - 0.1))
    return machine


def garbage_bin(dice: Dice) -> Shape:
    height = dice.weighted({dice(0.28, 0.5): 3, dice(0.5, 1.0): 2})
    width, oval = 0.17 + height * dice(0.28, 0.55), dice.pick(dice(0.1, 0.4), dice(0.1, 0.4), 1.0)
    depth = width if oval == 1 else width * dice(0.62, 1)
    bin_ = Shape("garbagebin", depth, width, height, dice.pick(CHARCOAL, STEEL, FABRIC[0]), "bin")
    taper = dice(0.03, 0.28)
    if dice.chance(0.6 if height > 0.5 else 0.15):
        bin_.block("body", bin_.xs, bin_.ys, bin_.zs, oval=oval, taper=taper, edge=dice(0.02, 0.1))
        return bin_
    bin_.vessel(bin_.xs, bin_.ys, bin_.zs, oval=oval, taper=taper, part="body")
    liner = bin_.xs, bin_.ys, (height - 0.07, height)
    bin_.block("body", *liner, oval=oval, lumps=0.008, lid=False)
    if dice.chance(0.5):
        rubbish = (
            span(depth * 0.75, depth / 2),
            span(width * 0.75),
            span(0.1, height * dice(0.5, 0.9)),
        )
        bin_.block("contents", *rubbish, oval=oval, lumps=0.025, color=WHITE)
    return bin_


def radiator(dice: Dice) -> Shape:
    """ScanNet counts it as other furniture, with the bins."""
    heater = Shape("garbagebin", dice(0.12, 0.32), dice(0.6, 2.4), dice(0.45, 0.85))
    ribs = dice.pick(1, round(heater.width / 0.09))
    for y in divide(heater.ys, ribs, 0.015):
        heater.block("body", (0.03, heater.depth), y, (0.08, heater.height), edge=0.03)
    heater.hide_wall()
    return heater


def _books(dice: Dice, case: Shape, z: Span, fullness: float) -> None:
    for y in divide(case.ys, round(case.width / 0.2)):
        if dice.chance(fullness):
            x = case.depth * 0.3, case.depth - dice(0.01, 0.1)
            top = z[0] + (z[1] - z[0]) * dice(0.45, 0.88)
            case.block("contents", x, y, (z[0], top), lumps=0.004, color=dice.pick(*FABRIC))
