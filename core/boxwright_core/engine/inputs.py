"""Bringing a scene to what a model's weights expect."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.engine.room_frame import floor_plane, lowest_per_cent, wall_direction
from boxwright_core.models.cards import InputSpec
from boxwright_core.scene import Scene
from boxwright_core.transforms import transform_points, turn_about_z

SQUARE_ENOUGH = np.radians(2)


@dataclass(frozen=True, eq=False)
class ModelInput:
    points: Floats
    """(N, 4) float32: x, y, z and height above the floor."""
    indices: Ints
    """(N,) into the scene."""
    file_from_model: Floats


def prepare(scene: Scene, spec: InputSpec) -> ModelInput:
    """The same scene always gives the same input. One of the right size keeps its order."""
    indices = np.arange(len(scene))
    if len(scene) != spec.points:
        # Shuffled even if too small: balls take their first points, which must not be one corner's.
        count = min(len(scene), spec.points)
        indices = np.random.default_rng(0).choice(len(scene), count, replace=False)
    xyz = scene.working_points.take(indices, axis=0)
    turn = wall_direction(xyz) if spec.square_to_walls else 0.0
    if abs(turn) > SQUARE_ENOUGH:
        xyz = transform_points(turn_about_z(-turn), xyz)
    else:
        turn = 0.0
    points = np.empty((len(xyz), 4), np.float32)
    floor = floor_plane(xyz) if spec.floor == "plane" else lowest_per_cent(scene.working_points)
    points[:, :3], points[:, 3] = xyz, xyz[:, 2] - floor
    return ModelInput(points, indices, scene.file_from_working @ turn_about_z(turn))
