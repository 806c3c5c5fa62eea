"""STD's loss: on the points, on the anchors, and on the proposals."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from boxwright_core.boxes import CORNER_SIGNS
from boxwright_core.models import loss_terms as shared
from boxwright_core.models.box_head import choose, heading_targets
from boxwright_core.models.box_rows import turned
from boxwright_core.models.family import Targets
from boxwright_core.models.layers import gather
from boxwright_core.models.loss_terms import binary_cross_entropy, huber, weighted_mean
from boxwright_core.models.std.config import STDConfig
from boxwright_core.models.std.network import STDOutput, corrected, steps_between
from boxwright_kernels import points_iou

POSITIVE_POINTS_IOU = 0.55
USUAL_POINTS = 30  # each point of an object with this many counts as one of the background
DELTA = 1 / 9
WEIGHTS = {
    "foreground_loss": 10,
    "anchor_score_loss": 4,
    "anchor_box_loss": 3,
    "heading_bin_loss": 1,
    "heading_residual_loss": 1,
    "class_loss": 6,
    "box_loss": 3,
    "corner_loss": 1,
    "iou_loss": 4,
}


def loss(output: STDOutput, targets: Targets, config: STDConfig) -> dict[str, Tensor]:
    holds = shared.holding_boxes(output.seeds.xyz, targets)
    on_object, owners = holds.max(2)
    wanted = _one_hot(targets.classes.gather(1, owners), on_object, config)
    # A near car has a hundred times the points of a far one.
    fellows = holds.sum(1).gather(1, owners).clamp(min=1)
    shares = torch.where(on_object, (USUAL_POINTS / fellows).sqrt(), 1)
    misses = shared.focal(output.foreground_logits, wanted).sum(2) * shares
    terms = {"foreground_loss": misses.sum() / (shares * on_object).sum().clamp(min=USUAL_POINTS)}
    at_anchors = (values.gather(1, output.anchors.indices) for values in (on_object, owners))
    terms |= _anchor_terms(output, targets, config, *at_anchors)
    return shared.totalled(terms | _proposal_terms(output, targets, config), WEIGHTS)


def _anchor_terms(
    output: STDOutput, targets: Targets, config: STDConfig, on_object: Tensor, owners: Tensor
) -> dict[str, Tensor]:
    """Beside a hedge no ball has a high PointsIoU, so an anchor whose box fits is positive too."""
    head, anchors = output.head, output.anchors
    shared_points = choose(
        points_iou(output.seeds.levels[0].xyz, anchors.balls, targets.boxes), owners
    )
    fits = shared.best_overlaps(output.anchor_boxes, targets)[0] > config.positive_above
    positive = (on_object & (shared_points > POSITIVE_POINTS_IOU)) | fits
    steps = steps_between(anchors.boxes, gather(targets.boxes, owners))
    bins, residuals = heading_targets(steps[..., 6], config.heading_bins)
    errors = torch.cat([head.center_offset, head.size_residuals], dim=2) - steps[..., :6]
    on_objects = {
        "anchor_box_loss": _smooth_l1(errors).sum(2),
        "heading_bin_loss": shared.cross_entropy(head.heading_logits, bins),
        "heading_residual_loss": _smooth_l1(choose(head.heading_residuals, bins) - residuals),
    }
    shares, scores = shared.evened(on_object, owners), head.objectness[..., 0]
    counted = positive | ~on_object
    return {
        "anchor_score_loss": weighted_mean(binary_cross_entropy(scores, positive), counted),
        **{name: weighted_mean(values, shares) for name, values in on_objects.items()},
    }


def _proposal_terms(output: STDOutput, targets: Targets, config: STDConfig) -> dict[str, Tensor]:
    overlap, objects = shared.best_overlaps(output.proposals, targets)
    positive, negative = overlap > config.positive_above, overlap < config.negative_below
    truth = gather(targets.boxes, objects)
    # A proposal that faces backwards is not asked to turn round.
    truth[..., 6] -= ((truth[..., 6] - output.proposals[..., 6]) / math.pi).round() * math.pi
    refined = corrected(output.proposals, output.corrections)
    shares = shared.evened(~negative, objects)
    wanted = _one_hot(targets.classes.gather(1, objects), positive, config)
    on_objects = {
        "box_loss": _smooth_l1(output.corrections - steps_between(output.proposals, truth)).sum(2),
        "corner_loss": huber((_corners(refined) - _corners(truth)).norm(dim=3)).mean(2),
        "iou_loss": _smooth_l1(
            output.overlap_logits[..., 0].sigmoid() - shared.best_overlaps(refined, targets)[0]
        ),
    }
    classified = binary_cross_entropy(output.class_logits, wanted).sum(2)
    return {
        "class_loss": weighted_mean(classified, positive | negative),
        **{name: weighted_mean(values, shares) for name, values in on_objects.items()},
    }


def _one_hot(classes: Tensor, positive: Tensor, config: STDConfig) -> Tensor:
    return functional.one_hot(classes, len(config.mean_sizes)).bool() & positive[..., None]


def _smooth_l1(errors: Tensor) -> Tensor:
    return huber(errors, DELTA) / DELTA


def _corners(boxes: Tensor) -> Tensor:
    own = boxes.new_tensor(CORNER_SIGNS) * boxes[..., None, 3:6] / 2
    return boxes[..., None, :3] + turned(own, boxes[..., 6:])
