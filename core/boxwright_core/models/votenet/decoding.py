"""From the output layer's bins and residuals to boxes."""

import math

import torch
from torch import Tensor

from boxwright_core.models.family import Proposals
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_core.models.votenet.network import VoteNetOutput


def decode(output: VoteNetOutput, config: VoteNetConfig) -> Proposals:
    head = output.head
    boxes = boxes_for(output, config, head.heading_logits.argmax(2), head.size_logits.argmax(2))
    return Proposals(boxes, head.objectness.softmax(2)[..., 1], head.class_logits.softmax(2))


def boxes_for(
    output: VoteNetOutput, config: VoteNetConfig, bins: Tensor, templates: Tensor
) -> Tensor:
    """(B, M, 7) boxes, given each cluster's (B, M) heading bin and size template."""
    head = output.head
    centers = output.clusters.xyz + head.center_offset
    heading = (2 * bins + choose(head.heading_residuals, bins)) * (math.pi / config.heading_bins)
    heading = torch.where(heading > math.pi, heading - 2 * math.pi, heading)
    residuals = choose(head.size_residuals.unflatten(2, (-1, 3)), templates)
    sizes = centers.new_tensor(config.mean_sizes)[templates] * (1 + residuals)
    return torch.cat([centers, sizes.abs(), heading[..., None] * config.yaw_per_heading], dim=2)


def choose(options: Tensor, choices: Tensor) -> Tensor:
    """One of the (B, M, K, ...) options for each of the (B, M) choices: (B, M, ...)."""
    index = choices.view(*choices.shape, *[1] * (options.ndim - 2))
    return options.take_along_dim(index, dim=2).squeeze(2)
