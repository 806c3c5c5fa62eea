"""Sampling on a CPU: one thread a cloud, over a tree whose nodes each fill the vector registers.

A leaf holds 16 points, a branch the bounds of 16 leaves, and a root the bounds of 16 branches.
Every loop over those lanes is unrolled and free of branches, so that it compiles to vector code.
"""

from typing import Any

import torch
from torch import Tensor

from boxwright_kernels.language import (
    FLOAT_MAX,
    INT_MAX,
    Float,
    Int,
    Ints2,
    PointBatch,
    Static,
    Vec3,
    array_of,
    func,
    kernel,
    ti,
)
from boxwright_kernels.runtime import launch, new_ints
from boxwright_kernels.sampling.buckets import (
    distance_bits,
    distance_to_bounds,
    morton_cell,
    starting_distance,
)

LANES = 16
Lanes: Any = ti.types.vector(LANES, Int)
LaneArray: Any = array_of(Lanes, 2)
CoordinateArray: Any = array_of(ti.types.matrix(3, LANES, Float), 2)


def sample_on_cpu(points: Tensor, dead_zone_squared: float, picks: Tensor) -> None:
    batch, size, _ = points.shape
    roots = -(-size // LANES**3)
    # One table of nodes: roots, branches, then leaves. Lane k of node n is node roots + 16 n + k.
    inner = roots * (1 + LANES)
    nodes = inner + roots * LANES**2
    side = 16 if size < 8_000 else 32 if size < 100_000 else 64
    launch(
        _sample,
        points,
        dead_zone_squared,
        side,
        new_ints(points, batch, size),
        new_ints(points, batch, side**3),
        roots,
        torch.empty(batch, nodes, 3, LANES),
        torch.empty(batch, inner, 3, LANES),
        new_ints(points, batch, nodes, LANES),
        new_ints(points, batch, nodes, LANES),
        picks,
    )


@kernel
def _sample(  # type: ignore[no-untyped-def]
    points: PointBatch,
    dead_zone_squared: Float,
    side: Int,
    places: Ints2,
    cell_starts: Ints2,
    roots: Int,
    lows: CoordinateArray,  # in a leaf, the points themselves
    highs: CoordinateArray,
    distances: LaneArray,  # the largest below each lane
    indices: LaneArray,  # the point that has it
    picks: Ints2,
):
    ti.loop_config(block_dim=1)
    for b in range(points.shape[0]):
        _sort(points, b, side, places, cell_starts)
        _fill_leaves(points, b, dead_zone_squared, places, highs.shape[1], lows, distances, indices)
        _bound_nodes(b, roots, lows, highs, distances, indices)
        pick = 0
        for k in range(picks.shape[1]):
            picks[b, k] = pick
            pick = _add_pick(points[b, pick], b, roots, lows, highs, distances, indices)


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
    first_leaf: Int,
    lows: Static,
    distances: Static,
    indices: Static,
) -> None:
    size = points.shape[1]
    for i in range((lows.shape[1] - first_leaf) * LANES):
        place, index = i, 0  # spare lanes repeat point 0
        if i < size:
            place, index = places[b, i], i
        leaf, lane = first_leaf + place // LANES, place % LANES
        point = points[b, index]
        for axis in ti.static(range(3)):
            lows[b, leaf][axis, lane] = point[axis]
        distances[b, leaf][lane] = ti.select(
            i < size, starting_distance(point, dead_zone_squared), 0
        )
        indices[b, leaf][lane] = index


@func
def _bound_nodes(
    b: Int, roots: Int, lows: Static, highs: Static, distances: Static, indices: Static
) -> None:
    children = lows.shape[1] - roots
    for step in range(children):
        place = children - 1 - step
        child, node, lane = roots + place, place // LANES, place % LANES
        low, high = lows[b, child], lows[b, child]
        if child < highs.shape[1]:
            high = highs[b, child]
        alive = distances[b, child] > 0
        for axis in ti.static(range(3)):
            lows[b, node][axis, lane] = ti.select(alive, low[axis, :], FLOAT_MAX).min()
            highs[b, node][axis, lane] = ti.select(alive, high[axis, :], -FLOAT_MAX).max()
        _report(b, node, lane, distances[b, child], indices[b, child], distances, indices)


@func
def _add_pick(
    point: Vec3, b: Int, roots: Int, lows: Static, highs: Static, distances: Static, indices: Static
) -> Int:
    """Lower the distances that `point` lowers, and return the point that is farthest now."""
    farthest, pick = 0, 0
    for root in range(roots):
        branches = _touched_lanes(point, b, root, lows, highs, distances)
        while branches:
            branch_lane = _lowest_bit(branches)
            branches &= branches - 1
            branch = roots + root * LANES + branch_lane
            leaves = _touched_lanes(point, b, branch, lows, highs, distances)
            while leaves:
                leaf_lane = _lowest_bit(leaves)
                leaves &= leaves - 1
                leaf = roots + branch * LANES + leaf_lane
                members, lowered = lows[b, leaf], distances[b, leaf]
                for lane in ti.static(range(LANES)):
                    lowered[lane] = ti.min(lowered[lane], distance_bits(members[:, lane] - point))
                distances[b, leaf] = lowered
                _report(b, branch, leaf_lane, lowered, indices[b, leaf], distances, indices)
            _report(
                b, root, branch_lane, distances[b, branch], indices[b, branch], distances, indices
            )
        distance, index = _farthest_lane(distances[b, root], indices[b, root])
        if distance > farthest or (distance == farthest and index < pick):
            farthest, pick = distance, index
    return pick


@func
def _touched_lanes(
    point: Vec3, b: Int, node: Int, lows: Static, highs: Static, distances: Static
) -> Int:
    low, high, largest = lows[b, node], highs[b, node], distances[b, node]
    touched = 0
    for lane in ti.static(range(LANES)):
        nearest = distance_to_bounds(point, low[:, lane], high[:, lane])
        touched |= ti.select(nearest < largest[lane], 1 << lane, 0)
    return touched


@func
def _farthest_lane(distances: Lanes, indices: Lanes) -> ti.math.ivec2:
    largest = distances.max()
    return ti.math.ivec2(largest, ti.select(distances == largest, indices, INT_MAX).min())


@func
def _report(
    b: Int,
    node: Int,
    lane: Int,
    child_distances: Lanes,
    child_indices: Lanes,
    distances: Static,
    indices: Static,
) -> None:
    distances[b, node][lane], indices[b, node][lane] = _farthest_lane(
        child_distances, child_indices
    )


@func
def _lowest_bit(mask: Int) -> Int:
    return ti.math.popcnt((mask & -mask) - 1)
