"""Exact farthest-point sampling.

Both programs sort the points along a Morton curve into buckets, each with a bounding box and the
largest distance of its points to the picks so far. A new pick can only change the buckets whose
box is nearer than that distance, and after the first few picks those are very few.
"""

from torch import Tensor

from boxwright_kernels.runtime import as_rows, new_ints, on_gpu
from boxwright_kernels.sampling.cpu import sample_on_cpu
from boxwright_kernels.sampling.gpu import sample_on_gpu


def farthest_points(points: Tensor, count: int, *, dead_zone_squared: float = -1.0) -> Tensor:
    """Pick `count` of (B, N, 3) points, each as far as can be from those before: (B, count).

    The first pick is point 0, and ties go to the lowest index. Once every distinct point is taken,
    the remaining picks are 0. No later pick has a squared norm of `dead_zone_squared` or less.
    """
    points = as_rows(points, 3)
    if points.shape[1] == 0:
        raise ValueError("cannot sample from no points")
    picks = new_ints(points, len(points), count)
    if picks.numel():
        sample = sample_on_gpu if on_gpu(points) else sample_on_cpu
        sample(points, dead_zone_squared, picks)
    return picks
