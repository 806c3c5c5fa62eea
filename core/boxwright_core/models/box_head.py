"""Boxes as an offset, a heading bin and a size template, each with a residual."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from boxwright_core.models.family import Templates
from boxwright_core.models.layers import constant

ROUNDING = 4e-6


class Head[Part](NamedTuple):
    """An output layer's columns, in order."""

    objectness: Part
    center_offset: Part
    heading_logits: Part
    heading_residuals: Part
    size_logits: Part
    size_residuals: Part
    class_logits: Part


class BoxCode(Templates, frozen=True):
    heading_bins: int = 12
    yaw_per_heading: int = 1
    """1, -1 where the heading is clockwise, or 0 where boxes are axis-aligned."""

    @property
    def head_widths(self) -> Head[int]:
        bins, classes = self.heading_bins, len(self.mean_sizes)
        return Head(2, 3, bins, bins, classes, 3 * classes, classes)

    @property
    def class_outputs(self) -> Sequence[int]:
        return self.head_widths


def boxes_of(
    head: Head[Tensor],
    origins: Tensor,
    code: BoxCode,
    bins: Tensor | None = None,
    templates: Tensor | None = None,
) -> Tensor:
    """(..., 7) boxes, by default from the likeliest bins and templates."""
    yaws = heading_of(head.heading_logits, head.heading_residuals, bins) * code.yaw_per_heading
    sizes = signed_sizes(head, code, templates).abs()
    return torch.cat([origins + head.center_offset, sizes, yaws[..., None]], dim=-1)


def signed_sizes(head: Head[Tensor], code: BoxCode, templates: Tensor | None = None) -> Tensor:
    """A head with no templates gives metres."""
    if head.size_logits.shape[-1] == 0:
        return head.size_residuals
    templates = _likeliest(head.size_logits) if templates is None else templates
    residuals = choose(head.size_residuals.unflatten(-1, (-1, 3)), templates)
    return constant(code.mean_sizes, residuals.device)[templates] * (1 + residuals)


def _likeliest(logits: Tensor) -> Tensor:
    """The last of those that only rounding tells apart, so that all processors take the same."""
    close = logits >= logits.amax(-1, keepdim=True) - ROUNDING
    return (close * torch.arange(logits.shape[-1], device=logits.device)).amax(-1)


def heading_of(logits: Tensor, residuals: Tensor, bins: Tensor | None = None) -> Tensor:
    bins = logits.argmax(-1) if bins is None else bins
    heading = (2 * bins + choose(residuals, bins)) * (math.pi / logits.shape[-1])
    return torch.where(heading > math.pi, heading - 2 * math.pi, heading)


def heading_targets(headings: Tensor, bins: int) -> tuple[Tensor, Tensor]:
    """Each heading's bin, and its residual in half bins."""
    in_bins = headings * (bins / (2 * math.pi))
    nearest = (in_bins + 0.5).floor()
    return nearest.long() % bins, 2 * (in_bins - nearest)


def choose(options: Tensor, choices: Tensor) -> Tensor:
    """One of the K options for each choice: the axis after those of `choices` goes."""
    index = choices.view(*choices.shape, *[1] * (options.ndim - choices.ndim))
    return options.take_along_dim(index, dim=choices.ndim).squeeze(choices.ndim)
