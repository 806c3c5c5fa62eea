"""Points on a room's walls, floor and ceiling."""

import numpy as np

from boxwright_core.synth import palette
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.room import Room, Wall
from boxwright_core.synth.surfaces import Surface, plain_surface

_FORWARD, _UP = np.array([[[1], [0], [0]], [[0], [0], [1]]], np.float32)


def shell_area(room: Room) -> float:
    return room.area + room.height * sum(wall.length for wall in room.walls)


def sample_shell(dice: Dice, room: Room, density: float) -> list[Surface]:
    paint = dice.pick(*palette.PAINT)
    skirting = dice.pick(0.0, dice(0.07, 0.15))
    # Lounges open on to halls, and glass partitions return nothing.
    walls = [wall for wall in room.walls if wall.taken_ends or dice.chance(0.75)]
    surfaces = [_wall(dice, wall, room.height, skirting, density, paint) for wall in walls]
    surfaces.append(_floor(dice, room, density))
    if dice.chance(0.3):
        below = _floor(dice, room, density).points
        surfaces.append(plain_surface(below + room.height * _UP, -_UP, palette.WHITE))
    return surfaces


def _wall(
    dice: Dice, wall: Wall, height: float, skirting: float, density: float, paint: palette.Color
) -> Surface:
    y, z = dice.uniform(2, round(wall.length * height * density))
    y, z = (y - 0.5) * wall.length, z * height
    kept = np.ones(len(y), bool)
    for (y0, y1), (z0, z1) in wall.cuts:
        kept &= (y < y0) | (y > y1) | (z < z0) | (z > z1)
    y, z = y[kept], z[kept]
    points = np.stack([np.float32(0.015) * (z < skirting), y, z])
    return plain_surface(wall.pose.move(points), wall.pose.turn(_FORWARD), paint)


def _floor(dice: Dice, room: Room, density: float) -> Surface:
    length, width = room.size
    x, y = dice.uniform(2, round(length * width * density))
    x, y = room.xs[0] + x * length, room.ys[0] + y * width
    points = np.stack([x, y, np.zeros_like(x)]).take(np.flatnonzero(room.contains(x, y)), axis=1)
    return plain_surface(points, _UP, dice.pick(*palette.FLOORING))
