"""From a model's proposals to the boxes that survive."""

import torch
from torch import Tensor

from boxwright_core.models.cards import Suppression
from boxwright_core.models.family import Proposals
from boxwright_kernels import box_iou, non_maximum_suppression, points_in_boxes

EMPTY = -1


def suppress(
    proposals: Proposals, xyz: Tensor, rules: Suppression, *, within_class: bool = False
) -> Tensor:
    """(B, M): each proposal's own index if it survives, its suppressor's, or `EMPTY`."""
    boxes = proposals.boxes
    filled = points_in_boxes(xyz, boxes, rules.min_points).counts >= rules.min_points
    compared = _bounds(boxes) if rules.by_bounds else boxes
    overlaps = box_iou(compared, compared) * filled[:, :, None]
    if within_class:
        classes = proposals.class_probabilities.argmax(2)
        overlaps *= classes[:, :, None] == classes[:, None]
    winners = non_maximum_suppression(overlaps, proposals.objectness, rules.max_overlap)
    return torch.where(filled, winners, EMPTY)


def _bounds(boxes: Tensor) -> Tensor:
    *center, length, width, height, yaw = boxes.unbind(2)
    cos, sin = yaw.cos().abs(), yaw.sin().abs()
    sizes = (length * cos + width * sin, length * sin + width * cos, height)
    return torch.stack([*center, *sizes, torch.zeros_like(yaw)], dim=2)
