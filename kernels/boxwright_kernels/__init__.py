"""Point and box operations as Taichi programs.

Every operation is batched, reads torch tensors in place, and returns indices for torch to gather.
Points are (B, N, 3). Boxes are (B, M, 7): centre, full size, and yaw anticlockwise about +z.
"""

from boxwright_kernels.grouping import Groups, ball_query, points_in_boxes
from boxwright_kernels.interpolation import three_nearest
from boxwright_kernels.overlap import box_iou, non_maximum_suppression
from boxwright_kernels.pooling import points_iou, points_pool
from boxwright_kernels.rendering import render_views
from boxwright_kernels.runtime import Backend, BackendUnavailable, use_backend
from boxwright_kernels.sampling import farthest_points

__all__ = [
    "Backend",
    "BackendUnavailable",
    "Groups",
    "ball_query",
    "box_iou",
    "farthest_points",
    "non_maximum_suppression",
    "points_in_boxes",
    "points_iou",
    "points_pool",
    "render_views",
    "three_nearest",
    "use_backend",
]
