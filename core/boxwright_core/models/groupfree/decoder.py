"""A decoder layer: candidates attend to each other, and then to all the seeds."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.groupfree.config import GroupFreeConfig
from boxwright_core.models.layers import Dense, SharedMLP


class Attention(nn.Module):
    def __init__(self, config: GroupFreeConfig) -> None:
        super().__init__()
        self.config = config
        self.query = Dense(config.width, config.width)
        self.key_value = Dense(config.width, 2 * config.width)
        self.merge = Dense(config.width, config.width)

    def forward(self, asking: Tensor, asked: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        """Also gives the (B, heads, asking, asked) weights."""
        queries, keys, values = (
            rows.unflatten(2, (self.config.heads, -1)).transpose(1, 2)
            for rows in (self.query(asking), *self.key_value(asked).chunk(2, dim=2))
        )
        # Written out, because on a CPU it trains twice as fast as torch's fused attention.
        logits = queries / math.sqrt(keys.shape[3]) @ keys.mT
        logits = logits if bias is None else logits.add_(bias)
        weights = torch.softmax(logits, 3, out=None if torch.is_grad_enabled() else logits)
        mixed = functional.dropout(weights, self.config.dropout, self.training) @ values
        return self.merge(mixed.transpose(1, 2).flatten(2)), weights


class DecoderLayer(nn.Module):
    def __init__(self, config: GroupFreeConfig) -> None:
        super().__init__()
        width = config.width
        self.box_embedding = SharedMLP((6, width), width)
        self.seed_embedding = SharedMLP((3, width), width)
        self.among_candidates, self.to_seeds = Attention(config), Attention(config)
        self.widen, self.narrow = Dense(width, config.feedforward), Dense(config.feedforward, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.drop = nn.Dropout(config.dropout)

    def forward(
        self,
        queries: Tensor,
        boxes: Tensor,
        keys: Tensor,
        seed_xyz: Tensor,
        biases: tuple[Tensor | None, Tensor | None],
    ) -> tuple[Tensor, Tensor]:
        """`boxes` are the (B, M, 6) centres and sizes of the stage before."""
        place = self.box_embedding(boxes)
        placed = queries + place
        step, _ = self.among_candidates(placed, placed, biases[0])
        queries = self.norms[0](queries + self.drop(step))
        seeds = keys + self.seed_embedding(seed_xyz).to(keys.dtype)
        step, attention = self.to_seeds(queries + place, seeds, biases[1])
        queries = self.norms[1](queries + self.drop(step))
        step = self.narrow(self.drop(self.widen(queries).relu_()))
        return self.norms[2](queries + self.drop(step)), attention
