"""The pointwise layers that every network is made of. Channels come last."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional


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
        self._folded: tuple[Tensor, Tensor] | None = None

    def forward(self, rows: Tensor) -> Tensor:
        if is_inferring(self):
            return linear(rows, *self.folded()).relu_()
        return self.activate(linear(rows, self.linear.weight))

    def activate(self, rows: Tensor) -> Tensor:
        return functional.relu(self.norm(rows), inplace=True)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The weight and bias of one layer that also normalises. Kept until the mode is set."""
        if self._folded is None:
            norm = self.norm
            assert norm.running_mean is not None and norm.running_var is not None
            scale = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
            self._folded = self.linear.weight * scale[:, None], norm.bias - norm.running_mean * scale
        return self._folded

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
        return rows.unflatten(0, features.shape[:-1])


def is_inferring(module: nn.Module) -> bool:
    return not module.training and not torch.is_grad_enabled()


def flat_indices(indices: Tensor, size: int) -> Tensor:
    """(B, ...) indices into each of B clouds of `size` points, as indices into all their rows."""
    starts = torch.arange(len(indices), device=indices.device) * size
    return indices + starts.view(-1, *[1] * (indices.ndim - 1))


def gather(values: Tensor, indices: Tensor) -> Tensor:
    """The rows of (B, N, C) values at (B, ...) indices: (B, ..., C)."""
    rows = values.flatten(0, 1).index_select(0, flat_indices(indices, values.shape[1]).flatten())
    return rows.unflatten(0, indices.shape)
