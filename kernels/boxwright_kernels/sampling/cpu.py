"""Sampling on a CPU: one thread a cloud, over a tree whose nodes each fill the vector registers.

A leaf holds 16 points, and a node of each level above it the bounds of 16 nodes.
Every loop over those lanes is unrolled and free of branches, so that it compiles to vector code.
"""

from itertools import accumulate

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
    LaneArray,
    Lanes,
    PointBatch,
    Static,
    Vec3,
    func,
    kernel,
    lowest_bit,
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


def sample_on_cpu(points: Tensor, dead_zone_squared: float, picks: Tensor) -> None:
    batch, size, _ = points.shape
    # One table of nodes, level by level from the leaves up to the one root.
    counts = [-(-size // LANES)]
    while counts[-1] > 1 or len(counts) <= LEAST_DEPTH:  # each depth is compiled separately
        counts.append(-(-counts[-1] // LANES))
    firsts, nodes = torch.tensor([0, *accumulate(counts)], dtype=torch.int32)[None], sum(counts)
    side = 16 if size < 4_000 else 32 if size < 30_000 else 64 if size < 400_000 else 128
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
        new_ints(points, batch, nodes, LANES),
        new_ints(points, batch, nodes, LANES),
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
    distances: LaneArray,  # the largest below each lane
    indices: LaneArray,  # the point that has it
    picks: Ints2,
    serial: Static,
):
    ti.loop_config(block_dim=1, serialize=serial)
    for b in range(points.shape[0]):
        _sort(points, b, side, places, cell_starts)
        _fill_leaves(points, b, dead_zone_squared, places, firsts[0, 1], lows, distances, indices)
        for level in range(1, depth + 1):
            _bound_level(b, level, firsts, lows, highs, distances, indices)
        pick, starts = 0, ti.Vector([firsts[0, level] for level in ti.static(range(depth + 1))])
        for k in range(picks.shape[1]):
            picks[b, k] = pick
            found = _lower(points[b, pick], b, depth, 0, starts, lows, highs, distances, indices)
            pick = ti.select(found[0] > 0, found[1], 0)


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
    distances: Static,
    indices: Static,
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
        distances[b, leaf][lane] = ti.select(
            i < size, starting_distance(point, dead_zone_squared), 0
        )
        indices[b, leaf][lane] = index


@func
def _bound_level(
    b: Int,
    level: Int,
    firsts: Static,
    lows: Static,
    highs: Static,
    distances: Static,
    indices: Static,
) -> None:
    below, first, leaves = firsts[0, level - 1], firsts[0, level], firsts[0, 1]
    for place in range((firsts[0, level + 1] - first) * LANES):
        child, node, lane = ti.min(below + place, first - 1), first + place // LANES, place % LANES
        low, high = lows[b, child], lows[b, child]
        if level > 1:
            high = highs[b, child - leaves]
        alive = distances[b, child] > 0
        for axis in ti.static(range(3)):
            lows[b, node][axis, lane] = ti.select(alive, low[axis, :], FLOAT_MAX).min()
            highs[b, node - leaves][axis, lane] = ti.select(alive, high[axis, :], -FLOAT_MAX).max()
        distance, index = _farthest_lane(distances[b, child], indices[b, child])
        distances[b, node][lane] = ti.select(below + place < first, distance, 0)
        indices[b, node][lane] = index


@func
def _lower(
    point: Vec3,
    b: Int,
    level: Static,
    number: Int,
    starts: Static,
    lows: Static,
    highs: Static,
    distances: Static,
    indices: Static,
) -> ti.math.ivec2:
    """Lower the distances below a node, and give the largest there with the point that has it."""
    node = starts[level] + number
    low, largest = lows[b, node], distances[b, node]
    if ti.static(level == 0):
        for lane in ti.static(range(LANES)):
            largest[lane] = ti.min(largest[lane], distance_bits(low[:, lane] - point))
        distances[b, node] = largest
    else:
        high, touched = highs[b, node - starts[1]], 0
        for lane in ti.static(range(LANES)):
            nearest = distance_to_bounds(point, low[:, lane], high[:, lane])
            touched |= ti.select(nearest < largest[lane], 2 << lane, 0)
        while touched:
            lane = lowest_bit(touched) - 1
            touched &= touched - 1
            child = number * LANES + lane
            distances[b, node][lane], indices[b, node][lane] = _lower(
                point, b, level - 1, child, starts, lows, highs, distances, indices
            )
    return _farthest_lane(distances[b, node], indices[b, node])


@func
def _farthest_lane(distances: Lanes, indices: Lanes) -> ti.math.ivec2:
    largest = distances.max()
    return ti.math.ivec2(largest, ti.select(distances == largest, indices, INT_MAX).min())
