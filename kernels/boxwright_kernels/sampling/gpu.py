"""Sampling on a GPU: one block a cloud, one thread a bucket, five barriers a pick.

It uses only shared arrays, barriers and 32-bit atomics, so it compiles for CUDA and Vulkan alike.
All threads make equal trips round every loop, which software Vulkan needs.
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
    Vec3,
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

THREADS = 512
WARP = 32
CELLS_A_SIDE = 64
block: Any = ti.simt.block


def sample_on_gpu(points: Tensor, dead_zone_squared: float, picks: Tensor) -> None:
    batch, size, _ = points.shape
    cells = new_ints(points, batch, size)
    launch(_find_cells, points, torch.stack(points.aminmax(dim=1), dim=1), cells)
    order = cells.argsort(dim=1).int()
    ordered = points.gather(1, order.long()[..., None].expand(-1, -1, 3))
    launch(_sample, points, ordered, order, dead_zone_squared, cells, picks)


@kernel
def _find_cells(points: PointBatch, bounds: PointBatch, cells: Ints2):  # type: ignore[no-untyped-def]
    for b, i in cells:
        cells[b, i] = morton_cell(points[b, i], bounds[b, 0], bounds[b, 1], CELLS_A_SIDE)


@kernel
def _sample(  # type: ignore[no-untyped-def]
    points: PointBatch,
    ordered: PointBatch,
    indices: Ints2,
    dead_zone_squared: Float,
    distances: Ints2,
    picks: Ints2,
):
    ti.loop_config(block_dim=THREADS)
    for thread in range(points.shape[0] * THREADS):
        b, own = thread // THREADS, thread % THREADS
        size = points.shape[1]
        bucket_size = (size + THREADS - 1) // THREADS
        bucket_distance = block.SharedArray((THREADS,), Int)
        bucket_index = block.SharedArray((THREADS,), Int)
        touched = block.SharedArray((THREADS,), Int)
        lane_distance = block.SharedArray((WARP,), Int)
        touched_count = block.SharedArray((1,), Int)
        farthest = block.SharedArray((1,), Int)
        winner = block.SharedArray((1,), Int)

        low, high, largest = Vec3(FLOAT_MAX), Vec3(-FLOAT_MAX), 0
        for member in range(bucket_size):
            place = ti.min(own * bucket_size + member, size - 1)  # spare places repeat the last
            low, high = ti.min(low, ordered[b, place]), ti.max(high, ordered[b, place])
            distance = starting_distance(ordered[b, place], dead_zone_squared)
            distances[b, place] = distance
            largest = ti.max(largest, distance)
        bucket_distance[own], bucket_index[own], touched_count[0] = largest, 0, 0
        block.sync()

        pick = 0
        for k in range(picks.shape[1]):
            if own == 0:
                picks[b, k] = pick
            point = points[b, pick]

            # List the buckets that the pick can change.
            if distance_to_bounds(point, low, high) < bucket_distance[own]:
                touched[ti.atomic_add(touched_count[0], 1)] = own
                bucket_distance[own], bucket_index[own] = 0, INT_MAX
            lane_distance[own % WARP], farthest[0] = 0, 0
            block.sync()

            # The whole block lowers their distances.
            work = touched_count[0] * bucket_size
            trips = (work + THREADS - 1) // THREADS
            winner[0] = INT_MAX
            for trip in range(trips):
                item = trip * THREADS + own
                if item < work:
                    bucket = touched[item // bucket_size]
                    place = ti.min(bucket * bucket_size + item % bucket_size, size - 1)
                    distance = ti.min(distances[b, place], distance_bits(ordered[b, place] - point))
                    distances[b, place] = distance
                    ti.atomic_max(bucket_distance[bucket], distance)
            block.sync()

            # Find which point holds each new maximum, and begin the maximum over all buckets.
            for trip in range(trips):
                item = trip * THREADS + own
                if item < work:
                    bucket = touched[item // bucket_size]
                    place = ti.min(bucket * bucket_size + item % bucket_size, size - 1)
                    if distances[b, place] == bucket_distance[bucket]:
                        ti.atomic_min(bucket_index[bucket], indices[b, place])
            largest = bucket_distance[own]
            ti.atomic_max(lane_distance[own % WARP], largest)
            touched_count[0] = 0
            block.sync()

            if own < WARP:
                ti.atomic_max(farthest[0], lane_distance[own])
            block.sync()

            if largest == farthest[0]:
                ti.atomic_min(winner[0], ti.select(largest > 0, bucket_index[own], 0))
            block.sync()
            pick = winner[0]
