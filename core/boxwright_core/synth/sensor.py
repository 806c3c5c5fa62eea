"""Two sensors: a hand-held sweep fused into one mesh, and a single depth frame."""

import math
from collections.abc import Sequence

import numpy as np

from boxwright_core.arrays import Bools, Floats
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.fusion import distort, remesh, with_phantoms
from boxwright_core.synth.geometry import Pose
from boxwright_core.synth.room import Room
from boxwright_core.synth.surfaces import Surface
from boxwright_core.synth.visibility import View, visible
from boxwright_core.synth.vocabulary import PARTS


def walk_through(dice: Dice, rooms: Sequence[Room]) -> list[View]:
    """Where somebody stops to scan. Some people cover the room, and some only one side of it."""
    one_sided, favourite = dice.chance(0.25), dice.around(math.pi)
    highest, reach = dice(0.2, 0.9), dice(3.0, 4.5)
    views = []
    for room in rooms:
        stops = min(dice.pick(2, 4, 4) + int(room.area / 7), 8) if room is rooms[0] else 2
        for x, y in room.standpoints(stops):
            heading = favourite + dice.around(0.6) if one_sided else dice.around(math.pi)
            half_angle = dice(1.2, 2.0) if one_sided else dice(2.0, 3.8)
            pitch = dice(-1.4, -1.0), highest + dice.around(0.2)
            views.append(View((x, y, dice(1.15, 1.7)), heading, half_angle, pitch, reach))
    return views


def sweep(dice: Dice, surface: Surface, views: Sequence[View], glare: Floats) -> Surface:
    """A whole-room scan, with holes and a ragged top. `glare` has an entry for each owner."""
    seen = np.logical_or.reduce([visible(surface.points, surface.normals, view) for view in views])
    surface = surface.take(np.flatnonzero(seen))
    kept = _covered(dice, surface.points) & _returns(dice, surface, glare)
    surface = surface.take(np.flatnonzero(kept))
    surface = with_phantoms(dice, remesh(dice, surface))
    return distort(dice, surface, glare[surface.owners])


def aim_camera(dice: Dice, room: Room) -> View:
    """Stand back from a piece of furniture and point at it."""
    labelled = [pose for shape, pose in room.contents() if shape.label and pose.z < 0.5]
    target = dice.pick(*labelled).locate(0.3, 0) if labelled else (0.0, 0.0)
    x, y = min(room.standpoints(5), key=lambda spot: abs(math.dist(spot, target) - 2.8))
    heading = math.atan2(target[1] - y, target[0] - x) + dice.around(0.2)
    height = dice(1.15, 1.65)
    pitch = math.atan2(dice(0.6, 1.0) - height, max(math.dist((x, y), target), 1.2))
    return View((x, y, height), heading, dice(0.5, 0.62), (pitch - 0.44, pitch + 0.44), 8.0)


def snapshot(dice: Dice, surface: Surface, view: View, glare: Floats) -> Surface:
    """One frame: denser close by, with noise along the rays that grows with distance."""
    surface = surface.take(np.flatnonzero(visible(surface.points, surface.normals, view)))
    rays = view.rays(surface.points)
    distance: Floats = np.linalg.norm(rays, axis=0)
    noise = dice(0.0008, 0.002) * dice.grain(len(distance))
    surface = surface._replace(points=surface.points + rays * (noise * distance))
    hit = dice.uniform(len(distance)) * distance**2 < 3.0**2
    return surface.take(np.flatnonzero(hit & _returns(dice, surface, glare)))


def _covered(dice: Dice, points: Floats) -> Bools:
    """False above a ragged top, and sometimes at one end of the room, where the scan stopped."""
    top = dice.pick(dice(1.4, 2.1), dice(1.9, 2.7), dice(2.3, 3.4))
    ragged = dice.field(points, 2.0) + 0.25 * dice.field(points, 0.4)
    covered: Bools = points[2] < top + dice(0.05, 0.3) * ragged
    if dice.chance(0.3):
        along = Pose(yaw=dice.around(math.pi)).turn(points)[0]
        covered &= along + 0.3 * ragged < along.max(initial=0) * dice(0.2, 0.8)
    return covered


def _returns(dice: Dice, surface: Surface, glare: Floats) -> Bools:
    """False on dark or shiny patches, and on the legs of some furniture."""
    owners, points = surface.owners, surface.points
    patches = dice.field(points, dice(0.7, 1.6)) + 0.3 * dice.field(points, 0.2)
    limit = 2.7 - 1.6 * dice.uniform(len(glare)) ** 3 - 1.3 * glare
    lowest_leg = 0.9 * dice.uniform(len(glare)) - dice(0.2, 0.7)
    lost_legs = (surface.parts == PARTS.index("leg")) & (points[2] < lowest_leg[owners])
    returned: Bools = (patches < limit[owners]) & ~lost_legs
    return returned
