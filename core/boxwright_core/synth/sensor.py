"""Two sensors: a hand-held sweep fused into one mesh, and a single depth frame."""

import math
from collections.abc import Sequence

import numpy as np

from boxwright_core.arrays import Bools, Floats
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.room import Room
from boxwright_core.synth.surfaces import Surface
from boxwright_core.synth.visibility import View, visible
from boxwright_core.synth.vocabulary import PARTS


def walk_through(dice: Dice, rooms: Sequence[Room]) -> list[View]:
    """Where somebody stops to scan. Some people cover the room, and some only one side of it."""
    one_sided, favourite = dice.chance(0.25), dice.around(math.pi)
    highest, reach = dice(0.15, 0.8), dice(3.0, 4.5)
    views = []
    for room in rooms:
        stops = min(4 + int(room.area / 8), 7) if room is rooms[0] else 2
        for x, y in room.standpoints(stops):
            heading = favourite + dice.around(0.6) if one_sided else dice.around(math.pi)
            half_angle = dice(1.2, 2.0) if one_sided else dice(2.0, 3.8)
            pitch = dice(-1.4, -1.0), highest + dice.around(0.2)
            views.append(View((x, y, dice(1.15, 1.7)), heading, half_angle, pitch, reach))
    return views


def fuse(dice: Dice, surface: Surface, views: Sequence[View]) -> Surface:
    """What a reconstruction keeps: smooth and slightly warped, with holes and a ragged top."""
    seen = np.logical_or.reduce([visible(surface.points, surface.normals, view) for view in views])
    surface = surface.take(np.flatnonzero(seen))
    top = dice.pick(dice(1.5, 2.2), dice(2.0, 2.8), dice(2.3, 3.4))
    below_top = surface.points[2] < top + dice(0.05, 0.25) * dice.field(surface.points[:2], 2.0)
    surface = surface.take(np.flatnonzero(below_top & _returns(dice, surface)))

    points = surface.points
    ripple = dice(0.001, 0.005) * dice.field(points, 0.2)
    grain = dice(0.001, 0.004) * dice.bulk.standard_normal(points.shape[1], dtype=np.float32)
    drift = np.stack([dice(0.003, 0.016) * dice.field(points, 3.0) for _ in "xyz"])
    return surface._replace(points=points + surface.normals * (ripple + grain) + drift)


def aim_camera(dice: Dice, room: Room) -> View:
    """Stand back from a piece of furniture and point at it."""
    labelled = [pose for shape, pose in room.contents() if shape.label and pose.z < 0.5]
    target = dice.pick(*labelled).locate(0.3, 0) if labelled else (0.0, 0.0)
    x, y = min(room.standpoints(5), key=lambda spot: abs(math.dist(spot, target) - 2.8))
    heading = math.atan2(target[1] - y, target[0] - x) + dice.around(0.2)
    height = dice(1.0, 1.6)
    pitch = math.atan2(dice(0.6, 1.0) - height, max(math.dist((x, y), target), 1.2))
    return View((x, y, height), heading, dice(0.5, 0.62), (pitch - 0.44, pitch + 0.44), 8.0)


def snapshot(dice: Dice, surface: Surface, view: View) -> Surface:
    """One frame: denser close by, with noise along the rays that grows with distance."""
    surface = surface.take(np.flatnonzero(visible(surface.points, surface.normals, view)))
    rays = view.rays(surface.points)
    distance: Floats = np.linalg.norm(rays, axis=0)
    noise = dice(0.0008, 0.002) * dice.bulk.standard_normal(len(distance), dtype=np.float32)
    surface = surface._replace(points=surface.points + rays * (noise * distance))
    hit = dice.uniform(len(distance)) * distance**2 < 3.0**2
    return surface.take(np.flatnonzero(hit & _returns(dice, surface)))


def _returns(dice: Dice, surface: Surface) -> Bools:
    """False on dark or shiny patches, and on the legs of some furniture."""
    # One entry more than there are owners, so that the shell's -1 has its own.
    owners = surface.owners.max(initial=0) + 2
    dullness = (2.9 - 2.1 * dice.uniform(owners) ** 3)[surface.owners]
    patches = dice.field(surface.points, dice(0.7, 1.6)) + 0.3 * dice.field(surface.points, 0.2)
    leg_loss = (dice.uniform(owners) < dice(0.0, 0.6))[surface.owners]
    lost_legs = leg_loss & (surface.parts == PARTS.index("leg")) & (patches > -0.7)
    returned: Bools = (patches < dullness) & ~lost_legs
    return returned
