"""The first K points, by index, inside each of many balls or boxes."""

from typing import NamedTuple

import torch
from torch import Tensor

from boxwright_kernels.grouping.cpu import fill_balls, fill_boxes
from boxwright_kernels.grouping.gpu import group_on_gpu
from boxwright_kernels.regions import box_regions, in_ball, in_box
from boxwright_kernels.runtime import as_rows, on_gpu


class Groups(NamedTuple):
    indices: Tensor
    """(B, M, K). Spare slots repeat the first member; an empty group is all zeros."""
    counts: Tensor
    """(B, M) members found, at most K."""


def ball_query(points: Tensor, centers: Tensor, radius: float, limit: int) -> Groups:
    """The first `limit` of (B, N, 3) points strictly within `radius` of (B, M, 3) centres."""
    points, centers = as_rows(points, 3), as_rows(centers, 3)
    groups = _new_groups(points, centers, limit)
    if points.numel() and centers.numel():
        if on_gpu(points):
            group_on_gpu(points, centers, radius, in_ball, *groups)
        else:
            fill_balls(points, centers, radius, *groups)
    return groups


def points_in_boxes(points: Tensor, boxes: Tensor, limit: int) -> Groups:
    """The first `limit` of (B, N, 3) points inside or on each of (B, M, 7) boxes."""
    points, boxes = as_rows(points, 3), as_rows(boxes, 7)
    groups = _new_groups(points, boxes, limit)
    if points.numel() and boxes.numel():
        regions = box_regions(boxes)
        if on_gpu(points):
            group_on_gpu(points, regions, 0.0, in_box, *groups)
        else:
            fill_boxes(points, regions, *groups)
    return groups


def _new_groups(points: Tensor, regions: Tensor, limit: int) -> Groups:
    """For a program to fill, unless there are no points to run it on."""
    if limit < 1:
        raise ValueError("a group needs room for at least one point")
    shape = regions.shape[:2]
    new = regions.new_empty if points.numel() else regions.new_zeros
    return Groups(new((*shape, limit), dtype=torch.int32), new(shape, dtype=torch.int32))
