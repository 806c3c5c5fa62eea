"""The first K points, by index, inside each of many balls or boxes."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from boxwright_kernels.language import (
    Float,
    Floats3,
    Int,
    Ints2,
    Ints3,
    PointBatch,
    Static,
    Vec3,
    func,
    kernel,
    ti,
)
from boxwright_kernels.regions import box_regions, in_ball, in_box
from boxwright_kernels.runtime import as_rows, is_serial, launch, new_ints, on_gpu

# The grid wraps round, so its size does not depend on the extent or the unit of the points.
GRID = (64, 64, 8)
CELLS = GRID[0] * GRID[1] * GRID[2]
MOST_SEGMENTS, BLOCK = 128, 64
Cell: Any = ti.types.vector(3, Int)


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
            _group_by_segments(points, centers, radius, in_ball, groups)
        else:
            batch, size, _ = centers.shape
            lists, entries = new_ints(points, batch, CELLS, 2), new_ints(points, batch, 27 * size)
            serial = is_serial(points)
            launch(_stream_through_grid, points, centers, radius, lists, entries, *groups, serial)
    return groups


def points_in_boxes(points: Tensor, boxes: Tensor, limit: int) -> Groups:
    """The first `limit` of (B, N, 3) points inside or on each of (B, M, 7) boxes."""
    points, boxes = as_rows(points, 3), as_rows(boxes, 7)
    groups = _new_groups(points, boxes, limit)
    if points.numel() and boxes.numel():
        regions = box_regions(boxes)
        if on_gpu(points):
            _group_by_segments(points, regions, 0.0, in_box, groups)
        else:
            launch(_scan_until_full, points, regions, *groups)
    return groups


def _new_groups(points: Tensor, regions: Tensor, limit: int) -> Groups:
    """For a program to fill, unless there are no points to run it on."""
    if limit < 1:
        raise ValueError("a group needs room for at least one point")
    shape = regions.shape[:2]
    new = regions.new_empty if points.numel() else regions.new_zeros
    return Groups(new((*shape, limit), dtype=torch.int32), new(shape, dtype=torch.int32))


@func
def _pad(indices: Static, b: Int, m: Int, count: Int) -> None:
    first = ti.select(count > 0, indices[b, m, 0], 0)
    for slot in range(count, indices.shape[2]):
        indices[b, m, slot] = first


@func
def _cell_of(point: Vec3, radius: Float) -> Cell:
    # In doubles, and a little wider than the radius, so that no rounding hides a neighbour.
    scaled = ti.cast(point, ti.f64) * (0.999 / ti.cast(radius, ti.f64))
    return ti.cast(ti.floor(scaled, ti.i64), Int)


@func
def _wrapped(cell: Cell) -> Int:
    x, y, z = cell & (Cell(GRID) - 1)
    return (x * GRID[1] + y) * GRID[2] + z


@func
def _beside(home: Cell, step: Int) -> Int:
    return _wrapped(home + Cell(step // 9, step // 3 % 3, step % 3) - 1)


@kernel
def _stream_through_grid(  # type: ignore[no-untyped-def]
    points: PointBatch,
    centers: PointBatch,
    radius: Float,
    lists: Ints3,  # where each cell's entries start and stop
    entries: Ints2,
    indices: Ints3,
    counts: Ints2,
    serial: Static,
):
    """List each centre in the 27 cells round it. The points, taken in order, then read one cell."""
    ti.loop_config(block_dim=1, serialize=serial)
    for b in range(points.shape[0]):
        limit = indices.shape[2]
        for cell in range(CELLS):
            lists[b, cell, 1] = 0
        for m in range(centers.shape[1]):
            home, counts[b, m] = _cell_of(centers[b, m], radius), 0
            for step in range(27):
                cell = _beside(home, step)
                lists[b, cell, 1] = lists[b, cell, 1] + 1  # += would be atomic
        total = 0
        for cell in range(CELLS):
            total += lists[b, cell, 1]
            lists[b, cell, 0], lists[b, cell, 1] = total, total
        for m in range(centers.shape[1]):
            home = _cell_of(centers[b, m], radius)
            for step in range(27):
                cell = _beside(home, step)
                lists[b, cell, 0] = lists[b, cell, 0] - 1
                entries[b, lists[b, cell, 0]] = m

        for i in range(points.shape[1]):
            point = points[b, i]
            cell = _wrapped(_cell_of(point, radius))
            for entry in range(lists[b, cell, 0], lists[b, cell, 1]):
                m = entries[b, entry]
                count = counts[b, m]
                if count < limit:
                    # Writing a miss and not counting it is cheaper than a branch on the test.
                    indices[b, m, count] = i
                    center = centers[b, m]
                    counts[b, m] = count + in_ball(point, center, radius)
                else:  # it is full, so the list now starts after it
                    start = lists[b, cell, 0]
                    entries[b, entry], lists[b, cell, 0] = entries[b, start], start + 1
        for m in range(centers.shape[1]):
            _pad(indices, b, m, counts[b, m])


@kernel
def _scan_until_full(points: PointBatch, boxes: Floats3, indices: Ints3, counts: Ints2):  # type: ignore[no-untyped-def]
    ti.loop_config(block_dim=8)
    for b, m in ti.ndrange(boxes.shape[0], boxes.shape[1]):
        box = ti.Vector([boxes[b, m, k] for k in ti.static(range(8))])
        count = 0
        for block in range((points.shape[1] + BLOCK - 1) // BLOCK):
            start, stop, found = block * BLOCK, ti.min((block + 1) * BLOCK, points.shape[1]), 0
            for i in range(start, stop):  # with no branch, it compiles to vector code
                found |= in_box(points[b, i], box, 0.0)
            for i in range(start, stop if found else start):
                if count < indices.shape[2] and in_box(points[b, i], box, 0.0):
                    indices[b, m, count] = i
                    count += 1
            if count == indices.shape[2]:
                break
        counts[b, m] = count
        _pad(indices, b, m, count)


def _group_by_segments(
    points: Tensor, regions: Tensor, reach: float, contains: Any, groups: Groups
) -> None:
    segments = min(-(-points.shape[1] // 32), MOST_SEGMENTS)
    found = new_ints(points, len(points), segments, regions.shape[1])
    launch(_test_all_pairs, points, regions, regions.shape[2], reach, contains, found, *groups)


@kernel
def _test_all_pairs(  # type: ignore[no-untyped-def]
    points: PointBatch,
    regions: Floats3,
    width: Static,
    reach: Float,
    contains: Static,
    found: Ints3,
    indices: Ints3,
    counts: Ints2,
):
    """For a GPU: count by segments of points, and let each segment then fill its own slots.

    Neighbouring threads take neighbouring regions, so a whole warp reads the same point.
    """
    size, limit = points.shape[1], indices.shape[2]
    span = (size + found.shape[1] - 1) // found.shape[1]
    for b, segment, m in found:
        region = ti.Vector([regions[b, m, k] for k in ti.static(range(width))])
        count = 0
        for i in range(segment * span, ti.min((segment + 1) * span, size)):
            count += contains(points[b, i], region, reach)
        found[b, segment, m] = count
    for b, segment, m in found:
        region = ti.Vector([regions[b, m, k] for k in ti.static(range(width))])
        slot, i = 0, segment * span
        for earlier in range(segment):
            slot += found[b, earlier, m]
        stop = ti.min(slot + found[b, segment, m], limit)
        if segment == found.shape[1] - 1:
            counts[b, m] = stop
        while slot < stop and i < size:
            if contains(points[b, i], region, reach):
                indices[b, m, slot] = i
                slot += 1
            i += 1
    for b, m, slot in indices:
        if slot >= counts[b, m]:
            indices[b, m, slot] = ti.select(counts[b, m] > 0, indices[b, m, 0], 0)
