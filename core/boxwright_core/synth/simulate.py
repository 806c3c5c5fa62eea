"""From a seed to a labelled scan: furnish, sample, sense, label."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from boxwright_core.arrays import Array, Floats, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.labelling import find_boxes
from boxwright_core.synth.library import MeshLibrary
from boxwright_core.synth.places import PLACES, build_rooms, draw_place
from boxwright_core.synth.room import Room
from boxwright_core.synth.sensor import aim_camera, snapshot, sweep, walk_through
from boxwright_core.synth.shape import MAX_DENSITY, Placed
from boxwright_core.synth.shell import sample_shell, shell_area
from boxwright_core.synth.surfaces import Furniture, Surface, join
from boxwright_core.synth.visibility import View
from boxwright_core.synth.vocabulary import CLASSES, UNLABELLED

_SAMPLES = 270_000  # before occlusion and thinning, which leave about a fifth
_RETAKES = 4
_FULL_FRAME = 12_000
_LIGHT = np.array([0.36, 0.48, 0.8], np.float32)


@dataclass(frozen=True)
class SimulatedScan:
    """N points and M boxes, in metres with z up. An index of -1 means unlabelled."""

    points: Floats  # (N, 3) float32
    colors: Array  # (N, 3) uint8
    boxes: Floats  # (M, 7): centre; length along the front, width, height; yaw of the front
    box_classes: Ints  # (M,) into CLASSES
    point_instances: Ints  # (N,) into boxes
    point_classes: Ints  # (N,) into CLASSES
    point_parts: Ints  # (N,) into PARTS
    place: str


def simulate_room(
    seed: int,
    *,
    library: MeshLibrary | None = None,
    sensor: Literal["handheld", "frame"] = "handheld",
    place: str | None = None,
    points: int = 40_000,
) -> SimulatedScan:
    """Scan a random room, giving at most `points` points in random order.

    A hand-held scan's boxes hold what was scanned of each object, and a frame's the whole object.
    """
    _check(sensor, place, points)
    dice = Dice(seed)
    place = place or draw_place(dice)
    rooms = build_rooms(dice, place)
    placed = [item for room in rooms for item in room.contents()]
    if library is not None:
        placed = [Placed(library.stand_in(shape), pose) for shape, pose in placed]

    if sensor == "handheld":
        whole = _sample(dice, rooms, placed)
        seen = sweep(dice, whole, walk_through(dice, rooms), _glare(placed))
    else:
        placed, whole, seen = _take_frame(dice, rooms, placed)

    owners, boxes = find_boxes(placed, whole, seen, complete=sensor == "frame")
    seen = seen.take(dice.bulk.permutation(len(seen.owners))[:points])
    classes = np.array([CLASSES.index(placed[owner].shape.label) for owner in owners], np.int64)
    rows = np.full(len(placed) + 1, UNLABELLED)  # the last is for the shell, whose owner is -1
    rows[owners] = np.arange(len(owners))
    instances = rows[seen.owners]
    return SimulatedScan(
        points=np.ascontiguousarray(seen.points.T, np.float32),
        colors=_shade(seen),
        boxes=boxes,
        box_classes=classes,
        point_instances=instances,
        point_classes=np.append(classes, UNLABELLED)[instances],
        point_parts=np.where(instances == UNLABELLED, instances, seen.parts),
        place=place,
    )


def _check(sensor: str, place: str | None, points: int) -> None:
    if sensor not in ("handheld", "frame"):
        raise BoxwrightError(f"there is no sensor {sensor!r}; choose handheld or frame")
    if place is not None and place not in PLACES:
        raise BoxwrightError(f"there is no place {place!r}; choose from {', '.join(PLACES)}")
    if points < 1:
        raise BoxwrightError(f"a scan needs at least one point, not {points}")


def _take_frame(
    dice: Dice, rooms: Sequence[Room], placed: Sequence[Placed]
) -> tuple[list[Placed], Surface, Surface]:
    """The shapes in a frame, their whole surface, and what is seen. A blocked view is retaken."""
    for _attempt in range(_RETAKES):
        view = aim_camera(dice, rooms[0])
        framed = [item for item in placed if _may_be_in_frame(item, view)]
        whole = _sample(dice, rooms, framed)
        seen = snapshot(dice, whole, view, _glare(framed))
        if len(seen.owners) >= _FULL_FRAME:
            break
    return framed, whole, seen


def _may_be_in_frame(item: Placed, view: View) -> bool:
    shape, pose = item
    x, y = pose.x - view.position[0], pose.y - view.position[1]
    off_heading = abs(math.remainder(math.atan2(y, x) - view.heading, math.tau))
    outside = math.hypot(x, y) * math.sin(min(off_heading - view.half_angle, math.pi / 2))
    return outside < math.hypot(shape.depth, shape.width / 2)


def _sample(dice: Dice, rooms: Sequence[Room], placed: Sequence[Placed]) -> Surface:
    furniture = Furniture(placed)
    density = min(_SAMPLES / (furniture.area + sum(map(shell_area, rooms))), MAX_DENSITY)
    shells = [part for room in rooms for part in sample_shell(dice, room, density)]
    return join([*furniture.sample(dice, density), *shells])


def _glare(placed: Sequence[Placed]) -> Floats:
    """One for each owner, and a last one for the shell, whose owner is -1."""
    return np.array([*(shape.glare for shape, _ in placed), 0], np.float32)


def _shade(surface: Surface) -> Array:
    brightness = np.clip(0.82 + 0.2 * (_LIGHT @ surface.normals), 0, 1)
    return np.ascontiguousarray((surface.colors * brightness).T, np.uint8)
