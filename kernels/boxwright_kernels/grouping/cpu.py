"""Grouping on a CPU.

Balls are listed in the cells of a grid, in blocks that fill the vector registers. The points, taken
in order, each test the blocks of one cell. Boxes, which differ in size, each scan the points.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from boxwright_kernels.language import (
    LANES,
    CoordinateArray,
    Coordinates,
    Double,
    Float,
    Floats3,
    Int,
    Ints2,
    Ints3,
    LaneArray,
    PointBatch,
    Static,
    Vec3,
    func,
    kernel,
    lane_bit,
    lowest_lane,
    ti,
)
from boxwright_kernels.regions import in_ball, in_box
from boxwright_kernels.runtime import is_serial, launch, new_ints

# The grid wraps round, so its size does not depend on the extent or the unit of the points.
GRID = (64, 64, 8)
CELLS = GRID[0] * GRID[1] * GRID[2]
CORNERS = 8  # a cell is as wide as a ball, which so lies in two of them along each axis
NO_BLOCK, NOWHERE = -1, math.inf
Cell: Any = ti.types.vector(3, Int)


def fill_balls(
    points: Tensor, centers: Tensor, radius: float, indices: Tensor, counts: Tensor
) -> None:
    batch, listings = len(centers), CORNERS * centers.shape[1]
    blocks = listings // LANES + min(listings, CELLS)
    launch(
        _stream_through_grid,
        points,
        centers,
        radius,
        new_ints(points, batch, CELLS),
        new_ints(points, *points.shape[:2]),
        new_ints(points, batch, blocks),
        torch.empty(batch, blocks, 3, LANES),
        new_ints(points, batch, blocks, LANES),
        indices,
        counts,
        is_serial(points),
    )


def fill_boxes(points: Tensor, regions: Tensor, indices: Tensor, counts: Tensor) -> None:
    spare = -points.shape[1] % LANES
    blocks = functional.pad(points, (0, 0, 0, spare), value=NOWHERE).unflatten(1, (-1, LANES)).mT
    is_quick = is_serial(points) and indices.shape[2] <= LANES  # most boxes then fill at once
    launch(_scan_until_full, blocks.contiguous(), regions, indices, counts, is_quick)


@kernel
def _stream_through_grid(  # type: ignore[no-untyped-def]
    points: PointBatch,
    centers: PointBatch,
    radius: Float,
    lasts: Ints2,  # each cell's last place: a block times LANES, and a lane
    firsts: Ints2,  # the block that each point tests first
    earlier: Ints2,  # the block before each, in its cell
    listed: CoordinateArray,  # the centres of each block
    balls: LaneArray,  # and their numbers
    indices: Ints3,
    counts: Ints2,
    serial: Static,
):
    ti.loop_config(block_dim=1, serialize=serial)
    for b in range(points.shape[0]):
        # In doubles, and a little wider than a ball, so that no rounding hides a neighbour.
        scale, limit = 0.499 / ti.cast(radius, Double), indices.shape[2]
        _list_balls(centers, b, scale, lasts, earlier, listed, balls)
        for m in range(centers.shape[1]):
            counts[b, m] = 0
        for i in range(points.shape[1]):  # apart, so that the branches below need not wait for it
            firsts[b, i] = lasts[b, _wrapped(_cell_of(points[b, i], scale, 0.0))] // LANES
        for i in range(points.shape[1]):
            point, block = points[b, i], firsts[b, i]
            while block != NO_BLOCK:
                lanes, hits = listed[b, block], 0
                for lane in range(LANES):
                    hits |= lane_bit(in_ball(point, lanes[:, lane], radius), lane)
                while hits:
                    lane = lowest_lane(hits)
                    hits &= hits - 1
                    m = balls[b, block][lane]
                    count = counts[b, m]
                    if count < limit:
                        indices[b, m, count], counts[b, m] = i, count + 1
                    else:  # it is full, so no later point need meet it
                        listed[b, block][0, lane] = NOWHERE
                block = earlier[b, block]
        for m in range(centers.shape[1]):
            _pad(indices, b, m, counts[b, m])


@func
def _list_balls(
    centers: Static,
    b: Int,
    scale: Double,
    lasts: Static,
    earlier: Static,
    listed: Static,
    balls: Static,
) -> None:
    for cell in range(CELLS):
        lasts[b, cell] = NO_BLOCK * LANES + LANES - 1  # as if after a full block
    blocks = 0
    for m in range(centers.shape[1]):
        center = centers[b, m]
        first = _cell_of(center, scale, 0.5)
        for corner in range(CORNERS):
            cell = _wrapped(first + (Cell(corner, corner >> 1, corner >> 2) & 1))
            place = lasts[b, cell] + 1
            if place % LANES == 0:
                earlier[b, blocks], listed[b, blocks] = place // LANES - 1, Coordinates(NOWHERE)
                place = blocks * LANES
                blocks += 1
            lasts[b, cell] = place
            block, lane = place // LANES, place % LANES
            balls[b, block][lane] = m
            for axis in ti.static(range(3)):
                listed[b, block][axis, lane] = center[axis]


@func
def _cell_of(point: Vec3, scale: Double, back: Float) -> Cell:
    return ti.cast(ti.floor(ti.cast(point, Double) * scale - back, ti.i64), Int)


@func
def _wrapped(cell: Cell) -> Int:
    x, y, z = cell & (Cell(GRID) - 1)
    return (x * GRID[1] + y) * GRID[2] + z


@kernel
def _scan_until_full(  # type: ignore[no-untyped-def]
    blocks: CoordinateArray, boxes: Floats3, indices: Ints3, counts: Ints2, serial: Static
):
    ti.loop_config(block_dim=8, serialize=serial)
    for row in range(boxes.shape[0] * boxes.shape[1]):
        b, m = row // boxes.shape[1], row % boxes.shape[1]
        box = ti.Vector([boxes[b, m, k] for k in ti.static(range(8))])
        block, count, limit = 0, 0, indices.shape[2]
        while block < blocks.shape[1] and count < limit:
            lanes, hits = blocks[b, block], 0
            for lane in range(LANES):
                hits |= lane_bit(in_box(lanes[:, lane], box, 0.0), lane)
            while hits and count < limit:
                indices[b, m, count] = block * LANES + lowest_lane(hits)
                hits &= hits - 1
                count += 1
            block += 1
        counts[b, m] = count
        _pad(indices, b, m, count)


@func
def _pad(indices: Static, b: Int, m: Int, count: Int) -> None:
    first = ti.select(count > 0, indices[b, m, 0], 0)
    for slot in range(count, indices.shape[2]):
        indices[b, m, slot] = first
