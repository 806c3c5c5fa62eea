"""Group-Free-3D's loss, under the names that the authors give its terms. Most have one a stage."""

import math

import torch
from torch import Tensor

from boxwright_core.models import loss_terms as shared
from boxwright_core.models.box_head import Head, boxes_of, choose, heading_targets
from boxwright_core.models.box_rows import axis_aligned
from boxwright_core.models.family import Targets
from boxwright_core.models.groupfree.config import GroupFreeConfig
from boxwright_core.models.groupfree.network import GroupFreeOutput
from boxwright_core.models.loss_terms import cross_entropy, focal, huber, weighted_mean

KEY_SEEDS = 4


def loss(
    output: GroupFreeOutput, targets: Targets, config: GroupFreeConfig, owners: Tensor | None = None
) -> dict[str, Tensor]:
    """`owners` is each seed's object, or -1: by default the most central box that holds it."""
    heads, settings, turns = output.heads, config.loss, config.yaw_per_heading != 0
    owners, key_seeds = _owners_and_key_seeds(output.seeds.xyz, targets, owners)
    owners = owners.gather(1, output.picks)
    positive, objects = owners >= 0, owners.clamp(min=0)
    decoded = boxes_of(heads, output.origins, config).detach()
    truth = shared.truth_for(targets, objects, decoded[..., 6], turns=turns)
    classes = targets.classes.gather(1, objects).expand(decoded.shape[:-1])
    bins, residuals = heading_targets(truth[..., 6] * config.yaw_per_heading, config.heading_bins)
    misses = output.origins + heads.center_offset - truth[..., :3]
    on_positives = {
        "center_loss": huber(misses, settings.center_delta).sum(3) / settings.center_delta,
        "heading_cls_loss": cross_entropy(heads.heading_logits, bins),
        "heading_reg_loss": huber(
            choose(heads.heading_residuals, bins) - residuals, settings.heading_delta
        ),
        "sem_cls_loss": cross_entropy(heads.class_logits, classes),
        **_size_losses(heads, truth, classes, config),
    }
    shares = shared.evened(positive, objects) if config.objective == "overlap" else positive
    terms = {name: weighted_mean(values, shares) for name, values in on_positives.items()}
    terms["query_points_generation_loss"] = focal(output.seed_logits, key_seeds).mean()
    terms["box_loss"] = shared.box_loss(terms)
    weights = {"query_points_generation_loss": 10 * settings.seed_weight, "box_loss": 10}
    if config.objective == "paper":
        terms["objectness_loss"] = focal(heads.objectness[..., 0], positive).mean((1, 2))
        weights |= {"objectness_loss": 10 * settings.objectness_weight, "sem_cls_loss": 1}
    else:
        boxes = boxes_of(heads, output.origins, config, bins, classes)
        terms["overlap_loss"] = weighted_mean(shared.overlap_loss(boxes, truth), shares)
        terms["quality_loss"] = shared.quality_loss(heads.objectness[..., 0], decoded, targets)
        weights |= {"overlap_loss": 5, "quality_loss": 15, "sem_cls_loss": 3}
    return shared.totalled(terms, weights)


def _size_losses(
    heads: Head[Tensor], truth: Tensor, classes: Tensor, config: GroupFreeConfig
) -> dict[str, Tensor]:
    delta = config.loss.size_delta
    if not config.size_templates:  # the authors train these on a turned box's axis-aligned extent
        errors = heads.size_residuals - axis_aligned(truth)[..., 3:6]
        return {"size_reg_loss": huber(errors, delta).sum(3)}
    errors = shared.template_errors(heads, config, truth, classes)
    return {
        "size_cls_loss": cross_entropy(heads.size_logits, classes),
        "size_reg_loss": huber(errors, delta).sum(3),
    }


def _owners_and_key_seeds(
    seeds: Tensor, targets: Targets, owners: Tensor | None
) -> tuple[Tensor, Tensor]:
    """An object's key seeds are the few of its own that are nearest its centre, for its size."""
    boxes = axis_aligned(targets.boxes)[:, None]
    gaps = ((seeds[:, :, None] - boxes[..., :3]) / (boxes[..., 3:6] + 1e-6)).square().sum(3)
    if owners is None:
        holds = shared.holding_boxes(seeds, targets)
        owners = torch.where(holds.any(2), gaps.masked_fill(~holds, math.inf).argmin(2), -1)
    own = owners[..., None] == torch.arange(gaps.shape[2], device=gaps.device)
    nearest = gaps.masked_fill(~own, math.inf).topk(KEY_SEEDS, dim=1, largest=False).indices
    return owners, (torch.zeros_like(own).scatter_(1, nearest, True) & own).any(2)
