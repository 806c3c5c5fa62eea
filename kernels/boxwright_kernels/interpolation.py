"""Three nearest neighbours, for carrying features from coarse points to fine ones."""

from typing import Any

from torch import Tensor

from boxwright_kernels.language import (
    FLOAT_MAX,
    Int,
    PointBatch,
    Vec3,
    array_of,
    kernel,
    squared_length,
    ti,
)
from boxwright_kernels.runtime import as_rows, launch, new_ints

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
        launch(_search, queries, points, indices, distances)
    return indices, distances


@kernel
def _search(  # type: ignore[no-untyped-def]
    queries: PointBatch, points: PointBatch, indices: TripleBatch, distances: PointBatch
):
    ti.loop_config(block_dim=64)
    for b, n in ti.ndrange(queries.shape[0], queries.shape[1]):
        query = queries[b, n]
        best, nearest = Vec3(FLOAT_MAX), Triple(0)
        for i in range(points.shape[1]):
            distance = squared_length(points[b, i] - query)
            if distance < best.z:
                best.z, nearest.z = distance, i
                for slot in ti.static((1, 0)):
                    if distance < best[slot]:
                        best[slot + 1], nearest[slot + 1] = best[slot], nearest[slot]
                        best[slot], nearest[slot] = distance, i
        indices[b, n], distances[b, n] = nearest, ti.sqrt(best)
