"""A weight and a bias, applied to rows by the fastest route on their device."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

HAS_ONEDNN = torch.backends.mkldnn.is_available()
USUAL_ROWS = 4096


class Affine:
    """On a CPU the route is oneDNN, which is twice as fast as torch's BLAS on AMD."""

    def __init__(self, weight: Tensor, bias: Tensor, *, kept: bool = False) -> None:
        """To pack the weight for oneDNN pays only if it is `kept` for many calls."""
        self.weight, self.bias, self._kept = weight, bias, kept
        self._packed: dict[torch.dtype, tuple[Tensor, Tensor]] = {}

    def __call__(self, rows: Tensor, *, relu: bool = False) -> Tensor:
        """`functional.linear` of (R, C) rows, and perhaps ReLU."""
        if rows.is_cpu and HAS_ONEDNN and not torch.is_grad_enabled():
            return self._fused(rows.to(working_type(rows)), relu)
        rows = linear(rows, self.weight, self.bias)
        return rows.relu_() if relu else rows

    def _fused(self, rows: Tensor, relu: bool) -> Tensor:
        """Unlike a convolution, this stays with oneDNN on one thread, and rounds the same there."""
        if rows.dtype not in self._packed:
            weight = self.weight.to(rows.dtype).contiguous()
            if self._kept:
                weight = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)
            self._packed[rows.dtype] = weight, self.bias.to(rows.dtype)
        fused: Callable[..., Tensor] = torch.ops.mkldnn._linear_pointwise
        return fused(rows, *self._packed[rows.dtype], "relu" if relu else "none", [], "")


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear`, with gradients. In float32, only a convolution reaches oneDNN."""
    if not rows.is_cpu or not HAS_ONEDNN or torch.is_autocast_enabled("cpu"):
        return functional.linear(rows, weight, bias)
    image = rows[None, :, None].permute(0, 3, 1, 2)
    return functional.conv2d(image, weight[..., None, None], bias).permute(0, 2, 3, 1)[0, :, 0]


def working_type(beside: Tensor) -> torch.dtype:
    """What layers compute in, on the tensor's device."""
    kind = beside.device.type
    return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
