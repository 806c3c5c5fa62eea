"""Motions and changes of unit as 4x4 float64 matrices, named `target_from_source`."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from boxwright_core.arrays import Floats

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
AXES: dict[Axis, Floats] = dict(
    zip(get_args(Axis), np.vstack([np.eye(3), -np.eye(3)]), strict=True)
)


def translation(offset: ArrayLike) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turns_about(axis: int, angles: Floats) -> Floats:
    """(N, 3, 3), anticlockwise about x, y or z."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turns = np.tile(np.eye(3), (len(angles), 1, 1))
    turns[:, first, first] = turns[:, second, second] = np.cos(angles)
    turns[:, second, first], turns[:, first, second] = np.sin(angles), -np.sin(angles)
    return turns


def turn_about_z(angle: float) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = turns_about(2, np.array([angle]))[0]
    return matrix


def scaling(factor: float) -> Floats:
    return np.diag([factor, factor, factor, 1.0])


def scale_of(target_from_source: Floats) -> float:
    """Rounded, so that a turn alone gives exactly 1."""
    return float(f"{np.linalg.norm(target_from_source[:3, 0]):.14g}")


def transform_points(target_from_source: Floats, points: Floats) -> Floats:
    return np.asarray(points @ target_from_source[:3, :3].T + target_from_source[:3, 3])


def wrap_angle(angles: ArrayLike) -> Floats:
    """Into -pi..pi. Angles that are there already keep their exact value."""
    values = np.asarray(angles, np.float64)
    return np.asarray(values - 2 * np.pi * np.round(values / (2 * np.pi)))


def file_from_z_up(up: Axis) -> Floats:
    """(3, 3): the quarter or half turn that takes +z to `up`. It keeps x, unless that is up."""
    ahead = AXES["y" if "x" in up else "x"]
    return np.asarray(np.column_stack([ahead, np.cross(AXES[up], ahead), AXES[up]]) + 0.0)


def nearest_axis(direction: Floats) -> Axis:
    return max(AXES, key=lambda axis: float(AXES[axis] @ direction))
