"""What the models' losses share. Items are (B, M), or (stages, B, M) for a term a stage."""

from collections.abc import Mapping
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from boxwright_core.models.box_head import BoxCode, Head, choose
from boxwright_core.models.box_rows import axis_aligned, turned, turned_towards
from boxwright_core.models.family import Labels, Targets
from boxwright_core.models.layers import gather
from boxwright_kernels import box_iou, points_in_boxes

Objective = Literal["paper", "overlap"]
"""`overlap` also trains boxes on their overlap with the truth, and objectness to predict it."""

POOR_OVERLAP, GOOD_OVERLAP = 0.1, 0.7
MARGIN = 0.04  # an object's points lie on the faces of its box, and some just outside
FOCAL_ALPHA = 0.25


def totalled(terms: Mapping[str, Tensor], weights: Mapping[str, float]) -> dict[str, Tensor]:
    """The terms, with their weighted sum as `loss`. The stages of a term are averaged."""
    total = torch.stack([weight * terms[name].mean() for name, weight in weights.items()]).sum()
    return {**terms, "loss": total}


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    summed = (torch.where(weights > 0, values, 0) * weights).sum((-2, -1))
    return summed / (weights.sum((-2, -1)) + 1e-6)


def cross_entropy(logits: Tensor, classes: Tensor) -> Tensor:
    classes = classes.expand(logits.shape[:-1])
    flat = functional.cross_entropy(logits.flatten(0, -2), classes.flatten(), reduction="none")
    return flat.view_as(classes)


def label_loss(logits: Tensor, labels: Labels) -> Tensor:
    known = labels.classes >= 0
    return (cross_entropy(logits, labels.classes * known) * known).sum() / known.sum().clamp(min=1)


def huber(errors: Tensor, delta: float = 1.0) -> Tensor:
    """Divided by `delta`, this is smooth L1."""
    return functional.huber_loss(errors, torch.zeros_like(errors), reduction="none", delta=delta)


def binary_cross_entropy(logits: Tensor, goals: Tensor) -> Tensor:
    goals = goals.to(logits.dtype).expand_as(logits)
    return functional.binary_cross_entropy_with_logits(logits, goals, reduction="none")


def focal(logits: Tensor, positive: Tensor) -> Tensor:
    misses = (logits.sigmoid() - positive.to(logits.dtype)).square()
    alpha = torch.where(positive, FOCAL_ALPHA, 1 - FOCAL_ALPHA)
    return alpha * misses * binary_cross_entropy(logits, positive)


def squared_distances(first: Tensor, second: Tensor) -> Tensor:
    return (first[:, :, None] - second[:, None]).square().sum(3)


def holding_boxes(points: Tensor, targets: Targets) -> Tensor:
    """(B, N, G): which true boxes hold each point."""
    boxes = targets.boxes + targets.boxes.new_tensor([0, 0, 0, MARGIN, MARGIN, MARGIN, 0])
    members, counts = points_in_boxes(points, boxes, points.shape[1])
    holds = torch.zeros_like(members, dtype=torch.bool).scatter_(2, members.long(), True)
    return (holds & ((counts > 0) & targets.valid)[..., None]).transpose(1, 2)


def truth_for(targets: Targets, objects: Tensor, yaws: Tensor, *, turns: bool = True) -> Tensor:
    """The boxes of (B, M) objects. One with no front takes the side nearest the predicted yaw.

    A model that never `turns` a box can only draw the box round a turned object.
    """
    truth = gather(targets.boxes, objects).expand(*yaws.shape, 7)
    truth = torch.where(targets.has_fronts[:, None, None], truth, turned_towards(truth, yaws))
    return truth if turns else axis_aligned(truth)


def evened(positive: Tensor, objects: Tensor) -> Tensor:
    """Weights under which a bed, with its many proposals, does not drown out a bin with one."""
    fellows = ((objects[:, :, None] == objects[:, None]) & positive[:, None]).sum(2)
    return positive / fellows.clamp(min=1).sqrt()


def best_overlaps(boxes: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
    """Each box's highest IoU with a true box, and which that is."""
    by_scene = boxes.movedim(-3, 0)
    overlaps = box_iou(by_scene.flatten(1, -2), targets.boxes) * targets.valid[:, None]
    best, objects = (found.view(by_scene.shape[:-1]).movedim(0, -2) for found in overlaps.max(2))
    return best, objects


def quality_loss(logits: Tensor, boxes: Tensor, targets: Targets) -> Tensor:
    """Objectness as how well the box fits an object, so that of two boxes the better one wins."""
    overlap, _ = best_overlaps(boxes, targets)
    quality = ((overlap - POOR_OVERLAP) / (GOOD_OVERLAP - POOR_OVERLAP)).clamp(0, 1)
    return binary_cross_entropy(logits, quality).mean((-2, -1))


def overlap_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    """One less the generalised IoU along each of the true box's axes, and the error of the yaw.

    The papers' squared errors fade while a door or a picture is still missed by its own thickness.
    """
    apart = turned(boxes[..., :3] - truth[..., :3], -truth[..., 6]).abs()
    sizes, true_sizes = boxes[..., 3:6], truth[..., 3:6]
    reach = (sizes + true_sizes) / 2
    shared = torch.minimum(reach - apart, torch.minimum(sizes, true_sizes))
    turn = (boxes[..., 6] - truth[..., 6]).sin().abs()
    return (1 - shared / (2 * reach - shared + 1e-3)).sum(-1) + turn


def template_errors(head: Head[Tensor], code: BoxCode, truth: Tensor, classes: Tensor) -> Tensor:
    """(..., 3): by what shares of the true class's template the predicted sizes are out."""
    stretches = truth[..., 3:6] / truth.new_tensor(code.mean_sizes)[classes] - 1
    return choose(head.size_residuals.unflatten(-1, (-1, 3)), classes) - stretches


def box_loss(terms: Mapping[str, Tensor]) -> Tensor:
    """VoteNet's sum of the terms of a box. A head with no size templates has none to classify."""
    return (
        terms["center_loss"]
        + 0.1 * terms["heading_cls_loss"]
        + terms["heading_reg_loss"]
        + 0.1 * terms.get("size_cls_loss", 0)
        + terms["size_reg_loss"]
    )
