"""Feature propagation: from a coarse level back to a finer one."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional

from boxwright_core.models.layers import SharedMLP, flat_indices
from boxwright_core.models.set_abstraction import Level
from boxwright_kernels import three_nearest


class FeaturePropagation(nn.Module):
    """Weights three neighbours by inverse distance, and appends the fine level's own features."""

    def __init__(self, widths: Sequence[int], distance_power: int) -> None:
        super().__init__()
        self.distance_power = distance_power
        self.mlp = SharedMLP(widths)

    def forward(self, fine: Level, coarse: Level) -> Level:
        neighbours, distances = three_nearest(fine.xyz, coarse.xyz)
        nearness = 1 / (distances**self.distance_power + 1e-8)
        spread = functional.embedding_bag(
            flat_indices(neighbours, coarse.xyz.shape[1]).flatten(0, 1),
            coarse.features.flatten(0, 1).float(),
            per_sample_weights=(nearness / nearness.sum(2, keepdim=True)).flatten(0, 1),
            mode="sum",
        ).unflatten(0, fine.xyz.shape[:2])
        return fine._replace(features=self.mlp(torch.cat([spread, fine.features], dim=2)))
