"""Picking a box, and dragging it by its body or its handles. A `box` is `Boxes` of length 1."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import CORNER_SIGNS, Boxes
from boxwright_core.pictures.camera import AnyCamera, FlatCamera, Ray
from boxwright_core.transforms import wrap_angle


class Turn(NamedTuple):
    axis: int
    face: int
    """The handle stands out from it."""


SIGNS = np.concatenate([np.eye(3), -np.eye(3), CORNER_SIGNS])
"""The handles that resize: the faces, then the corners."""
CORNERS = range(6, len(SIGNS))
TURN_HANDLE = len(SIGNS)
TURNS = {TURN_HANDLE: Turn(2, 0), TURN_HANDLE + 1: Turn(1, 2), TURN_HANDLE + 2: Turn(0, 1)}
HANDLE_RADIUS = 9  # pixels
SMALLEST_WITH_CORNERS = 70  # pixels across, below which they would crowd out the body
THINNEST = 0.01
UP = np.array([0.0, 0.0, 1.0])

Drag = Callable[[Ray], Boxes]
"""The boxes as they are when the cursor has come to a ray."""


def pick_box(boxes: Boxes, ray: Ray) -> int | None:
    """The smallest box that the ray meets, so that one inside or behind another can be had."""
    hit = np.flatnonzero(np.isfinite(_entry_distances(boxes, ray)))
    return int(hit[boxes.sizes[hit].prod(axis=1).argmin()]) if len(hit) else None


def handle_positions(box: Boxes) -> Floats:
    size = box.sizes[0]
    stalks = [SIGNS[turn.face] * size * 0.76 + SIGNS[turn.face] * 0.06 for turn in TURNS.values()]
    return np.asarray(
        np.vstack([SIGNS * size / 2, *stalks]) @ box.rotations()[0].T + box.centers[0]
    )


def usable_handles(box: Boxes, camera: AnyCamera, tilting: bool) -> list[int]:
    """A flat view has those that move within its plane."""
    turns = [handle for handle in TURNS if tilting or handle == TURN_HANDLE]
    if isinstance(camera, FlatCamera):
        depth = _facing_axis(box, camera.axes[2])
        faces = [face for face in range(6) if face % 3 != depth]
        corners = [corner for corner in CORNERS if SIGNS[corner, depth] > 0]
        return faces + corners + [handle for handle in turns if TURNS[handle].axis == depth]
    is_large = np.ptp(camera.project(box.corners()[0])[0], axis=0).max() > SMALLEST_WITH_CORNERS
    return [*range(len(SIGNS) if is_large else 6), *turns]


def pick_handle(box: Boxes, camera: AnyCamera, pixel: Floats, tilting: bool) -> int | None:
    usable = usable_handles(box, camera, tilting)
    gaps = np.linalg.norm(camera.project(handle_positions(box)[usable])[0] - pixel, axis=1)
    return usable[gaps.argmin()] if gaps.min() < HANDLE_RADIUS else None


def drag_handle(box: Boxes, handle: int, grab: Ray) -> Drag:
    return (
        _turning(box, TURNS[handle].axis, grab) if handle in TURNS else _resizing(box, handle, grab)
    )


def drag_body(boxes: Boxes, grab: Ray, way: str) -> Drag | None:
    """Along the `floor`, `up`, or `across` the line of sight. None if the ray misses them all."""
    distance = _entry_distances(boxes, grab).min(initial=np.inf)
    if not np.isfinite(distance):
        return None
    held = grab.origin + distance * grab.direction
    # Seen from the side, the floor is a line, and a pixel on it would be metres.
    normal = UP if way == "floor" and abs(grab.direction[2]) > 0.1 else grab.direction

    def moved(ray: Ray) -> Boxes:
        if way == "up":
            step: Floats = UP * (_along_line(ray, held, UP) - _along_line(grab, held, UP))
        else:
            step = (on_plane(ray, held, normal) - held) * [1, 1, way != "floor"]
        return boxes.changed(centers=boxes.centers + step)

    return moved


def on_plane(ray: Ray, point: Floats, normal: Floats) -> Floats:
    """A ray that misses the plane, or meets it near the horizon, stops at a sane distance."""
    reach = 10 * float(np.linalg.norm(point - ray.origin))
    distance = (point - ray.origin) @ normal / (ray.direction @ normal or 1e-12)
    return np.asarray(ray.origin + ray.direction * (distance if 0 < distance < reach else reach))


def _facing_axis(box: Boxes, direction: Floats) -> int:
    return int(np.abs(direction @ box.rotations()[0]).argmax())


def _resizing(box: Boxes, handle: int, grab: Ray) -> Drag:
    """The opposite faces stay where they are. A corner moves the two that are seen best."""
    axes, signs, place = box.rotations()[0], SIGNS[handle].copy(), handle_positions(box)[handle]
    depth = _facing_axis(box, grab.direction)
    if handle in CORNERS:
        signs[depth] = 0

    def reached(ray: Ray) -> Floats:
        if handle in CORNERS:
            return np.asarray(on_plane(ray, place, axes[:, depth]) @ axes * signs)
        return np.asarray(_along_line(ray, place, axes @ signs) * np.abs(signs))

    def resized(ray: Ray) -> Boxes:
        growth = np.maximum(reached(ray) - reached(grab), THINNEST - box.sizes[0]) * np.abs(signs)
        return box.changed(
            centers=box.centers + axes @ (signs * growth / 2), sizes=box.sizes + growth
        )

    return resized


def _turning(box: Boxes, axis: int, grab: Ray) -> Drag:
    axes = box.rotations()[0]

    def bearing(ray: Ray) -> float:
        own = (on_plane(ray, box.centers[0], axes[:, axis]) - box.centers[0]) @ axes
        return float(np.arctan2(own[(axis + 2) % 3], own[(axis + 1) % 3]))

    return lambda ray: box.turned(axis, wrap_angle(bearing(ray) - bearing(grab)))


def _entry_distances(boxes: Boxes, ray: Ray) -> Floats:
    """How far along the ray it enters each box; infinite for a miss."""
    origins = np.einsum("mi,mij->mj", ray.origin - boxes.centers, boxes.rotations())
    directions = ray.direction @ boxes.rotations()
    directions = np.where(np.abs(directions) < 1e-12, 1e-12, directions)
    planes = (np.stack([-boxes.sizes, boxes.sizes]) / 2 - origins) / directions
    enter, leave = planes.min(axis=0).max(axis=1), planes.max(axis=0).min(axis=1)
    return np.asarray(np.where((enter <= leave) & (enter > 0), enter, np.inf))


def _along_line(ray: Ray, point: Floats, direction: Floats) -> float:
    """Where on a line the ray passes nearest. A line seen end on gives little, not everything."""
    cosine, offset = float(direction @ ray.direction), ray.origin - point
    return float(offset @ (direction - cosine * ray.direction) / max(1 - cosine**2, 0.02))
