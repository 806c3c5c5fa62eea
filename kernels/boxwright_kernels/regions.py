"""Whether a point lies in a ball or in a box."""

import torch
from torch import Tensor

from boxwright_kernels.language import Float, Int, Static, Vec3, func, squared_length, ti


def box_regions(boxes: Tensor) -> Tensor:
    """(B, M, 8): the centre, the half size, and the cosine and sine of the yaw."""
    yaws = boxes[..., 6:]
    return torch.cat([boxes[..., :3], boxes[..., 3:6] / 2, yaws.cos(), yaws.sin()], dim=2)


@func
def in_ball(point: Vec3, center: Static, radius: Float) -> Int:
    return squared_length(point - Vec3(center[0], center[1], center[2])) < radius * radius


@func
def in_box_frame(point: Vec3, region: Static) -> Vec3:
    x, y, z = point - Vec3(region[0], region[1], region[2])
    return Vec3(x * region[6] + y * region[7], y * region[6] - x * region[7], z)


@func
def in_box(point: Vec3, region: Static, margin: Float) -> Int:
    inside = ti.abs(in_box_frame(point, region)) <= Vec3(region[3], region[4], region[5]) + margin
    return inside.x & inside.y & inside.z
