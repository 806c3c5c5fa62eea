"""Overlap of rotated boxes, and non-maximum suppression."""

from typing import Any

from torch import Tensor

from boxwright_kernels.language import (
    Box,
    BoxBatch,
    Float,
    Floats3,
    Int,
    Ints2,
    Static,
    func,
    kernel,
    ti,
)
from boxwright_kernels.runtime import as_rows, is_serial, launch, new_ints, on_gpu

Vec2: Any = ti.types.vector(2, Float)
THREADS = 256
RUNS = 8  # threads to a row of pairs


def box_iou(first: Tensor, second: Tensor, *, birds_eye: bool = False) -> Tensor:
    """Intersection over union, (B, M, N), of (B, M, 7) and (B, N, 7) boxes or of their footprints.

    A box with no volume overlaps nothing.
    """
    is_one_set = first is second
    first, second = as_rows(first, 7), as_rows(second, 7)
    overlaps = first.new_empty(len(first), first.shape[1], second.shape[1])
    if overlaps.numel():
        launch(
            _measure_pairs, first, second, int(birds_eye), overlaps, is_serial(first), is_one_set
        )
    return overlaps


def non_maximum_suppression(overlaps: Tensor, scores: Tensor, threshold: float) -> Tensor:
    """For each of (B, M) scored items, the item that suppresses it, or itself if it survives.

    Survivors, best first, suppress whatever they overlap by more than `threshold`. Any symmetric
    (B, M, M) measure will do; zero it between classes to suppress only within them.
    """
    overlaps = as_rows(overlaps, scores.shape[1])
    order = scores.argsort(dim=1, descending=True, stable=True).int()
    winners = new_ints(overlaps, *scores.shape).fill_(-1)
    if winners.numel():
        if on_gpu(overlaps):
            launch(_sweep_with_a_block, overlaps, order, threshold, winners)
        else:
            launch(_sweep_with_a_thread, overlaps, order, threshold, winners, is_serial(order))
    return winners


@func
def _crossings(start: Float, step: Float, half: Float) -> Vec2:
    """The part of 0..1 in which start + t step lies within -half..half."""
    safe_step = ti.select(ti.abs(step) < 1e-20, 1e-20, step)
    times = ti.math.clamp((Vec2(-half, half) - start) / safe_step, 0.0, 1.0)
    return Vec2(times.min(), times.max())


@func
def _clamped_edge_area(start: Vec2, end: Vec2, half: Vec2) -> Float:
    """The integral of x dy along an edge, with both clamped to the rectangle -half..half."""
    step = end - start
    enter, leave = _crossings(start.y, step.y, half.y)
    left, right = ti.math.clamp(_crossings(start.x, step.x, half.x), enter, leave)
    begins, ends = ti.Vector([enter, left, right]), ti.Vector([left, right, leave])
    middles = ti.math.clamp(start.x + step.x * (begins + ends) / 2, -half.x, half.x)
    return step.y * middles.dot(ends - begins)


@func
def _shared_footprint(a: Box, b: Box) -> Float:
    """Clamping b's outline into a encloses their intersection, with no special case for edges."""
    center = ti.math.rotation2d(-a[6]) @ (b[:2] - a[:2])
    turn = ti.math.rotation2d(b[6] - a[6])
    along, across = turn[:, 0] * b[3] / 2, turn[:, 1] * b[4] / 2
    area = 0.0
    for _ in range(4):
        area += _clamped_edge_area(center + along - across, center + along + across, a[3:5] / 2)
        along, across = across, -along
    return area


@func
def _overlap(a: Box, b: Box, birds_eye: Int) -> Float:
    overlap = 0.0
    if birds_eye:
        a[2], a[5], b[2], b[5] = 0.0, 1.0, 0.0, 1.0
    height = ti.min(a[5], b[5], (a[5] + b[5]) / 2 - ti.abs(a[2] - b[2]))
    volumes = Vec2(a[3] * a[4] * a[5], b[3] * b[4] * b[5])
    if height > 0 and volumes.min() > 0:
        shared = ti.math.clamp(_shared_footprint(a, b) * height, 0.0, volumes.min())
        overlap = shared / (volumes.sum() - shared)
    return overlap


@kernel
def _measure_pairs(  # type: ignore[no-untyped-def]
    first: BoxBatch,
    second: BoxBatch,
    birds_eye: Int,
    overlaps: Floats3,
    serial: Static,
    twice: Static,
):
    """With `twice`, the two sets are one, and each pair is measured once for both its places."""
    ti.loop_config(block_dim=THREADS, serialize=serial)
    for run in range(overlaps.shape[0] * overlaps.shape[1] * RUNS):
        batch, i = run // RUNS // overlaps.shape[1], run // RUNS % overlaps.shape[1]
        a, start = first[batch, i], i if ti.static(twice) else 0
        reach, span = a[3:5].norm() / 2, (overlaps.shape[2] - start + RUNS - 1) // RUNS
        start += run % RUNS * span
        for j in range(start, ti.min(start + span, overlaps.shape[2])):
            b, overlap = second[batch, j], 0.0
            if (a[:2] - b[:2]).norm() < reach + b[3:5].norm() / 2:
                overlap = _overlap(a, b, birds_eye)
            overlaps[batch, i, j] = overlap
            if ti.static(twice):
                overlaps[batch, j, i] = overlap


@kernel
def _sweep_with_a_thread(  # type: ignore[no-untyped-def]
    overlaps: Floats3, order: Ints2, threshold: Float, winners: Ints2, serial: Static
):
    ti.loop_config(block_dim=1, serialize=serial)
    for b in range(order.shape[0]):
        for rank in range(order.shape[1]):
            best = order[b, rank]
            if winners[b, best] < 0:
                winners[b, best] = best
                for other in range(order.shape[1]):
                    if winners[b, other] < 0 and overlaps[b, best, other] > threshold:
                        winners[b, other] = best


@kernel
def _sweep_with_a_block(overlaps: Floats3, order: Ints2, threshold: Float, winners: Ints2):  # type: ignore[no-untyped-def]
    """Each thread owns some items, and the owner of the next best says whether that survives."""
    ti.loop_config(block_dim=THREADS)
    for thread in range(order.shape[0] * THREADS):
        b, own, size = thread // THREADS, thread % THREADS, order.shape[1]
        survives = ti.simt.block.SharedArray((2,), Int)  # used in turns, which saves a barrier
        for rank in range(size):
            best = order[b, rank]
            if best % THREADS == own:
                survives[rank % 2] = ti.select(winners[b, best] < 0, 1, 0)
            ti.simt.block.sync()
            for trip in range((size + THREADS - 1) // THREADS):
                other = trip * THREADS + own
                if survives[rank % 2] and other < size:
                    beaten = other == best or overlaps[b, best, other] > threshold
                    if beaten and winners[b, other] < 0:
                        winners[b, other] = best
