"""VoteNet's loss, under the names that the authors give its terms."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from boxwright_core.models.box_rows import axis_aligned, turned_towards
from boxwright_core.models.family import Targets
from boxwright_core.models.layers import gather
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_core.models.votenet.decoding import boxes_for, choose, decode
from boxwright_core.models.votenet.network import VoteNetOutput
from boxwright_kernels import box_iou, points_in_boxes

NEAR, FAR = 0.3, 0.6  # from an object's centre, a cluster is positive within one, negative beyond
OBJECTNESS_WEIGHTS = (0.2, 0.8)
POOR_OVERLAP, GOOD_OVERLAP = 0.1, 0.7
WEIGHTS = {
    "paper": {"vote_loss": 10, "objectness_loss": 5, "box_loss": 10, "sem_cls_loss": 1},
    "overlap": {
        "vote_loss": 10,
        "quality_loss": 10,
        "box_loss": 10,
        "overlap_loss": 5,
        "sem_cls_loss": 3,
    },
}
MARGIN = 0.04  # an object's points lie on the faces of its box, and some just outside


class VoteGoals(NamedTuple):
    centers: Tensor
    """(B, S or 1, G, 3)"""
    allowed: Tensor
    """(B, S, G): the centres that each seed may vote for. Background has none."""


def loss(
    output: VoteNetOutput, targets: Targets, config: VoteNetConfig, goals: VoteGoals | None = None
) -> dict[str, Tensor]:
    """By default a seed's `goals` are the centres of the boxes that hold it."""
    head, true_centers = output.head, targets.boxes[..., :3]
    squared_gap, nearest = _squared_distances(output.clusters.xyz, true_centers).min(2)
    gap = (squared_gap + 1e-6).sqrt()
    positive, negative = gap < NEAR, gap > FAR
    truth, classes = gather(targets.boxes, nearest), targets.classes.gather(1, nearest)
    decoded = decode(output, config).boxes.detach()
    turned = turned_towards(truth, decoded[..., 6])
    truth = torch.where(targets.has_fronts[:, None, None], truth, turned)
    if config.yaw_per_heading == 0:  # such weights can only draw the box round a turned object
        truth = axis_aligned(truth)
    bins, heading_residuals = _heading_targets(truth[..., 6], config)
    size_residuals = truth[..., 3:6] / truth.new_tensor(config.mean_sizes)[classes] - 1

    objectness = _cross_entropy(
        head.objectness, positive.long(), gap.new_tensor(OBJECTNESS_WEIGHTS)
    )
    to_truth = _squared_distances(output.clusters.xyz + head.center_offset, true_centers)
    sizes = choose(head.size_residuals.unflatten(2, (-1, 3)), classes)
    on_positives = {
        "heading_cls_loss": _cross_entropy(head.heading_logits, bins),
        "heading_reg_loss": _huber(choose(head.heading_residuals, bins), heading_residuals),
        "size_cls_loss": _cross_entropy(head.size_logits, classes),
        "size_reg_loss": _huber(sizes, size_residuals).mean(2),
        "sem_cls_loss": _cross_entropy(head.class_logits, classes),
    }
    shares = _evened(positive, nearest) if config.objective == "overlap" else positive
    terms = {name: _mean(values, shares) for name, values in on_positives.items()}
    terms["vote_loss"] = _vote_loss(output, goals or _holding_boxes(output.seeds.xyz, targets))
    terms["objectness_loss"] = _mean(objectness, positive | negative)
    terms["center_loss"] = _mean(to_truth.amin(2), positive) + _mean(
        to_truth.amin(1), targets.valid
    )
    terms["box_loss"] = (
        terms["center_loss"]
        + 0.1 * terms["heading_cls_loss"]
        + terms["heading_reg_loss"]
        + 0.1 * terms["size_cls_loss"]
        + terms["size_reg_loss"]
    )
    if config.objective == "overlap":
        boxes = boxes_for(output, config, bins, classes)
        terms["overlap_loss"] = _mean(_overlap_loss(boxes, truth), shares)
        terms["quality_loss"] = _quality_loss(head.objectness, decoded, targets)
    weights = WEIGHTS[config.objective]
    total = torch.stack([weight * terms[name] for name, weight in weights.items()]).sum()
    return terms | {"loss": total}


def _evened(positive: Tensor, nearest: Tensor) -> Tensor:
    """Weights under which a bed, with its many clusters, does not drown out a bin with one."""
    fellows = ((nearest[:, :, None] == nearest[:, None]) & positive[:, None]).sum(2)
    return positive / fellows.clamp(min=1).sqrt()


def _quality_loss(logits: Tensor, boxes: Tensor, targets: Targets) -> Tensor:
    """Objectness as how well the box fits an object, so that of two boxes the better one wins."""
    overlap = (box_iou(boxes, targets.boxes) * targets.valid[:, None]).amax(2)
    quality = ((overlap - POOR_OVERLAP) / (GOOD_OVERLAP - POOR_OVERLAP)).clamp(0, 1)
    return functional.binary_cross_entropy_with_logits(logits[..., 1] - logits[..., 0], quality)


def _holding_boxes(seeds: Tensor, targets: Targets) -> VoteGoals:
    boxes = targets.boxes + targets.boxes.new_tensor([0, 0, 0, MARGIN, MARGIN, MARGIN, 0])
    members, counts = points_in_boxes(seeds, boxes, seeds.shape[1])
    holds = torch.zeros_like(members, dtype=torch.bool).scatter_(2, members.long(), True)
    holds &= ((counts > 0) & targets.valid)[..., None]
    return VoteGoals(targets.boxes[:, None, :, :3], holds.transpose(1, 2))


def _vote_loss(output: VoteNetOutput, goals: VoteGoals) -> Tensor:
    """The L1 distance from a seed's best vote to the nearest of its goals."""
    votes = output.votes.xyz.unflatten(1, (output.seeds.xyz.shape[1], -1))
    distances = (votes[:, :, :, None] - goals.centers[:, :, None]).abs().sum(4).min(2).values
    nearest = distances.masked_fill(~goals.allowed, math.inf).min(2).values
    return _mean(nearest, goals.allowed.any(2))


def _overlap_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    """One less the generalised IoU along each of the true box's axes, and the error of the yaw.

    The paper's squared errors fade while a door or a picture is still missed by its own thickness.
    """
    x, y, z = (boxes[..., :3] - truth[..., :3]).unbind(2)
    cos, sin = truth[..., 6].cos(), truth[..., 6].sin()
    apart = torch.stack([x * cos + y * sin, y * cos - x * sin, z], dim=2).abs()
    sizes, true_sizes = boxes[..., 3:6], truth[..., 3:6]
    reach = (sizes + true_sizes) / 2
    shared = torch.minimum(reach - apart, torch.minimum(sizes, true_sizes))
    turn = (boxes[..., 6] - truth[..., 6]).sin().abs()
    return (1 - shared / (2 * reach - shared + 1e-3)).sum(2) + turn


def _heading_targets(yaws: Tensor, config: VoteNetConfig) -> tuple[Tensor, Tensor]:
    """Each heading's bin, and its residual in half bins."""
    in_bins = yaws * config.yaw_per_heading * (config.heading_bins / (2 * math.pi))
    nearest = (in_bins + 0.5).floor()
    return nearest.long() % config.heading_bins, 2 * (in_bins - nearest)


def _squared_distances(first: Tensor, second: Tensor) -> Tensor:
    return (first[:, :, None] - second[:, None]).square().sum(3)


def _cross_entropy(logits: Tensor, classes: Tensor, weights: Tensor | None = None) -> Tensor:
    flat = functional.cross_entropy(
        logits.flatten(0, 1), classes.flatten(), weights, reduction="none"
    )
    return flat.view_as(classes)


def _huber(values: Tensor, goals: Tensor) -> Tensor:
    return functional.huber_loss(values, goals, reduction="none")


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (torch.where(weights > 0, values, 0) * weights).sum() / (weights.sum() + 1e-6)
