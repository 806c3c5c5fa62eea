"""VoteNet's loss, under the names that the authors give its terms."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from boxwright_core.models import loss_terms as shared
from boxwright_core.models.box_head import boxes_of, choose, heading_targets
from boxwright_core.models.family import Targets
from boxwright_core.models.loss_terms import cross_entropy, huber, weighted_mean
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_core.models.votenet.network import Ballot, VoteNetOutput

NEAR, FAR = 0.3, 0.6  # from an object's centre, a cluster is positive within one, negative beyond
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


class VoteGoals(NamedTuple):
    centers: Tensor
    """(B, S or 1, G, 3)"""
    allowed: Tensor
    """(B, S, G): the centres that each seed may vote for. Background has none."""


def loss(
    output: VoteNetOutput, targets: Targets, config: VoteNetConfig, goals: VoteGoals | None = None
) -> dict[str, Tensor]:
    (ballot, head), origins = output, output.ballot.clusters.xyz
    gap, nearest = nearest_objects(ballot, targets)
    positive, classes = gap < NEAR, targets.classes.gather(1, nearest)
    decoded = boxes_of(head, origins, config).detach()
    truth = shared.truth_for(targets, nearest, decoded[..., 6], turns=config.yaw_per_heading != 0)
    bins, residuals = heading_targets(truth[..., 6] * config.yaw_per_heading, config.heading_bins)
    on_positives = {
        "heading_cls_loss": cross_entropy(head.heading_logits, bins),
        "heading_reg_loss": huber(choose(head.heading_residuals, bins) - residuals),
        "size_cls_loss": cross_entropy(head.size_logits, classes),
        "size_reg_loss": huber(shared.template_errors(head, config, truth, classes)).mean(2),
        "sem_cls_loss": cross_entropy(head.class_logits, classes),
    }
    shares = shared.evened(positive, nearest) if config.objective == "overlap" else positive
    terms = {name: weighted_mean(values, shares) for name, values in on_positives.items()}
    terms["vote_loss"] = vote_loss(ballot, targets, goals)
    terms["objectness_loss"] = objectness_loss(head.objectness, positive, positive | (gap > FAR))
    to_truth = shared.squared_distances(origins + head.center_offset, targets.boxes[..., :3])
    from_truth = weighted_mean(to_truth.amin(1), targets.valid)
    terms["center_loss"] = weighted_mean(to_truth.amin(2), positive) + from_truth
    terms["box_loss"] = shared.box_loss(terms)
    if config.objective == "overlap":
        boxes = boxes_of(head, origins, config, bins, classes)
        terms["overlap_loss"] = weighted_mean(shared.overlap_loss(boxes, truth), shares)
        log_odds = head.objectness.diff()[..., 0]
        terms["quality_loss"] = shared.quality_loss(log_odds, decoded, targets)
    return shared.totalled(terms, WEIGHTS[config.objective])


def nearest_objects(ballot: Ballot, targets: Targets) -> tuple[Tensor, Tensor]:
    """How far each cluster is from the nearest true centre, and which that is."""
    squared, nearest = shared.squared_distances(ballot.clusters.xyz, targets.boxes[..., :3]).min(2)
    return (squared + 1e-6).sqrt(), nearest


def objectness_loss(logits: Tensor, positive: Tensor, counted: Tensor) -> Tensor:
    balanced = cross_entropy(logits, positive.long()) * torch.where(positive, 0.8, 0.2)
    return weighted_mean(balanced, counted)


def vote_loss(ballot: Ballot, targets: Targets, goals: VoteGoals | None) -> Tensor:
    """The L1 distance from a seed's best vote to the nearest of its goals.

    By default those are the centres of the boxes that hold it.
    """
    seeds = ballot.seeds.xyz
    goals = goals or VoteGoals(targets.boxes[:, None, :, :3], shared.holding_boxes(seeds, targets))
    votes = ballot.votes.xyz.unflatten(1, (seeds.shape[1], -1))
    distances = (votes[:, :, :, None] - goals.centers[:, :, None]).abs().sum(4).min(2).values
    nearest = distances.masked_fill(~goals.allowed, math.inf).min(2).values
    return weighted_mean(nearest, goals.allowed.any(2))
