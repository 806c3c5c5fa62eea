"""From a model's proposals to the boxes that survive."""

from typing import NamedTuple

import torch
from torch import Tensor

from boxwright_core.models.box_rows import axis_aligned
from boxwright_core.models.cards import Suppression
from boxwright_core.models.family import Proposals
from boxwright_kernels import box_iou, non_maximum_suppression, points_in_boxes

EMPTY = -1
MERGED_INTO_ONE = 0.45  # two survivors can be averaged towards the same neighbours


class Survivors(NamedTuple):
    winners: Tensor
    """(B, M): each proposal's own index if it survives, its suppressor's, or `EMPTY`."""
    final: Proposals
    """Each proposal as it comes out if it survives."""


def filled(proposals: Proposals, xyz: Tensor, rules: Suppression) -> Tensor:
    """(B, M): whether each holds enough points to take part."""
    return points_in_boxes(xyz, proposals.boxes, rules.min_points).counts >= rules.min_points


@torch.inference_mode()
def suppress(
    proposals: Proposals, filled: Tensor, rules: Suppression, *, within_class: bool = False
) -> Survivors:
    boxes = proposals.boxes
    overlaps = _overlaps(boxes, filled, rules)
    across = rules.max_overlap_across_classes
    surest, classes = proposals.class_probabilities.max(2)
    rivalry = overlaps
    if within_class or across is not None:
        rivalry = overlaps * (classes[:, :, None] == classes[:, None])
    winners = non_maximum_suppression(rivalry, proposals.objectness, rules.max_overlap)
    if rules.merge:
        proposals = _merged(proposals, rivalry * (rivalry > rules.max_overlap))
        across = across or max(MERGED_INTO_ONE, rules.max_overlap)
    if across is not None and not within_class:
        alive = filled & (winners == torch.arange(boxes.shape[1], device=boxes.device))
        twins = _overlaps(proposals.boxes, alive, rules)
        best_twins = non_maximum_suppression(twins, proposals.objectness * surest, across)
        winners = best_twins.gather(1, winners.long())
    return Survivors(torch.where(filled, winners, EMPTY), proposals)


def _overlaps(boxes: Tensor, counted: Tensor, rules: Suppression) -> Tensor:
    compared = axis_aligned(boxes) if rules.by_bounds else boxes.clone()
    compared[..., 3:6].clamp_(min=rules.min_thickness).mul_(counted[..., None])
    return box_iou(compared, compared, birds_eye=rules.birds_eye)


def _merged(proposals: Proposals, agreement: Tensor) -> Proposals:
    """Average each box and its classes with the sure ones that overlap it. Its front stays."""
    boxes, objectness, probabilities = proposals
    weights = agreement * objectness.square()[:, None]
    weights.diagonal(dim1=1, dim2=2).add_(1e-12)  # one that nothing agrees with stays as it is
    weights /= weights.sum(2, keepdim=True)

    yaws = boxes[..., 6]
    turns = yaws[:, None] - yaws[:, :, None]
    quarters = (turns / (torch.pi / 2)).round()
    crosswise = weights * (quarters % 2)  # their lengths lie along this box's width
    merged = weights @ boxes
    merged[..., 3:5] += crosswise @ (boxes[..., 3:5].flip(2) - boxes[..., 3:5])
    merged[..., 6] = yaws + (weights * (turns - quarters * (torch.pi / 2))).sum(2)
    return Proposals(merged, objectness, weights @ probabilities)
