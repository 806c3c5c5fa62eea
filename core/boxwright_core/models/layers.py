"""The pointwise layers that every network is made of. Channels come last."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from boxwright_core.models.affine import Affine, linear
from boxwright_kernels import non_maximum_suppression


class Dense(nn.Linear):
    """A bare linear layer on each point of a (..., C) tensor."""

    def forward(self, input: Tensor) -> Tensor:
        return Affine(self.weight, self.bias)(input.flatten(0, -2)).view(*input.shape[:-1], -1)


class Block(nn.Module):
    """A linear layer, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int, relu: bool = True) -> None:
        super().__init__()
        self.relu = relu
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)
        self._folded: Affine | None = None

    def forward(self, rows: Tensor) -> Tensor:
        if self.training:
            normal: Tensor = self.norm(linear(rows, self.linear.weight))
            return normal.relu_() if self.relu else normal
        return self.folded()(rows, relu=self.relu)

    def folded(self) -> Affine:
        """One layer that also normalises. Without gradients, it is kept until the mode is set."""
        if self._folded is not None and not torch.is_grad_enabled():
            return self._folded
        assert self.norm.running_mean is not None and self.norm.running_var is not None
        folded = self._fold(self.norm.running_mean, self.norm.running_var)
        self._folded = None if torch.is_grad_enabled() else folded
        return folded

    def folded_on(self, rows: Tensor) -> tuple[Affine, Tensor]:
        """For training: one layer that normalises as `rows` need, and the block's output."""
        summed = linear(rows, self.linear.weight).float()
        mean = summed.mean(0)
        return self._fold(mean, (summed - mean).square().mean(0)), self.norm(summed).relu()

    def _fold(self, mean: Tensor, variance: Tensor) -> Affine:
        scale = self.norm.weight * torch.rsqrt(variance + self.norm.eps)
        weight, bias = self.linear.weight * scale[:, None], self.norm.bias - mean * scale
        return Affine(weight, bias, kept=not self.training)

    def train(self, mode: bool = True) -> Self:
        self._folded = None
        return super().train(mode)


class SharedMLP(nn.Module):
    """Blocks applied to each point of a (..., C) tensor, then an optional bare output layer."""

    def __init__(
        self, widths: Sequence[int], outputs: int | None = None, *, last_relu: bool = True
    ) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            *(
                Block(*pair, relu=last_relu or step < len(widths) - 2)
                for step, pair in enumerate(pairwise(widths))
            )
        )
        self.output = None if outputs is None else Dense(widths[-1], outputs)

    def forward(self, features: Tensor) -> Tensor:
        rows: Tensor = self.blocks(features.flatten(0, -2))
        if self.output is not None:
            rows = self.output(rows).float()
        return rows.reshape(*features.shape[:-1], -1)


@cache
def constant(values: tuple[Any, ...], device: torch.device) -> Tensor:
    """Made once, since each copy to a GPU waits for it."""
    with torch.inference_mode(False):  # training may be the next to ask
        return torch.tensor(values, device=device)


def flat_indices(indices: Tensor, size: int) -> Tensor:
    """(B, ...) indices into each of B clouds of `size` points, as indices into all their rows."""
    starts = torch.arange(len(indices), device=indices.device) * size
    return indices + starts.view(-1, *[1] * (indices.ndim - 1))


def gather(values: Tensor, indices: Tensor) -> Tensor:
    """The rows of (B, N, C) values at (B, ...) indices: (B, ..., C)."""
    rows = values.flatten(0, 1).index_select(0, flat_indices(indices, values.shape[1]).flatten())
    return rows.view(*indices.shape, -1)


def best_survivors(overlaps: Tensor, scores: Tensor, threshold: float, count: int) -> Tensor:
    """Up to `count` indices a row: what suppression leaves, best first, then the best others."""
    winners = non_maximum_suppression(overlaps, scores, threshold)
    survives = winners == torch.arange(scores.shape[1], device=scores.device)
    return (scores.sigmoid() + survives).topk(min(count, scores.shape[1])).indices
