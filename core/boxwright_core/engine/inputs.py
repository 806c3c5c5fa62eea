"""Bringing a scene to what a model's weights expect."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.models.cards import InputSpec
from boxwright_core.scene import Scene
from boxwright_core.transforms import transform_points, turn_about_z

FLOOR_PERCENTILE = 0.99  # about one per cent, as the published weights were trained
SQUARE_ENOUGH = np.radians(2)
WALL_BIN = 0.04  # metres
WALL_POINTS = 4000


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
    points = with_height(xyz, floor_height(scene.working_points))
    return ModelInput(points, indices, scene.file_from_working @ turn_about_z(turn))


def floor_height(xyz: Floats) -> float:
    return float(np.percentile(xyz[:: len(xyz) // 200_000 + 1, 2], FLOOR_PERCENTILE))


def with_height(xyz: Floats, floor: float) -> Floats:
    points = np.empty((len(xyz), 4), np.float32)
    points[:, :3], points[:, 3] = xyz, xyz[:, 2] - floor
    return points


def wall_direction(xyz: Floats) -> float:
    """The turn, within 45 degrees either way, at which the points pile up most along two axes."""
    plan = xyz[:: len(xyz) // WALL_POINTS + 1, :2].T / np.float32(WALL_BIN)

    def sharpest(degrees: Floats) -> float:
        angles = np.radians(np.concatenate([degrees, degrees + 90]), dtype=np.float32)
        along = np.cos(angles)[:, None] * plan[0] + np.sin(angles)[:, None] * plan[1]
        # The bins wrap round, so a stray point far away costs no memory.
        bins = (np.floor(along).astype(np.int64) & 1023) + 1024 * np.arange(len(angles))[:, None]
        counts = np.bincount(bins.ravel(), minlength=1024 * len(angles)).reshape(2, len(degrees), -1)
        return float(degrees[np.square(counts).sum(axis=(0, 2)).argmax()])

    rough = sharpest(np.arange(-45.0, 45.0, 2.0))
    return float(np.radians(sharpest(rough + np.linspace(-1.5, 1.5, 13))))
