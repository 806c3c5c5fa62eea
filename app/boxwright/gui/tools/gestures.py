"""Picking a box, and dragging it by its body or its handles. A `box` is `Boxes` of length 1."""

from collections.abc import Callable

import numpy as np

from boxwright.gui.viewport.camera import Camera, Ray
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.transforms import wrap_angle

FACES = np.concatenate([np.eye(3), -np.eye(3)])
FRONT_FACE, TURN_HANDLE = 0, len(FACES)
HANDLE_RADIUS = 9  # pixels
THINNEST = 0.01
UP = np.array([0.0, 0.0, 1.0])

Drag = Callable[[Ray], Boxes]
"""The box as it is when the cursor has come to a ray."""


def pick_box(boxes: Boxes, ray: Ray) -> int | None:
    """The smallest box that the ray meets, so that one inside or behind another can be had."""
    hit = np.flatnonzero(np.isfinite(_entry_distances(boxes, ray)))
    return int(hit[boxes.sizes[hit].prod(axis=1).argmin()]) if len(hit) else None


def handle_positions(box: Boxes) -> Floats:
    """The middles of the six faces, then the handle that turns the box."""
    size = box.sizes[0]
    own = np.vstack([FACES * size / 2, [size[0] / 2 + 0.3 * size.max(), 0, 0]])
    return np.asarray(own @ box.rotations()[0].T + box.centers[0])


def pick_handle(box: Boxes, camera: Camera, pixel: Floats) -> int | None:
    gaps = np.linalg.norm(camera.project(handle_positions(box))[0] - pixel, axis=1)
    return int(gaps.argmin()) if gaps.min() < HANDLE_RADIUS else None


def drag_handle(box: Boxes, handle: int, grab: Ray) -> Drag:
    return _turning(box, grab) if handle == TURN_HANDLE else _resizing(box, handle, grab)


def drag_body(box: Boxes, grab: Ray, *, vertically: bool) -> Drag | None:
    """None if the ray misses the box."""
    distance = _entry_distances(box, grab)[0]
    if not np.isfinite(distance):
        return None
    held = grab.origin + distance * grab.direction
    # Seen from the side, the floor is a line, and a pixel on it would be metres.
    normal = UP if abs(grab.direction[2]) > 0.1 else grab.direction

    def moved(ray: Ray) -> Boxes:
        if vertically:
            step = UP * (_along_line(ray, held, UP) - _along_line(grab, held, UP))
        else:
            step = (_on_plane(ray, held, normal) - held) * [1, 1, 0]
        return box.changed(centers=box.centers + step)

    return moved


def _resizing(box: Boxes, face: int, grab: Ray) -> Drag:
    """The opposite face stays where it is."""
    axis, outward = face % 3, box.rotations()[0] @ FACES[face]
    start = _along_line(grab, box.centers[0], outward)

    def resized(ray: Ray) -> Boxes:
        pull = _along_line(ray, box.centers[0], outward) - start
        growth = max(pull, THINNEST - box.sizes[0, axis])
        sizes = box.sizes + FACES[axis] * growth
        return box.changed(centers=box.centers + outward * growth / 2, sizes=sizes)

    return resized


def _turning(box: Boxes, grab: Ray) -> Drag:
    def bearing(ray: Ray) -> float:
        x, y, _ = _on_plane(ray, box.centers[0], UP) - box.centers[0]
        return float(np.arctan2(y, x))

    return lambda ray: box.changed(yaws=wrap_angle(box.yaws + bearing(ray) - bearing(grab)))


def _entry_distances(boxes: Boxes, ray: Ray) -> Floats:
    """How far along the ray it enters each box; infinite for a miss."""
    origins = np.einsum("mi,mij->mj", ray.origin - boxes.centers, boxes.rotations())
    directions = ray.direction @ boxes.rotations()
    directions = np.where(np.abs(directions) < 1e-12, 1e-12, directions)
    planes = (np.stack([-boxes.sizes, boxes.sizes]) / 2 - origins) / directions
    enter, leave = planes.min(axis=0).max(axis=1), planes.max(axis=0).min(axis=1)
    return np.where((enter <= leave) & (enter > 0), enter, np.inf)


def _on_plane(ray: Ray, point: Floats, normal: Floats) -> Floats:
    """A ray that misses the plane, or meets it near the horizon, stops at a sane distance."""
    reach = 10 * float(np.linalg.norm(point - ray.origin))
    distance = (point - ray.origin) @ normal / (ray.direction @ normal or 1e-12)
    return np.asarray(ray.origin + ray.direction * (distance if 0 < distance < reach else reach))


def _along_line(ray: Ray, point: Floats, direction: Floats) -> float:
    """Where on a line the ray passes nearest. A line seen end on gives little, not everything."""
    cosine, offset = float(direction @ ray.direction), ray.origin - point
    return float(offset @ (direction - cosine * ray.direction) / max(1 - cosine**2, 0.02))
