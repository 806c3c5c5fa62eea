"""Three nearest neighbours, for carrying features from coarse points to fine ones."""

from typing import Any

from torch import Tensor

from boxwright_kernels.language import (
    FLOAT_MAX,
    Int,
    Ints2,
    PointBatch,
    Static,
    Vec3,
    array_of,
    kernel,
    squared_length,
    ti,
)
from boxwright_kernels.runtime import as_rows, is_serial, launch, new_ints

FEW_QUERIES = 2048
Triple: Any = ti.types.vector(3, Int)
TripleBatch: Any = array_of(Triple, 2)


def three_nearest(queries: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Indices into (B, M, 3) points and distances, both (B, N, 3), for (B, N, 3) queries.

    The nearest comes first, and ties go to the lowest index. With fewer than three points, the
    spare slots hold index 0 at a vast distance.
    """
    queries, points = as_rows(queries, 3), as_rows(points, 3)
    if points.shape[1] == 0:
        raise ValueError("cannot find neighbours among no points")
    indices, distances = new_ints(queries, *queries.shape), queries.new_empty(queries.shape)
    if queries.numel():
        serial = is_serial(queries) and queries.shape[1] <= FEW_QUERIES
        order = points[..., 0].argsort(dim=1)
        points = points.take_along_dim(order[..., None], dim=1)
        launch(_search, queries, points, order.int(), indices, distances, serial)
    return indices, distances


@kernel
def _search(  # type: ignore[no-untyped-def]
    queries: PointBatch,
    points: PointBatch,
    order: Ints2,
    indices: TripleBatch,
    distances: PointBatch,
    serial: Static,
):
    """The points are sorted by x. Walk both ways from the query until x alone is too far."""
    ti.loop_config(block_dim=64, serialize=serial)
    for row in range(queries.shape[0] * queries.shape[1]):
        b, n = row // queries.shape[1], row % queries.shape[1]
        query = queries[b, n]
        low, high = 0, points.shape[1]
        while low < high:
            middle = (low + high) // 2
            before = points[b, middle].x < query.x
            low, high = ti.select(before, middle + 1, low), ti.select(before, high, middle)
        best, nearest = Vec3(FLOAT_MAX), Triple(0)
        for step in ti.static((1, -1)):
            at = low + min(step, 0)
            while 0 <= at < points.shape[1]:
                offset = points[b, at] - query
                if offset.x * offset.x > best.z:
                    break
                distance = squared_length(offset)
                if distance <= best.z:
                    i = order[b, at]
                    for slot in ti.static((2, 1, 0)):
                        if distance < best[slot] or (distance == best[slot] and i < nearest[slot]):
                            if ti.static(slot < 2):
                                best[slot + 1], nearest[slot + 1] = best[slot], nearest[slot]
                            best[slot], nearest[slot] = distance, i
                at += step
        indices[b, n], distances[b, n] = nearest, ti.sqrt(best)
