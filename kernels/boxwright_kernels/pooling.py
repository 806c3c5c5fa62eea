"""STD's operations: PointsIoU, and the voxels of PointsPool."""

import torch
from torch import Tensor

from boxwright_kernels.grouping import Groups
from boxwright_kernels.language import (
    Floats3,
    Int,
    Ints2,
    Ints3,
    PointBatch,
    Static,
    Vec3,
    kernel,
    ti,
)
from boxwright_kernels.regions import box_regions, in_ball, in_box, in_box_frame
from boxwright_kernels.runtime import as_rows, launch, new_ints

BALL, BOX = 4, 8


def points_iou(points: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """(B, M, K): of (B, N, 3) points, those in both of two regions over those in either.

    Regions are (B, M or K, 4) balls of centre and radius, or (B, M or K, 7) boxes.
    """
    points = as_rows(points, 3)
    overlaps = points.new_zeros(len(points), first.shape[1], second.shape[1])
    if overlaps.numel() and points.numel():
        ours = _members(points, first)
        launch(_compare, *ours, *(ours if second is first else _members(points, second)), overlaps)
    return overlaps


def points_pool(points: Tensor, boxes: Tensor, grid: int, limit: int) -> Groups:
    """The first `limit` of (B, N, 3) points in each voxel of (B, M, 7) boxes.

    The groups are (B, M * grid ** 3), with the box's x slowest and z fastest. Spare slots are 0.
    """
    points, regions = as_rows(points, 3), box_regions(as_rows(boxes, 7))
    shape = (len(points), regions.shape[1] * grid**3)
    groups = Groups(new_ints(points, *shape, limit).zero_(), new_ints(points, *shape).zero_())
    if points.numel() and groups.indices.numel():
        launch(_fill_voxels, points, regions, grid, *groups)
    return groups


def _members(points: Tensor, regions: Tensor) -> tuple[Tensor, Tensor]:
    """One bit for each point, and the (B, M, 4) ball round each region."""
    if regions.shape[2] == BALL:
        regions = bounds = as_rows(regions, BALL)
    else:
        regions = box_regions(as_rows(regions, 7))
        bounds = torch.cat([regions[..., :3], regions[..., 3:6].norm(dim=2, keepdim=True)], dim=2)
    bits = new_ints(points, *regions.shape[:2], -(-points.shape[1] // 32))
    launch(_mark, points, regions, regions.shape[2], bits)
    return bits, bounds


@kernel
def _mark(points: PointBatch, regions: Floats3, width: Static, bits: Ints3):  # type: ignore[no-untyped-def]
    ti.loop_config(block_dim=256)
    for b, m, word in bits:
        region = ti.Vector([regions[b, m, k] for k in ti.static(range(width))])
        found = 0
        for i in range(word * 32, ti.min(word * 32 + 32, points.shape[1])):
            inside = 0
            if ti.static(width == BALL):
                inside = in_ball(points[b, i], region, region[3])
            else:
                inside = in_box(points[b, i], region, 0.0)
            found = (found << 1) | ti.select(inside, 1, 0)
        bits[b, m, word] = found


@kernel
def _compare(  # type: ignore[no-untyped-def]
    ours: Ints3, our_bounds: Floats3, theirs: Ints3, their_bounds: Floats3, overlaps: Floats3
):
    ti.loop_config(block_dim=256)
    for b, i, j in overlaps:
        apart = Vec3([our_bounds[b, i, k] - their_bounds[b, j, k] for k in ti.static(range(3))])
        both, either = 0, 0
        if apart.norm() <= 1.001 * (our_bounds[b, i, 3] + their_bounds[b, j, 3]):
            for word in range(ours.shape[2]):
                both += ti.math.popcnt(ours[b, i, word] & theirs[b, j, word])
                either += ti.math.popcnt(ours[b, i, word] | theirs[b, j, word])
        overlaps[b, i, j] = both / ti.max(either, 1)


@kernel
def _fill_voxels(points: PointBatch, boxes: Floats3, grid: Int, indices: Ints3, counts: Ints2):  # type: ignore[no-untyped-def]
    ti.loop_config(block_dim=8)
    for b, m in ti.ndrange(boxes.shape[0], boxes.shape[1]):
        box = ti.Vector([boxes[b, m, k] for k in ti.static(range(BOX))])
        for i in range(points.shape[1]):
            if in_box(points[b, i], box, 0.0):
                shares = in_box_frame(points[b, i], box) / ti.max(box[3:6], 1e-9) / 2 + 0.5
                x, y, z = ti.min(ti.cast(shares * grid, Int), grid - 1)
                voxel = ((m * grid + x) * grid + y) * grid + z
                count = counts[b, voxel]
                if count < indices.shape[2]:
                    indices[b, voxel, count] = i
                    counts[b, voxel] = count + 1
