"""Sampling on a GPU: sort the points into buckets, search them, and put the picks in order.

It uses only shared arrays, barriers and 32-bit atomics, so it compiles for CUDA and Vulkan alike.
"""

from typing import Any

import torch
from torch import Tensor

from boxwright_kernels.language import (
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
    morton_cell,
    starting_distance,
)
from boxwright_kernels.sampling.rounds import (
    AT_ONCE,
    BUCKETS,
    MOST_A_ROUND,
    Rank,
    Search,
    block,
    outranks,
)

SIDE = 32
CELLS_A_THREAD = SIDE**3 // BUCKETS
Ranks: Any = array_of(Rank, 2)
Corners: Any = array_of(Vec3, 3)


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
        new_ints(points, batch, size + MOST_A_ROUND + 1, 2),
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
    corners: Corners,  # each bucket's bounds and tip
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
        search = ti.static(Search(points, ordered, ranks, corners, found).run)
        search(thread // BUCKETS, thread % BUCKETS, picks.shape[1])

    # Picks come at falling distances, so a pick's place is the number that outrank it.
    for b, k in picks:
        picks[b, k] = 0
    for b, k in found:
        if 0 < k <= found[b, 0][0]:
            rank, ahead = found[b, k], 0
            for other in range(1, found[b, 0][0] + 1):
                ahead += outranks(found[b, other], rank)
            if ahead < picks.shape[1]:
                picks[b, ahead] = rank[1]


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
