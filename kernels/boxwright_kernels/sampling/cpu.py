"""Sampling on a CPU: one thread a cloud, over a tree whose nodes each fill the vector registers.

A leaf holds 16 points, and a node of each level above it the bounds of 16 nodes.
All work on those lanes is unrolled and free of branches, so that it compiles to vector code.
"""

from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from boxwright_kernels.language import (
    FLOAT_MAX,
    INT_MAX,
    LANES,
    CoordinateArray,
    Float,
    Int,
    Ints2,
    PointBatch,
    Static,
    Vec3,
    array_of,
    func,
    kernel,
    lane_bit,
    lowest_lane,
    ti,
)
from boxwright_kernels.runtime import is_serial, launch, new_ints
from boxwright_kernels.sampling.buckets import (
    distance_bits,
    distance_to_bounds,
    morton_cell,
    starting_distance,
)

LEAST_DEPTH = 3
# A distance above an inverted index, so that one maximum finds the farthest and settles ties.
Rank: Any = ti.i64
RankArray: Any = array_of(ti.types.vector(LANES, Rank), 2)


def sample_on_cpu(points: Tensor, dead_zone_squared: float, picks: Tensor) -> None:
    batch, size, _ = points.shape
    # One table of nodes, level by level from the leaves up to the one root.
    counts = [-(-size // LANES)]
    while counts[-1] > 1 or len(counts) <= LEAST_DEPTH:  # each depth is compiled separately
        counts.append(-(-counts[-1] // LANES))
    firsts, nodes = torch.tensor([0, *accumulate(counts)], dtype=torch.int32)[None], sum(counts)
    side = 16 if size < 4_000 else 32 if size < 60_000 else 64 if size < 400_000 else 128
    launch(
        _sample,
        points,
        dead_zone_squared,
        side,
        new_ints(points, batch, size),
        new_ints(points, batch, side**3),
        len(counts) - 1,
        firsts,
        torch.empty(batch, nodes, 3, LANES),
        torch.empty(batch, nodes - counts[0], 3, LANES),
        torch.empty(batch, nodes, LANES, dtype=torch.int64),
        picks,
        is_serial(points),
    )


@kernel
def _sample(  # type: ignore[no-untyped-def]
    points: PointBatch,
    dead_zone_squared: Float,
    side: Int,
    places: Ints2,
    cell_starts: Ints2,
    depth: Static,
    firsts: Ints2,  # the first node of each level
    lows: CoordinateArray,  # in a leaf, the points themselves
    highs: CoordinateArray,  # leaves have none
    ranks: RankArray,  # the highest below each lane
    picks: Ints2,
    serial: Static,
):
    ti.loop_config(block_dim=1, serialize=serial)
    for b in range(points.shape[0]):
        _sort(points, b, side, places, cell_starts)
        _fill_leaves(points, b, dead_zone_squared, places, firsts[0, 1], lows, ranks)
        for level in range(1, depth + 1):
            _bound_level(b, level, firsts, lows, highs, ranks)
        pick, starts = 0, ti.Vector([firsts[0, level] for level in ti.static(range(depth + 1))])
        for k in range(picks.shape[1]):
            picks[b, k] = pick
            found = _lower(points[b, pick], b, depth, 0, starts, lows, highs, ranks)
            pick = ti.select(_distance(found) > 0, INT_MAX - ti.cast(found, Int), 0)


@func
def _sort(points: Static, b: Int, side: Int, places: Static, starts: Static) -> None:
    """A counting sort, which leaves each point's place along the curve in `places`."""
    low, high = points[b, 0], points[b, 0]
    for i in range(points.shape[1]):
        point = points[b, i]
        low, high = ti.select(point < low, point, low), ti.select(point > high, point, high)
    for cell in range(starts.shape[1]):
        starts[b, cell] = 0
    for i in range(points.shape[1]):
        cell = morton_cell(points[b, i], low, high, side)
        places[b, i] = cell
        starts[b, cell] = starts[b, cell] + 1  # += would be atomic
    total = 0
    for cell in range(starts.shape[1]):
        starts[b, cell], total = total, total + starts[b, cell]
    for i in range(points.shape[1]):
        cell = places[b, i]
        places[b, i] = starts[b, cell]
        starts[b, cell] = starts[b, cell] + 1


@func
def _fill_leaves(
    points: Static,
    b: Int,
    dead_zone_squared: Float,
    places: Static,
    leaves: Int,
    lows: Static,
    ranks: Static,
) -> None:
    size = points.shape[1]
    for i in range(leaves * LANES):
        place, index = i, 0  # spare lanes repeat point 0
        if i < size:
            place, index = places[b, i], i
        leaf, lane = place // LANES, place % LANES
        point = points[b, index]
        for axis in ti.static(range(3)):
            lows[b, leaf][axis, lane] = point[axis]
        distance = ti.select(i < size, starting_distance(point, dead_zone_squared), 0)
        ranks[b, leaf][lane] = ti.cast(distance, Rank) << 32 | INT_MAX - index


@func
def _bound_level(
    b: Int,
    level: Int,
    firsts: Static,
    lows: Static,
    highs: Static,
    ranks: Static,
) -> None:
    below, first, leaves = firsts[0, level - 1], firsts[0, level], firsts[0, 1]
    for place in range((firsts[0, level + 1] - first) * LANES):
        child, node, lane = ti.min(below + place, first - 1), first + place // LANES, place % LANES
        low, high = lows[b, child], lows[b, child]
        if level > 1:
            high = highs[b, child - leaves]
        alive = ranks[b, child] > INT_MAX
        for axis in ti.static(range(3)):
            lows[b, node][axis, lane] = -_highest(ti.select(alive, -low[axis, :], -FLOAT_MAX))
            highs[b, node - leaves][axis, lane] = _highest(
                ti.select(alive, high[axis, :], -FLOAT_MAX)
            )
        ranks[b, node][lane] = ti.select(below + place < first, _highest(ranks[b, child]), 0)


@func
def _lower(
    point: Vec3,
    b: Int,
    level: Static,
    number: Int,
    starts: Static,
    lows: Static,
    highs: Static,
    ranks: Static,
) -> Rank:
    """Lower the distances below a node, and give the highest rank there."""
    node = starts[level] + number
    low, own = lows[b, node], ranks[b, node]
    if ti.static(level == 0):
        distances = distance_bits([low[axis, :] - point[axis] for axis in ti.static(range(3))])
        ranks[b, node] = ti.min(own, ti.cast(distances, Rank) << 32 | own & INT_MAX)
    else:
        high = highs[b, node - starts[1]]
        is_near = distance_to_bounds(point, _axes(low), _axes(high)) < _distance(own)
        touched = 0
        for lane in ti.static(range(LANES)):
            touched |= lane_bit(is_near[lane], lane)
        while touched:
            lane = lowest_lane(touched)
            touched &= touched - 1
            child = number * LANES + lane
            ranks[b, node][lane] = _lower(point, b, level - 1, child, starts, lows, highs, ranks)
    return _highest(ranks[b, node])


@func
def _axes(lanes: Static):  # type: ignore[no-untyped-def]
    return lanes[0, :], lanes[1, :], lanes[2, :]


@func
def _distance(rank: Static):  # type: ignore[no-untyped-def]
    return ti.cast(rank >> 32, Int)


@func
def _highest(lanes: Static):  # type: ignore[no-untyped-def]
    """In halves: `max` would compile to one long chain, in which each step waits for the last."""
    eight = ti.select(lanes[:8] > lanes[8:], lanes[:8], lanes[8:])
    four = ti.select(eight[:4] > eight[4:], eight[:4], eight[4:])
    return ti.select(four[:2] > four[2:], four[:2], four[2:]).max()
