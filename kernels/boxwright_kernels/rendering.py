"""Depth pictures of small clouds, for RotationNet."""

from typing import Any

from torch import Tensor

from boxwright_kernels.language import Float, Int, PointBatch, array_of, kernel, ti
from boxwright_kernels.runtime import as_rows, launch

Cameras: Any = array_of(ti.types.matrix(3, 3, Float), 1)
Pictures: Any = array_of(Float, 4)


def render_views(points: Tensor, cameras: Tensor, size: int) -> Tensor:
    """(B, V, size, size) parallel views of (B, N, 3) points that lie in the unit ball.

    The rows of the (V, 3, 3) cameras point right, down, and towards the viewer. A point covers
    2 by 2 pixels, with a value from 1/3 at the back of the ball to 1 at its front. Empty is 0.
    """
    points = as_rows(points, 3)
    pictures = points.new_zeros(len(points), len(cameras), size, size)
    if points.numel() and pictures.numel():
        launch(_splat, points, as_rows(cameras, 3), pictures)
    return pictures


@kernel
def _splat(points: PointBatch, cameras: Cameras, pictures: Pictures):  # type: ignore[no-untyped-def]
    ti.loop_config(block_dim=4)
    for b, view in ti.ndrange(pictures.shape[0], pictures.shape[1]):
        size, camera = pictures.shape[2], cameras[view]
        for i in range(points.shape[1]):
            seen = camera @ points[b, i]
            corner = ti.cast((seen.xy + 1) * ((size - 1) / 2), Int)
            column, row = ti.max(ti.min(corner, size - 2), 0)
            for down, right in ti.static(ti.ndrange(2, 2)):
                before = pictures[b, view, row + down, column + right]
                pictures[b, view, row + down, column + right] = ti.max(before, (seen.z + 2) / 3)
