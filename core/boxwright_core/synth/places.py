"""Kinds of room, and what each is furnished with."""

import math
from dataclasses import dataclass

from boxwright_core.synth import arrangements as sets
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.furnishing import (
    Step,
    by_wall,
    conference_table,
    doors,
    hung,
    kitchen_units,
    mess,
    rows,
    standing,
    structure,
    windows,
)
from boxwright_core.synth.geometry import Pose, Span, span
from boxwright_core.synth.room import Room, draw_outline
from boxwright_core.synth.shape import Shape
from boxwright_core.synth.shapes import clutter, openings, plumbing, seating, storage, tables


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
    by_wall(sets.bin_row, 0.95),
    standing(storage.garbage_bin, 0.15, square=False),
    by_wall(clutter.floor_oddment, 4),
    hung(clutter.ledge, 0.7, (0.2, 2.0)),
    by_wall(clutter.jumble, 0.8),
    by_wall(storage.open_rack, 0.2),
    by_wall(storage.radiator, 0.12),
    by_wall(openings.closet, 0.15),
    standing(clutter.floor_oddment, 1.1, square=False),
    hung(clutter.wall_fitting, 2, (0.4, 1.9)),
)
_AT_HOME = (
    by_wall(storage.bookshelf, 0.35, littered=True),
    by_wall(clutter.floor_lamp, 0.3),
    by_wall(clutter.plant, 0.25),
    hung(openings.picture, 1.6),
    hung(storage.wall_shelves, 0.25),
    hung(clutter.hanging_cloth, 0.7),
    *_ODDS_AND_ENDS,
)
_AT_WORK = (
    hung(openings.whiteboard, 0.8, (1.4, 1.6)),
    hung(openings.wall_screen, 0.25),
    hung(openings.picture, 0.6),
    by_wall(storage.sideboard, 0.35, littered=True),
    by_wall(sets.chair_row, 0.25),
    by_wall(seating.chair_stack, 0.1),
    standing(seating.swivel_chair, 0.4, square=False),
    standing(seating.side_chair, 0.4, square=False),
    *_ODDS_AND_ENDS,
)

_PLACES = {
    "bedroom": Place(15, (3.3, 6.0), (2.8, 4.6), (
        by_wall(sets.bed_set, 1), doors(1.6), windows(1, 0.55), by_wall(seating.bed, 0.15),
        by_wall(seating.bunk_bed, 0.15),
        by_wall(sets.workstation, 0.65), by_wall(storage.dresser, 0.7, littered=True),
        by_wall(storage.wardrobe, 0.5, littered=True), by_wall(sets.television_set, 0.25),
        by_wall(seating.armchair, 0.25), by_wall(storage.refrigerator, 0.08), *_AT_HOME,
    ), annex="bathroom"),
    "living_room": Place(12, (4.0, 7.0), (3.2, 5.2), (
        by_wall(sets.lounge_set, 0.85), doors(1.3), windows(1.4, 0.5),
        standing(sets.lounge_set, 0.4), by_wall(sets.television_set, 0.7),
        by_wall(seating.sofa, 0.3), standing(seating.armchair, 1.1, square=False),
        standing(sets.dining_set, 0.4), by_wall(tables.end_table, 0.6, littered=True),
        standing(seating.ottoman, 0.25), by_wall(storage.sideboard, 0.4, littered=True),
        *_AT_HOME,
    ), annex="kitchen"),
    "studio": Place(6, (5.0, 8.0), (4.0, 6.5), (
        kitchen_units, by_wall(sets.bed_set, 0.9), doors(1.5), windows(1.3, 0.7),
        standing(sets.lounge_set, 0.9), by_wall(sets.workstation, 0.7),
        by_wall(storage.refrigerator, 0.4), by_wall(storage.wardrobe, 0.6),
        standing(sets.dining_set, 0.5), by_wall(sets.television_set, 0.6),
        standing(seating.stool, 1.1), *_AT_HOME,
    ), annex="bathroom"),
    "bathroom": Place(15, (2.2, 3.6), (1.7, 2.7), (
        by_wall(sets.bath, 0.85), doors(1), by_wall(plumbing.toilet, 1),
        by_wall(sets.washstand, 1),
        windows(0.2, 0.1), by_wall(storage.garbage_bin, 0.7),
        hung(clutter.hanging_cloth, 3, (1.0, 1.4)), hung(_wall_cabinet, 0.15, (1.6, 1.8)),
        hung(clutter.wall_fitting, 3, (0.6, 1.4)), hung(openings.picture, 0.2),
        by_wall(clutter.floor_oddment, 0.6), hung(clutter.ledge, 2, (0.8, 1.5)),
    )),
    "washroom": Place(2, (3.0, 5.0), (2.4, 3.6), (
        by_wall(sets.toilet_stall, 2.2), by_wall(sets.washstand, 2), doors(1),
        by_wall(sets.bin_row, 1), hung(clutter.wall_fitting, 4, (0.8, 1.4)),
    )),
    "kitchen": Place(12, (3.0, 6.0), (2.4, 4.6), (
        kitchen_units, by_wall(storage.refrigerator, 0.2, littered=True), doors(1.2),
        by_wall(sets.boxed_in_refrigerator, 0.25),
        windows(0.8, 0.2), standing(sets.dining_set, 0.7), standing(_island, 0.25),
        by_wall(storage.wardrobe, 0.25), by_wall(storage.appliance, 0.2),
        standing(seating.stool, 0.4), by_wall(sets.bin_row, 0.5), hung(openings.picture, 0.5),
        *_ODDS_AND_ENDS,
    )),
    "office": Place(15, (3.2, 7.5), (2.7, 5.5), (
        doors(1), by_wall(sets.workstation, 2.2), windows(1.1, 0.12),
        standing(sets.desk_island, 0.4), standing(sets.workstation, 0.4),
        by_wall(storage.file_cabinet, 1.2, littered=True), by_wall(storage.bookshelf, 0.7),
        by_wall(storage.wardrobe, 0.25), standing(sets.dining_set, 0.4),
        by_wall(sets.school_table, 0.2), by_wall(storage.refrigerator, 0.06),
        by_wall(seating.sofa, 0.15), hung(_wall_cabinet, 0.3, (1.6, 1.8)),
        hung(storage.wall_shelves, 0.3), by_wall(storage.copier, 0.15), *_AT_WORK,
    )),
    "meeting_room": Place(9, (4.2, 8.0), (3.4, 5.5), (
        conference_table, doors(1.2), windows(1.3, 0.2), by_wall(sets.chair_row, 0.5),
        by_wall(sets.school_table, 0.3), *_AT_WORK,
    )),
    "classroom": Place(5, (5.0, 8.5), (4.2, 7.0), (
        doors(1.1), rows(sets.school_table, (0.2, 0.7)), windows(1.4, 0.15),
        by_wall(sets.workstation, 0.5), hung(openings.whiteboard, 1, (1.4, 1.6)), *_AT_WORK,
    )),
    "lounge": Place(5, (4.5, 8.5), (3.5, 6.5), (
        doors(1.1), windows(1.5, 0.2), by_wall(_kitchenette, 0.35),
        standing(sets.dining_set, 1.3), by_wall(sets.lounge_set, 0.8),
        standing(sets.lounge_set, 0.5), standing(seating.armchair, 1.6),
        standing(tables.end_table, 1.1), standing(tables.coffee_table, 0.6),
        standing(sets.chair_row, 0.4), by_wall(clutter.plant, 0.4), *_AT_WORK,
    )),
    "library": Place(2.5, (4.5, 7.5), (3.5, 6.0), (
        doors(0.7), windows(1, 0.05), standing(sets.dining_set, 0.7),
        by_wall(storage.bookshelf, 3), standing(storage.bookshelf, 2), *_AT_WORK,
    )),
    "utility_room": Place(2.5, (2.6, 5.0), (2.2, 3.8), (
        doors(1.5), by_wall(storage.copier, 0.7), by_wall(_kitchenette, 0.6),
        by_wall(storage.appliance, 1.1), by_wall(storage.wardrobe, 0.5),
        hung(storage.wall_shelves, 0.7), by_wall(sets.bin_row, 1), *_AT_WORK,
    )),
    "corridor": Place(2.5, (5.0, 10.0), (1.5, 2.8), (
        doors(3.5), windows(1.1, 0.1), by_wall(sets.chair_row, 0.3),
        by_wall(tables.end_table, 0.3), hung(openings.picture, 1.5), *_ODDS_AND_ENDS,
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
        for step in (structure, *plan.steps, mess):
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
