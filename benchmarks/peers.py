"""What a careful user would write with NumPy, SciPy and torch for the operations on boxes."""

import numpy as np
import torch
from scipy.spatial import cKDTree


def ball_query(points, centers, radius):
    return cKDTree(points).query_ball_point(centers, radius, return_sorted=True, workers=-1)


def count_points_in_boxes(points, boxes):
    points, counts = torch.from_numpy(points), []
    for box in torch.from_numpy(boxes):
        cos, sin = box[6].cos(), box[6].sin()
        turn = torch.tensor([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        counts.append((((points - box[:3]) @ turn).abs() <= box[3:6] / 2).all(1).sum())
    return counts


def axis_aligned_iou(boxes):
    """Less work than the rotated IoU that it is timed against."""
    low, high = boxes[:, :3] - boxes[:, 3:6] / 2, boxes[:, :3] + boxes[:, 3:6] / 2
    shared = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(2)
    volumes = boxes[:, 3:6].prod(1)
    return shared / (volumes[:, None] + volumes - shared)


def non_maximum_suppression(overlaps, scores, threshold):
    left, kept = np.argsort(-scores), []
    while len(left):
        kept.append(left[0])
        left = left[1:][overlaps[left[0], left[1:]] <= threshold]
    return kept
