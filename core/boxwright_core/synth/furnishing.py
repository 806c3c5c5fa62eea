"""The steps that furnish a room. A `mean` is how many times a step is tried, on average."""

import math
from collections.abc import Callable

from boxwright_core.synth import arrangements as sets
from boxwright_core.synth.arrangements import Maker
from boxwright_core.synth.geometry import Pose, Span
from boxwright_core.synth.room import Room
from boxwright_core.synth.shape import Shape
from boxwright_core.synth.shapes import clutter, openings, storage

Step = Callable[[Room], object]
_TYPICAL_AREA = 17.0
_REDRAWS = 3  # where one thing does not fit, the next may be smaller


def _times(room: Room, mean: float) -> range:
    """A count that averages `mean`. Things that come in numbers multiply in larger rooms."""
    if mean > 1:
        mean *= room.dice(0.6, 1.4) * math.sqrt(room.area / _TYPICAL_AREA)
    return range(int(mean + room.dice(0, 1)))


def by_wall(make: Maker, mean: float, *, littered: bool = False) -> Step:
    def step(room: Room) -> None:
        dice = room.dice
        for _ in _times(room, mean):
            for _attempt in range(_REDRAWS):
                shape = clutter.strew(dice, make(dice), 4) if littered else make(dice)
                if room.on_wall(shape, gap=dice(0.01, 0.08), clearance=min(shape.width / 4, 0.3)):
                    break

    return step


def standing(make: Maker, mean: float, *, square: bool = True) -> Step:
    def step(room: Room) -> None:
        for _ in _times(room, mean):
            aligned = square and room.dice.chance(0.85)
            for _attempt in range(_REDRAWS):
                if room.on_floor(make(room.dice), square=aligned):
                    break

    return step


def hung(make: Maker, mean: float, middle: Span = (1.3, 1.7)) -> Step:
    def step(room: Room) -> None:
        for _ in _times(room, mean):
            shape = make(room.dice)
            room.on_wall(shape, z=room.dice(*middle) - shape.height / 2)

    return step


def doors(mean: float) -> Step:
    def step(room: Room) -> None:
        for _ in _times(room, 0 if room.is_annex else mean):  # an annex has its doorway
            room.on_wall(openings.door(room.dice), clearance=0.7 if room.area > 10 else 0.45)

    return step


def windows(mean: float, curtained: float) -> Step:
    def step(room: Room) -> None:
        dice = room.dice
        sill = dice.pick(dice(0.7, 1.1), dice(0.7, 1.1), dice(0.25, 1.4))
        height = min(dice(2.0, 2.5), room.height - 0.2) - sill
        width, dressed = dice.pick(dice(0.6, 1.4), dice(1.0, 3.2)), dice.chance(curtained)
        for _ in _times(room, mean):
            if dressed:
                window = sets.curtained_window(dice, sill, height)
            else:
                window = openings.window(dice, width, height)
            # Low furniture may stand under a window and overlap it a little.
            raised = Shape(None, window.depth, window.width, window.height - 0.45)
            raised.add(window, z=-0.45)
            pose = room.on_wall(raised, z=sill + 0.45)
            if pose and sill > 0.8 and not dressed and dice.chance(0.25):
                room.put(storage.radiator(dice), pose._replace(z=0))

    return step


def kitchen_units(room: Room) -> None:
    dice = room.dice
    runs = [(True, dice.chance(0.5)), (False, dice.chance(0.35))]
    for sink, fridge in runs[: dice.pick(1, 2, 2)]:
        longest = min(max(wall.length for wall in room.walls), 4.6)
        for share in (dice(0.65, 0.97), 0.55, 0.4):
            run = sets.kitchen_run(dice, longest * share, sink=sink, fridge=fridge)
            if room.on_wall(run):
                break


def conference_table(room: Room) -> None:
    for share in (room.dice(0.45, 0.65), 0.4, 0.3):
        if room.on_floor(sets.conference_set(room.dice, max(room.size) * share), margin=0.5):
            return


def rows(make: Maker, aisle: Span) -> Step:
    """Fill the floor with copies of one thing, all facing the same way."""

    def step(room: Room) -> None:
        dice = room.dice
        shape = make(dice)
        pitch_x, pitch_y = shape.depth + dice(*aisle), shape.width + dice.pick(0.08, dice(0.3, 0.8))
        for row in range(min(int((room.size[0] - 1) / pitch_x), 4)):
            for column in range(min(int((room.size[1] - 0.6) / pitch_y), 3)):
                x, y = room.xs[0] + 0.9 + row * pitch_x, room.ys[0] + 0.4 + (column + 0.5) * pitch_y
                room.put(shape, Pose(x, y, 0, dice.around(0.04)))

    return step


def structure(room: Room) -> None:
    dice = room.dice
    if room.area < 10:
        return
    for _ in range(dice.pick(0, 0, 1, 2)):
        room.on_wall(clutter.masonry(dice(0.1, 0.5), dice(0.25, 0.9), room.height))
    if dice.chance(0.25):
        bulkhead = clutter.masonry(dice(0.2, 0.7), min(room.size) * dice(0.6, 1), dice(0.2, 0.35))
        room.on_wall(bulkhead, z=room.height - bulkhead.height)
    if dice.chance(0.15):
        room.on_wall(clutter.masonry(dice(0.7, 1.8), 0.12, dice.pick(1.1, room.height)))
    if room.area > 28 and dice.chance(0.25):
        size = dice(0.3, 0.6)
        room.on_floor(clutter.masonry(size, size, room.height, dice.pick(0, 1)))


def mess(room: Room) -> None:
    """Some rooms are lived in hard."""
    if room.dice.chance(0.35):
        for step in (
            by_wall(clutter.floor_oddment, 6, littered=True),
            standing(clutter.floor_oddment, 3, square=False),
            by_wall(clutter.jumble, 1.2),
            hung(clutter.hanging_cloth, 2),
            hung(clutter.wall_fitting, 3, (0.3, 2.0)),
        ):
            step(room)
