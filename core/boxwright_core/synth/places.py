"""Kinds of room, and what each is furnished with."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from boxwright_core.synth import arrangements as sets
from boxwright_core.synth.arrangements import Maker
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose, Span, span
from boxwright_core.synth.room import Room, draw_outline
from boxwright_core.synth.shape import Shape
from boxwright_core.synth.shapes import clutter, openings, plumbing, seating, storage, tables

Step = Callable[[Room], object]
_TYPICAL_AREA = 17.0
_REDRAWS = 3  # where one thing does not fit, the next may be smaller


def _times(room: Room, mean: float) -> range:
    """A count that averages `mean`. Things that come in numbers multiply in larger rooms."""
    if mean > 1:
        mean *= room.dice(0.6, 1.4) * math.sqrt(room.area / _TYPICAL_AREA)
    return range(int(mean + room.dice(0, 1)))


def _by_wall(make: Maker, mean: float, *, littered: bool = False) -> Step:
    def step(room: Room) -> None:
        dice = room.dice
        for _ in _times(room, mean):
            for _attempt in range(_REDRAWS):
                shape = clutter.strew(dice, make(dice), 4) if littered else make(dice)
                if room.on_wall(shape, gap=dice(0.01, 0.08), clearance=min(shape.width / 4, 0.3)):
                    break

    return step


def _standing(make: Maker, mean: float, *, square: bool = True) -> Step:
    def step(room: Room) -> None:
        for _ in _times(room, mean):
            aligned = square and room.dice.chance(0.85)
            for _attempt in range(_REDRAWS):
                if room.on_floor(make(room.dice), square=aligned):
                    break

    return step


def _hung(make: Maker, mean: float, middle: Span = (1.3, 1.7)) -> Step:
    def step(room: Room) -> None:
        for _ in _times(room, mean):
            shape = make(room.dice)
            room.on_wall(shape, z=room.dice(*middle) - shape.height / 2)

    return step


def _doors(mean: float) -> Step:
    def step(room: Room) -> None:
        for _ in _times(room, 0 if room.is_annex else mean):  # an annex has its doorway
            room.on_wall(openings.door(room.dice), clearance=0.7 if room.area > 10 else 0.45)

    return step


def _windows(mean: float, curtained: float) -> Step:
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


def _kitchen_units(room: Room) -> None:
    dice = room.dice
    for sink, fridge in [(True, dice.chance(0.5)), (False, dice.chance(0.35))][
        : dice.pick(1, 2, 2)
    ]:
        longest = min(max(wall.length for wall in room.walls), 4.6)
        for share in (dice(0.65, 0.97), 0.55, 0.4):
            run = sets.kitchen_run(dice, longest * share, sink=sink, fridge=fridge)
            if room.on_wall(run):
                break


def _conference_table(room: Room) -> None:
    for share in (room.dice(0.45, 0.65), 0.4, 0.3):
        if room.on_floor(sets.conference_set(room.dice, max(room.size) * share), margin=0.5):
            return


def _rows(make: Maker, aisle: Span) -> Step:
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


def _structure(room: Room) -> None:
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


def _mess(room: Room) -> None:
    """Some rooms are lived in hard."""
    if room.dice.chance(0.35):
        for step in (
            _by_wall(clutter.floor_oddment, 6, littered=True),
            _standing(clutter.floor_oddment, 3, square=False),
            _by_wall(clutter.jumble, 1.2),
            _hung(clutter.hanging_cloth, 2),
            _hung(clutter.wall_fitting, 3, (0.3, 2.0)),
        ):
            step(room)


def _island(dice: Dice) -> Shape:
    return sets.base_units(dice, dice(1.0, 2.2), sink=dice.chance(0.3), depth=dice(0.6, 0.9))


def _wall_cabinet(dice: Dice) -> Shape:
    return storage.cupboard(dice, "cabinet", (dice(0.15, 0.4), dice(0.5, 1.8), dice(0.4, 0.8)))


def _kitchenette(dice: Dice) -> Shape:
    return sets.kitchen_run(dice, dice(1.4, 3.0), sink=dice.chance(0.7), fridge=dice.chance(0.5))


@dataclass(frozen=True)
class Place:
    share: float  # of all scans
    length: Span
    width: Span
    steps: tuple[Step, ...]  # in order: what comes first is surest of its space
    annex: str | None = None  # the kind of room that may open off it


_ODDS_AND_ENDS = (
    _by_wall(sets.bin_row, 0.95),
    _standing(storage.garbage_bin, 0.15, square=False),
    _by_wall(clutter.floor_oddment, 4),
    _hung(clutter.ledge, 0.7, (0.2, 2.0)),
    _by_wall(clutter.jumble, 0.8),
    _by_wall(storage.open_rack, 0.2),
    _by_wall(storage.radiator, 0.12),
    _by_wall(openings.closet, 0.15),
    _standing(clutter.floor_oddment, 1.1, square=False),
    _hung(clutter.wall_fitting, 2, (0.4, 1.9)),
)
_AT_HOME = (
    _by_wall(storage.bookshelf, 0.35, littered=True),
    _by_wall(clutter.floor_lamp, 0.3),
    _by_wall(clutter.plant, 0.25),
    _hung(openings.picture, 1.6),
    _hung(storage.wall_shelves, 0.25),
    _hung(clutter.hanging_cloth, 0.7),
    *_ODDS_AND_ENDS,
)
_AT_WORK = (
    _hung(openings.whiteboard, 0.8, (1.4, 1.6)),
    _hung(openings.wall_screen, 0.25),
    _hung(openings.picture, 0.6),
    _by_wall(storage.sideboard, 0.35, littered=True),
    _by_wall(sets.chair_row, 0.25),
    _by_wall(seating.chair_stack, 0.1),
    _standing(seating.swivel_chair, 0.4, square=False),
    _standing(seating.side_chair, 0.4, square=False),
    *_ODDS_AND_ENDS,
)

_PLACES = {
    "bedroom": Place(15, (3.3, 6.0), (2.8, 4.6), (
        _by_wall(sets.bed_set, 1), _doors(1.6), _windows(1, 0.55), _by_wall(seating.bed, 0.15),
        _by_wall(seating.bunk_bed, 0.15),
        _by_wall(sets.workstation, 0.65), _by_wall(storage.dresser, 0.7, littered=True),
        _by_wall(storage.wardrobe, 0.5, littered=True), _by_wall(sets.television_set, 0.25),
        _by_wall(seating.armchair, 0.25), _by_wall(storage.refrigerator, 0.08), *_AT_HOME,
    ), annex="bathroom"),
    "living_room": Place(12, (4.0, 7.0), (3.2, 5.2), (
        _by_wall(sets.lounge_set, 0.85), _doors(1.3), _windows(1.4, 0.5),
        _standing(sets.lounge_set, 0.4), _by_wall(sets.television_set, 0.7),
        _by_wall(seating.sofa, 0.3), _standing(seating.armchair, 1.1, square=False),
        _standing(sets.dining_set, 0.4), _by_wall(tables.end_table, 0.6, littered=True),
        _standing(seating.ottoman, 0.25), _by_wall(storage.sideboard, 0.4, littered=True),
        *_AT_HOME,
    ), annex="kitchen"),
    "studio": Place(6, (5.0, 8.0), (4.0, 6.5), (
        _kitchen_units, _by_wall(sets.bed_set, 0.9), _doors(1.5), _windows(1.3, 0.7),
        _standing(sets.lounge_set, 0.9), _by_wall(sets.workstation, 0.7),
        _by_wall(storage.refrigerator, 0.4), _by_wall(storage.wardrobe, 0.6),
        _standing(sets.dining_set, 0.5), _by_wall(sets.television_set, 0.6),
        _standing(seating.stool, 1.1), *_AT_HOME,
    ), annex="bathroom"),
    "bathroom": Place(15, (2.2, 3.6), (1.7, 2.7), (
        _by_wall(sets.bath, 0.85), _doors(1), _by_wall(plumbing.toilet, 1),
        _by_wall(sets.washstand, 1),
        _windows(0.2, 0.1), _by_wall(storage.garbage_bin, 0.7),
        _hung(clutter.hanging_cloth, 3, (1.0, 1.4)), _hung(_wall_cabinet, 0.15, (1.6, 1.8)),
        _hung(clutter.wall_fitting, 3, (0.6, 1.4)), _hung(openings.picture, 0.2),
        _by_wall(clutter.floor_oddment, 0.6), _hung(clutter.ledge, 2, (0.8, 1.5)),
    )),
    "washroom": Place(2, (3.0, 5.0), (2.4, 3.6), (
        _by_wall(sets.toilet_stall, 2.2), _by_wall(sets.washstand, 2), _doors(1),
        _by_wall(sets.bin_row, 1), _hung(clutter.wall_fitting, 4, (0.8, 1.4)),
    )),
    "kitchen": Place(12, (3.0, 6.0), (2.4, 4.6), (
        _kitchen_units, _by_wall(storage.refrigerator, 0.2, littered=True), _doors(1.2),
        _by_wall(sets.boxed_in_refrigerator, 0.25),
        _windows(0.8, 0.2), _standing(sets.dining_set, 0.7), _standing(_island, 0.25),
        _by_wall(storage.wardrobe, 0.25), _by_wall(storage.appliance, 0.2),
        _standing(seating.stool, 0.4), _by_wall(sets.bin_row, 0.5), _hung(openings.picture, 0.5),
        *_ODDS_AND_ENDS,
    )),
    "office": Place(15, (3.2, 7.5), (2.7, 5.5), (
        _doors(1), _by_wall(sets.workstation, 2.2), _windows(1.1, 0.12),
        _standing(sets.desk_island, 0.4), _standing(sets.workstation, 0.4),
        _by_wall(storage.file_cabinet, 1.2, littered=True), _by_wall(storage.bookshelf, 0.7),
        _by_wall(storage.wardrobe, 0.25), _standing(sets.dining_set, 0.4),
        _by_wall(sets.school_table, 0.2), _by_wall(storage.refrigerator, 0.06),
        _by_wall(seating.sofa, 0.15), _hung(_wall_cabinet, 0.3, (1.6, 1.8)),
        _hung(storage.wall_shelves, 0.3), _by_wall(storage.copier, 0.15), *_AT_WORK,
    )),
    "meeting_room": Place(9, (4.2, 8.0), (3.4, 5.5), (
        _conference_table, _doors(1.2), _windows(1.3, 0.2), _by_wall(sets.chair_row, 0.5),
        _by_wall(sets.school_table, 0.3), *_AT_WORK,
    )),
    "classroom": Place(5, (5.0, 8.5), (4.2, 7.0), (
        _doors(1.1), _rows(sets.school_table, (0.2, 0.7)), _windows(1.4, 0.15),
        _by_wall(sets.workstation, 0.5), _hung(openings.whiteboard, 1, (1.4, 1.6)), *_AT_WORK,
    )),
    "lounge": Place(5, (4.5, 8.5), (3.5, 6.5), (
        _doors(1.1), _windows(1.5, 0.2), _by_wall(_kitchenette, 0.35),
        _standing(sets.dining_set, 1.3), _by_wall(sets.lounge_set, 0.8),
        _standing(sets.lounge_set, 0.5), _standing(seating.armchair, 1.6),
        _standing(tables.end_table, 1.1), _standing(tables.coffee_table, 0.6),
        _standing(sets.chair_row, 0.4), _by_wall(clutter.plant, 0.4), *_AT_WORK,
    )),
    "library": Place(2.5, (4.5, 7.5), (3.5, 6.0), (
        _doors(0.7), _windows(1, 0.05), _standing(sets.dining_set, 0.7),
        _by_wall(storage.bookshelf, 3), _standing(storage.bookshelf, 2), *_AT_WORK,
    )),
    "utility_room": Place(2.5, (2.6, 5.0), (2.2, 3.8), (
        _doors(1.5), _by_wall(storage.copier, 0.7), _by_wall(_kitchenette, 0.6),
        _by_wall(storage.appliance, 1.1), _by_wall(storage.wardrobe, 0.5),
        _hung(storage.wall_shelves, 0.7), _by_wall(sets.bin_row, 1), *_AT_WORK,
    )),
    "corridor": Place(2.5, (5.0, 10.0), (1.5, 2.8), (
        _doors(3.5), _windows(1.1, 0.1), _by_wall(sets.chair_row, 0.3),
        _by_wall(tables.end_table, 0.3), _hung(openings.picture, 1.5), *_ODDS_AND_ENDS,
    ), annex="office"),
}  # fmt: skip

PLACES = tuple(_PLACES)


def draw_place(dice: Dice) -> str:
    return dice.weighted({name: place.share for name, place in _PLACES.items()})


def build_rooms(dice: Dice, name: str) -> list[Room]:
    """A furnished room, and sometimes a second that opens off it."""
    place = _PLACES[name]
    room = Room(dice, draw_outline(dice, dice(*place.length), dice(*place.width)), dice(2.4, 3.0))
    plans = [(room, place)]
    if place.annex and dice.chance(0.2):
        annex = _open_annex(room, _PLACES[place.annex])
        plans += [(annex, _PLACES[place.annex])] if annex else []
    for each, plan in plans:
        for step in (_structure, *plan.steps, _mess):
            step(each)
    return [each for each, _ in plans]


def _open_annex(room: Room, place: Place) -> Room | None:
    dice = room.dice
    doorway = openings.doorway(dice, with_leaf=dice.chance(0.7))
    pose = room.on_wall(doorway, clearance=0.8)
    if pose is None:
        return None
    threshold = pose.then(Pose(-openings.WALL_THICKNESS, yaw=math.pi))
    depth, width = place.width[0] + dice(0, 0.6), place.length[0] + dice(0, 0.6)
    offset = dice.around((width - doorway.width) / 2)
    left, right = span(width, offset)
    outline = [
        threshold.locate(*at) for at in [(0, right), (0, left), (depth, left), (depth, right)]
    ]
    if any(room.contains(*corner) for corner in outline):
        return None
    annex = Room(dice, outline, room.height, annex=True)
    annex.walls[0].cuts += doorway.cuts_at(-offset, 0)
    annex.put(Shape(None, 0.7, doorway.width, doorway.height), threshold)  # keeps the way in clear
    return annex
