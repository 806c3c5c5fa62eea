"""Bringing a scene to what a model's weights expect. The same scene always gives the same input."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.frame.assumptions import chosen_floor, walls_of
from boxwright_core.frame.rooms import floor_plane, lowest_per_cent
from boxwright_core.frame.sweeps import standing_points
from boxwright_core.models.cards import InputSpec
from boxwright_core.scene import Scene
from boxwright_core.transforms import nearest_axis, transform_points, turn_about_z

SQUARE_ENOUGH = np.radians(2)
MOST_STANDING = 65_536


@dataclass(frozen=True, eq=False)
class ModelInput:
    points: Floats
    """(N, columns) float32. For a detector: x, y, z and height above the floor."""
    indices: Ints
    """(N,) into the scene."""
    file_from_model: Floats

    def in_file(self, boxes: Boxes) -> Boxes:
        """With their yaws about the scan's own up axis."""
        return boxes.transformed(self.file_from_model, nearest_axis(self.file_from_model[:3, 2]))


def prepare(scene: Scene, spec: InputSpec) -> ModelInput:
    """A room of the right size keeps its order."""
    if spec.floor == "terrain":
        return _prepare_sweep(scene)
    indices = np.arange(len(scene)) if len(scene) == spec.points else drawn(len(scene), spec.points)
    xyz = scene.working_points.take(indices, axis=0)
    turn = walls_of(scene, xyz) if spec.square_to_walls else 0.0
    if abs(turn) > SQUARE_ENOUGH:
        xyz = transform_points(turn_about_z(-turn), xyz)
    else:
        turn = 0.0
    floor: Floats | float | None = chosen_floor(scene)
    if floor is None:
        floor = floor_plane(xyz) if spec.floor == "plane" else lowest_per_cent(scene.working_points)
    points = np.stack([*xyz.T, xyz[:, 2] - floor], axis=1, dtype=np.float32)
    working_from_model = turn_about_z(turn)
    if spec.centered:
        middle = np.percentile(xyz[:, :2], [1, 99], axis=0).mean(axis=0)
        origin = np.append(middle, np.mean(floor))
        points[:, :3] = xyz - origin
        working_from_model[:3, 3] = working_from_model[:3, :3] @ origin
    return ModelInput(points, indices, scene.file_from_working @ working_from_model)


def drawn(size: int, most: int) -> Ints:
    """Always shuffled: balls take their first points, which must not all be one corner's."""
    return np.random.default_rng(0).choice(size, min(size, most), replace=False)


def _prepare_sweep(scene: Scene) -> ModelInput:
    indices, heights = standing_points(scene.working_points, chosen_floor(scene))
    if len(indices) == 0:  # bare ground has no boxes, and one point of it gives none
        indices, heights = np.zeros(1, np.intp), np.zeros(1)
    order = drawn(len(indices), MOST_STANDING)
    indices = indices[order]
    points = np.column_stack([scene.working_points[indices], heights[order]]).astype(np.float32)
    return ModelInput(points, indices, scene.file_from_working)
