"""Grouping on a GPU: count each segment of the points, and let it then fill its own slots."""

from typing import Any

from torch import Tensor

from boxwright_kernels.language import Float, Floats3, Ints2, Ints3, PointBatch, Static, kernel, ti
from boxwright_kernels.runtime import launch, new_ints

MOST_SEGMENTS = 128


def group_on_gpu(
    points: Tensor, regions: Tensor, reach: float, contains: Any, indices: Tensor, counts: Tensor
) -> None:
    segments = min(-(-points.shape[1] // 32), MOST_SEGMENTS)
    found = new_ints(points, len(points), segments, regions.shape[1])
    launch(
        _test_all_pairs, points, regions, regions.shape[2], reach, contains, found, indices, counts
    )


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
    """Neighbouring threads take neighbouring regions, so a whole warp reads the same point."""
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
