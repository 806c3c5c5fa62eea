"""Other ways to write (..., 7) rows of centre, size and yaw, in torch."""

import torch
from torch import Tensor


def turned(vectors: Tensor, yaws: Tensor) -> Tensor:
    """(..., 3) vectors, each turned anticlockwise about +z. Any further columns stay."""
    (x, y, *rest), cos, sin = vectors.unbind(-1), yaws.cos(), yaws.sin()
    return torch.stack(torch.broadcast_tensors(x * cos - y * sin, x * sin + y * cos, *rest), dim=-1)


def azimuths(points: Tensor) -> Tensor:
    return torch.atan2(points[..., 1], points[..., 0])


def axis_aligned(boxes: Tensor) -> Tensor:
    """The axis-aligned box round each box."""
    *center, length, width, height, yaw = boxes.unbind(-1)
    cos, sin = yaw.cos().abs(), yaw.sin().abs()
    sizes = (length * cos + width * sin, length * sin + width * cos, height)
    return torch.stack([*center, *sizes, torch.zeros_like(yaw)], dim=-1)


def turned_towards(boxes: Tensor, yaws: Tensor) -> Tensor:
    """The same volumes, each with the front that is nearest to its one of `yaws`."""
    quarters = ((yaws - boxes[..., 6]) / (torch.pi / 2)).round()
    swapped = torch.where(quarters[..., None] % 2 == 1, boxes[..., [0, 1, 2, 4, 3, 5, 6]], boxes)
    swapped[..., 6] += quarters * (torch.pi / 2)
    return swapped
