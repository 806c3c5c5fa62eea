"""Sampling on a GPU: one block a cloud, and dozens of exact picks in each round.

A bucket's farthest point, its tip, is sure to be picked at its present distance if no bucket with
a farther tip comes within that distance of it. A round takes all such tips. Picks come at falling
distances, so sorting them by distance restores their order.

It uses only shared arrays, barriers and 32-bit atomics, so it compiles for CUDA and Vulkan alike.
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
    lowest_bit,
    ti,
)
from boxwright_kernels.runtime import launch, new_ints
from boxwright_kernels.sampling.buckets import (
    distance_bits,
    distance_to_bounds,
    morton_cell,
    starting_distance,
)

BUCKETS = 1024  # and as many threads
SIDE = 32
CELLS_A_THREAD = SIDE**3 // BUCKETS
CONTENDING = 0.85  # of the greatest squared distance; lower tips are seldom sure
WORDS = 2  # of 32 bits, each of which stands for one of a round's picks
AT_ONCE = 4  # points loaded before any is stored, so that their waits overlap
Rank: Any = ti.types.vector(2, Int)  # a distance and an index
Ranks: Any = array_of(Rank, 2)
Mask: Any = ti.types.vector(WORDS, Int)
Corners: Any = array_of(Vec3, 3)
LOW, HIGH, TIP = range(3)
block: Any = ti.simt.block


def sample_on_gpu(points: Tensor, dead_zone_squared: float, picks: Tensor) -> None:
    batch, size, _ = points.shape
    places = -(-size // (BUCKETS * AT_ONCE)) * BUCKETS * AT_ONCE
    launch(
        _sample,
        points,
        torch.stack(points.aminmax(dim=1), dim=1),
        dead_zone_squared,
        new_ints(points, batch, SIDE**3),
        points.new_empty(batch, places, 3),
        new_ints(points, batch, places, 2),
        points.new_empty(batch, BUCKETS, 3, 3),
        new_ints(points, batch, size + 32 * WORDS + 1, 2),
        picks,
    )


@kernel
def _sample(  # type: ignore[no-untyped-def]
    points: PointBatch,
    bounds: PointBatch,
    dead_zone_squared: Float,
    cells: Ints2,
    ordered: PointBatch,  # the first of every bucket, then the second of every bucket, and so on
    ranks: Ranks,  # of the ordered points
    corners: Corners,  # each bucket's LOW, HIGH and TIP
    found: Ranks,  # their number, and then the picks in the order of finding
    picks: Ints2,
):
    batch, size = points.shape[0], points.shape[1]
    for b, cell in cells:
        cells[b, cell] = 0
    for b, place in ranks:
        ordered[b, place], ranks[b, place] = points[b, 0], Rank(0)
    for b, i in points:
        cells[b, morton_cell(points[b, i], bounds[b, 0], bounds[b, 1], SIDE)] += 1
    ti.loop_config(block_dim=BUCKETS)
    for thread in range(batch * BUCKETS):
        _accumulate(cells, thread // BUCKETS, thread % BUCKETS)
    for b, i in points:
        point, members = points[b, i], (size + BUCKETS - 1) // BUCKETS
        along = ti.atomic_add(cells[b, morton_cell(point, bounds[b, 0], bounds[b, 1], SIDE)], 1)
        place = along % members * BUCKETS + along // members
        ordered[b, place] = point
        ranks[b, place] = Rank(starting_distance(point, dead_zone_squared), i)

    ti.loop_config(block_dim=BUCKETS)
    for thread in range(batch * BUCKETS):
        b, own = thread // BUCKETS, thread % BUCKETS
        _find_picks(points, ordered, ranks, corners, found, picks.shape[1], b, own)

    for b, k in picks:
        picks[b, k] = 0
    for b, k in found:
        if 0 < k <= found[b, 0][0]:
            rank, ahead = found[b, k], 0
            for other in range(1, found[b, 0][0] + 1):
                ahead += _outranks(found[b, other], rank)
            if ahead < picks.shape[1]:
                picks[b, ahead] = rank[1]


@func
def _outranks(first: Rank, second: Rank) -> Int:
    is_ahead = (first[0] > second[0]) | ((first[0] == second[0]) & (first[1] < second[1]))
    return ti.select(is_ahead, 1, 0)


@func
def _accumulate(cells: Static, b: Int, own: Int) -> None:
    """Replace each cell's count with the sum of those before it."""
    sums, total = block.SharedArray((BUCKETS,), Int), 0
    for step in range(CELLS_A_THREAD):
        total += cells[b, own * CELLS_A_THREAD + step]
    for power in ti.static(range(BUCKETS.bit_length() - 1)):
        sums[own] = total
        block.sync()
        total += ti.select(own >= 1 << power, sums[ti.max(own - (1 << power), 0)], 0)
        block.sync()
    for step in range(CELLS_A_THREAD):
        cell = (own + 1) * CELLS_A_THREAD - 1 - step
        total -= cells[b, cell]
        cells[b, cell] = total


@func
def _find_picks(
    points: Static,
    ordered: Static,
    ranks: Static,
    corners: Static,
    found: Static,
    wanted: Int,
    b: Int,
    own: Int,
) -> None:
    """Each thread looks after one bucket. Every loop with a barrier has equal trips in all."""
    tips = block.SharedArray((BUCKETS, 2), Int)
    listed = block.SharedArray((BUCKETS,), Int)
    masks = block.SharedArray((BUCKETS, WORDS), Int)
    blocked = block.SharedArray((BUCKETS,), Int)
    fresh = block.SharedArray((32 * WORDS, 4), Float)  # this round's picks, with their distances
    tally = block.SharedArray((5,), Int)
    TOUCHED, FARTHEST, CONTENDERS, SETTLED, FRESH = ti.static(range(5))

    low, high = Vec3(FLOAT_MAX), Vec3(-FLOAT_MAX)
    for member in range(ranks.shape[1] // BUCKETS):
        point, alive = ordered[b, member * BUCKETS + own], ranks[b, member * BUCKETS + own][0] > 0
        low = ti.select(alive, ti.min(low, point), low)
        high = ti.select(alive, ti.max(high, point), high)
    corners[b, own, LOW], corners[b, own, HIGH] = low, high
    tips[own, 0], tips[own, 1] = ti.select(low.x <= high.x, INT_MAX, 0), 0
    if own == 0:
        _announce(points[b, 0], Rank(INT_MAX, 0), fresh, 0, found, b, 0)
        tally[TOUCHED] = 0
    block.sync()

    count, new = 1, 1
    while new > 0:
        # List the buckets that the new picks can change, and change them.
        mask = Mask(0)
        for word in ti.static(range(WORDS)):
            for slot in range(32 * word, ti.min(32 * word + 32, new)):
                point, reach = _fresh_pick(fresh, slot)
                is_near = distance_to_bounds(point, low, high) < ti.min(reach, tips[own, 0])
                mask[word] |= ti.select(is_near, 1 << slot % 32, 0)
        if mask.any():
            entry = ti.atomic_add(tally[TOUCHED], 1)
            listed[entry] = own
            for word in ti.static(range(WORDS)):
                masks[entry, word] = mask[word]
        tally[FARTHEST], tally[CONTENDERS], tally[SETTLED] = 0, 0, 0
        block.sync()
        if own < tally[TOUCHED]:
            bucket, mask = listed[own], Mask([masks[own, w] for w in ti.static(range(WORDS))])
            tip = _lower(ordered, ranks, fresh, mask, b, bucket)
            tips[bucket, 0], tips[bucket, 1] = tip
            corners[b, bucket, TIP] = points[b, tip[1]]
        block.sync()

        # List the buckets whose tips are among the farthest.
        tip = Rank(tips[own, 0], tips[own, 1])
        if tip[0] > tally[FARTHEST]:
            ti.atomic_max(tally[FARTHEST], tip[0])
        tally[TOUCHED], tally[FRESH], blocked[own] = 0, 0, 0
        block.sync()
        farthest = tally[FARTHEST]
        if tip[0] > 0 and ti.bit_cast(tip[0], Float) >= CONTENDING * ti.bit_cast(farthest, Float):
            listed[ti.atomic_add(tally[CONTENDERS], 1)] = own
        if count >= wanted:
            settled = 0
            for trip in range((count + BUCKETS - 1) // BUCKETS):
                k = trip * BUCKETS + own
                settled += ti.select(
                    k < count and found[b, 1 + ti.min(k, count - 1)][0] > farthest, 1, 0
                )
            ti.atomic_add(tally[SETTLED], settled)
        block.sync()

        # Take each tip that no farther bucket comes near.
        is_done = tally[SETTLED] >= wanted or count >= points.shape[1]
        contenders = ti.select(is_done, 0, tally[CONTENDERS])
        for trip in range((contenders * contenders + BUCKETS - 1) // BUCKETS):
            pair = ti.min(trip * BUCKETS + own, contenders * contenders - 1)
            ours, theirs = listed[pair // contenders], listed[pair % contenders]
            apart = distance_to_bounds(
                corners[b, ours, TIP], corners[b, theirs, LOW], corners[b, theirs, HIGH]
            )
            rival = Rank(tips[theirs, 0], tips[theirs, 1])
            if apart < tips[ours, 0] and _outranks(rival, Rank(tips[ours, 0], tips[ours, 1])):
                blocked[ours] = 1
        block.sync()
        if own < contenders and not blocked[listed[own]]:
            bucket, slot = listed[own], ti.atomic_add(tally[FRESH], 1)
            if slot < 32 * WORDS:
                tip = Rank(tips[bucket, 0], tips[bucket, 1])
                _announce(corners[b, bucket, TIP], tip, fresh, slot, found, b, count)
        block.sync()
        new = ti.min(tally[FRESH], 32 * WORDS)
        count += new
    found[b, 0] = Rank(count, 0)


@func
def _announce(
    point: Vec3, rank: Rank, fresh: Static, slot: Int, found: Static, b: Int, before: Int
) -> None:
    for axis in ti.static(range(3)):
        fresh[slot, axis] = point[axis]
    fresh[slot, 3], found[b, 1 + before + slot] = ti.bit_cast(rank[0], Float), rank


@func
def _fresh_pick(fresh: Static, slot: Int):  # type: ignore[no-untyped-def]
    return Vec3(fresh[slot, 0], fresh[slot, 1], fresh[slot, 2]), ti.bit_cast(fresh[slot, 3], Int)


@func
def _lower(ordered: Static, ranks: Static, fresh: Static, mask: Mask, b: Int, bucket: Int) -> Rank:
    """Lower a bucket's distances by the picks in `mask`, and give its new tip."""
    tip = Rank(0)
    for chunk in range(ranks.shape[1] // (BUCKETS * AT_ONCE)):
        first = chunk * AT_ONCE * BUCKETS + bucket
        xyz = ti.Matrix.rows([ordered[b, first + i * BUCKETS] for i in ti.static(range(AT_ONCE))])
        held = ti.Matrix.rows([ranks[b, first + i * BUCKETS] for i in ti.static(range(AT_ONCE))])
        for word in ti.static(range(WORDS)):
            left = mask[word]
            while left:
                point, reach = _fresh_pick(fresh, 32 * word + lowest_bit(left))
                left &= left - 1
                for i in ti.static(range(AT_ONCE)):
                    # A point that is farther from the pick than its reach may yet come before it.
                    apart = distance_bits(xyz[i, :] - point)
                    held[i, 0] = ti.select(apart < reach, ti.min(held[i, 0], apart), held[i, 0])
        for i in ti.static(range(AT_ONCE)):
            ranks[b, first + i * BUCKETS][0] = held[i, 0]
            tip = ti.select(_outranks(held[i, :], tip), held[i, :], tip)
    return tip
