"""BRNet's loss, under the names that the authors give its terms."""

import math

import torch
from torch import Tensor

from boxwright_core.models import loss_terms as shared
from boxwright_core.models.box_head import choose, heading_targets
from boxwright_core.models.box_rows import turned, turned_towards
from boxwright_core.models.brnet.network import BRNetConfig, BRNetOutput, decode
from boxwright_core.models.family import Targets
from boxwright_core.models.loss_terms import cross_entropy, huber, weighted_mean
from boxwright_core.models.votenet.loss import (
    NEAR,
    VoteGoals,
    nearest_objects,
    objectness_loss,
    vote_loss,
)

DISTANCE_DELTA = 0.15
_COMMON = {"vote_loss": 10, "dir_class_loss": 1, "dir_res_loss": 10}
_PAPER = _COMMON | {"semantic_loss": 1, "dir_refine_loss": 1}
SUNRGBD_WEIGHTS = _PAPER | {"objectness_loss": 10, "size_res_loss": 5, "size_refine_loss": 5}
SCANNET_WEIGHTS = _PAPER | {"objectness_loss": 5, "size_res_loss": 10, "size_refine_loss": 10}
OVERLAP_WEIGHTS = _COMMON | {
    "semantic_loss": 3,
    "size_res_loss": 3,
    "size_refine_loss": 3,
    "overlap_loss": 5,
    "quality_loss": 15,
}


def loss(
    output: BRNetOutput, targets: Targets, config: BRNetConfig, goals: VoteGoals | None = None
) -> dict[str, Tensor]:
    rays, origins, turns = output.rays, output.ballot.clusters.xyz, config.yaw_per_heading != 0
    gap, nearest = nearest_objects(output.ballot, targets)
    truth = shared.truth_for(targets, nearest, output.first.yaws.detach(), turns=turns)
    bins, residuals = heading_targets(truth[..., 6] * config.yaw_per_heading, config.heading_bins)
    distances = _face_distances(truth, origins)
    on_positives = {
        "dir_class_loss": cross_entropy(rays.heading_logits, bins),
        "dir_res_loss": huber(choose(rays.heading_residuals, bins) - residuals),
        "size_res_loss": _distance_loss(output.first.distances, distances.clamp(min=0)),
        "semantic_loss": cross_entropy(
            output.corrections.class_logits, targets.classes.gather(1, nearest)
        ),
    }
    terms = {"vote_loss": vote_loss(output.ballot, targets, goals)}
    if config.objective == "paper":
        shares = positive = (gap < NEAR) & (distances >= 0).all(2)
        weights = SUNRGBD_WEIGHTS if turns else SCANNET_WEIGHTS
        # The authors count a cluster as negative from where it stops being positive.
        terms["objectness_loss"] = objectness_loss(rays.objectness, positive, gap != NEAR)
        on_positives["dir_refine_loss"] = _heading_loss(output, truth, config)
    else:
        # A cluster is seldom inside a door. And whichever side it took for the front, it can fit.
        shares, weights = shared.evened(gap < NEAR, nearest), OVERLAP_WEIGHTS
        truth = turned_towards(truth, output.first.yaws.detach())
        distances, boxes = _face_distances(truth, origins), decode(output, config).boxes
        on_positives["overlap_loss"] = shared.overlap_loss(boxes, truth)
        terms["quality_loss"] = shared.quality_loss(output.objectness_logits, boxes, targets)
    on_positives["size_refine_loss"] = _distance_loss(output.refined.distances, distances)
    terms |= {name: weighted_mean(values, shares) for name, values in on_positives.items()}
    # The authors report each term with its weight.
    weighted = {name: weight * terms[name] for name, weight in weights.items()}
    return shared.totalled(weighted, dict.fromkeys(weighted, 1))


def _face_distances(boxes: Tensor, origins: Tensor) -> Tensor:
    own = turned(origins.detach() - boxes[..., :3], -boxes[..., 6])
    return torch.cat([boxes[..., 3:6] / 2 - own, boxes[..., 3:6] / 2 + own], dim=2)


def _distance_loss(distances: Tensor, truth: Tensor) -> Tensor:
    return huber(distances - truth, DISTANCE_DELTA).sum(2) / DISTANCE_DELTA


def _heading_loss(output: BRNetOutput, truth: Tensor, config: BRNetConfig) -> Tensor:
    if config.yaw_per_heading == 0:  # any correction is an error
        return 10 * huber(output.corrections.heading[..., 0], 3.14) / 3.14
    found, wanted = (
        (yaws * config.yaw_per_heading) % math.tau for yaws in (output.refined.yaws, truth[..., 6])
    )
    errors = torch.where(wanted - found > math.pi, wanted - found - math.tau, wanted - found)
    # The authors' code lets an error below -pi go free.
    return huber(errors * (errors > -math.pi), math.pi / config.heading_bins)
