"""The pointwise layers that every network is made of. Channels come last."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

Affine = tuple[Tensor, Tensor]
"""A weight and a bias."""


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear` of (R, C) rows, by the fastest route on their device."""
    if rows.is_cuda or torch.is_autocast_enabled("cpu"):
        return functional.linear(rows, weight, bias)
    # In float32 torch gives convolutions to oneDNN, which is twice as fast as its BLAS on AMD.
    image = rows[None, :, None].permute(0, 3, 1, 2)
    return functional.conv2d(image, weight[..., None, None], bias).permute(0, 2, 3, 1)[0, :, 0]


class Block(nn.Module):
    """A linear layer, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)
        self._folded: Affine | None = None

    def forward(self, rows: Tensor) -> Tensor:
        if self.training:
            return functional.relu(self.norm(linear(rows, self.linear.weight)), inplace=True)
        return linear(rows, *self.folded()).relu_()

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
        return self.linear.weight * scale[:, None], self.norm.bias - mean * scale

    def train(self, mode: bool = True) -> Self:
        self._folded = None
        return super().train(mode)


class SharedMLP(nn.Module):
    """Blocks applied to each point of a (..., C) tensor, then an optional bare output layer."""

    def __init__(self, widths: Sequence[int], outputs: int | None = None) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(Block(*pair) for pair in pairwise(widths)))
        self.output = None if outputs is None else nn.Linear(widths[-1], outputs)

    def forward(self, features: Tensor) -> Tensor:
        rows: Tensor = self.blocks(features.flatten(0, -2))
        if self.output is not None:
            rows = linear(rows, self.output.weight, self.output.bias).float()
        return rows.reshape(*features.shape[:-1], -1)


def flat_indices(indices: Tensor, size: int) -> Tensor:
    """(B, ...) indices into each of B clouds of `size` points, as indices into all their rows."""
    starts = torch.arange(len(indices), device=indices.device) * size
    return indices + starts.view(-1, *[1] * (indices.ndim - 1))


def gather(values: Tensor, indices: Tensor) -> Tensor:
    """The rows of (B, N, C) values at (B, ...) indices: (B, ..., C)."""
    rows = values.flatten(0, 1).index_select(0, flat_indices(indices, values.shape[1]).flatten())
    return rows.view(*indices.shape, -1)
