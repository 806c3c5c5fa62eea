"""Set abstraction: a small PointNet on the ball round each centre."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, cast

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.layers import Block, flat_indices, gather, is_inferring, linear
from boxwright_kernels import Groups, ball_query

CHUNK_ROWS = 4096  # few enough to stay in cache from layer to layer
ROW_MULTIPLE = 512  # oneDNN compiles a routine for each new shape, so keep the shapes few
FEW_FEATURES = 8


class LevelSpec(msgspec.Struct, frozen=True):
    centers: int
    radius: float
    neighbours: int
    widths: tuple[int, ...]


class Level(NamedTuple):
    xyz: Tensor
    """(B, M, 3) centres."""
    features: Tensor
    """(B, M, C)"""
    picks: Tensor
    """(B, M) indices of the centres in the level before."""
    groups: Groups


class SetAbstraction(nn.Module):
    """Each neighbour enters as its offset from the centre over the radius, then its features."""

    def __init__(self, inputs: int, spec: LevelSpec) -> None:
        super().__init__()
        self.spec = spec
        widths = (3 + inputs, *spec.widths)
        self.blocks = nn.Sequential(*(Block(*pair) for pair in pairwise(widths)))

    def forward(self, xyz: Tensor, features: Tensor, picks: Tensor) -> Level:
        """Pool (B, N, C) features at (B, N, 3) positions round the (B, M) picked points."""
        centers = gather(xyz, picks)
        groups = ball_query(xyz, centers, self.spec.radius, self.spec.neighbours)
        # Packing needs the counts on the host, and a GPU loses more by that wait than by padding.
        pool = self._pool_packed if is_inferring(self) and xyz.is_cpu else self._pool_padded
        pooled = pool(xyz, features.flatten(0, 1), centers, groups)
        return Level(centers, pooled.unflatten(0, picks.shape), picks, groups)

    def _pool_padded(
        self, xyz: Tensor, features: Tensor, centers: Tensor, groups: Groups
    ) -> Tensor:
        first = cast(Block, self.blocks[0])
        members = flat_indices(groups.indices, xyz.shape[1]).flatten()
        offsets = (gather(xyz, groups.indices) - centers[:, :, None]) / self.spec.radius
        rows = _first_layer(features, first.linear.weight)(offsets.flatten(0, 2), members)
        rows = self.blocks[1:](first.activate(rows))
        # As an image, because torch vectorises that maximum and its gradient.
        image = rows.unflatten(0, (1, -1, self.spec.neighbours)).permute(0, 3, 1, 2)
        return functional.max_pool2d(image, (1, self.spec.neighbours))[0, :, :, 0].T

    def _pool_packed(
        self, xyz: Tensor, features: Tensor, centers: Tensor, groups: Groups
    ) -> Tensor:
        """The same result without the padding, which cannot change a maximum."""
        first, *middle, (last_weight, last_bias) = (cast(Block, b).folded() for b in self.blocks)
        enter = _first_layer(features, *first)
        balls, members = _real_pairs(groups, xyz.shape[1])
        offsets = xyz.flatten(0, 1).index_select(0, members)
        offsets.sub_(centers.flatten(0, 1).index_select(0, balls)).div_(self.spec.radius)

        # The last bias and ReLU commute with the maximum, so they are applied once a ball.
        pooled = (-last_bias).repeat(groups.counts.numel(), 1)
        for start in range(0, len(members), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            rows = enter(offsets[chunk], members[chunk]).relu_()
            for weight, bias in middle:
                rows = linear(rows, weight, bias).relu_()
            rows = linear(rows, last_weight).float()
            pooled.scatter_reduce_(0, balls[chunk, None].expand_as(rows), rows, "amax")
        return pooled.add_(last_bias)


def _first_layer(
    features: Tensor, weight: Tensor, bias: Tensor | None = None
) -> Callable[[Tensor, Tensor], Tensor]:
    """The first linear layer, as a function of (R, 3) offsets and (R,) rows of `features`."""
    if features.shape[1] <= FEW_FEATURES:
        return lambda offsets, members: functional.linear(
            torch.cat([offsets, features.index_select(0, members)], dim=1), weight, bias
        )
    # A point lies in many balls, but its features' share of the sum is the same in each.
    shares = linear(features, weight[:, 3:], bias)
    per_offset = weight[:, :3].T.to(shares.dtype)
    return lambda offsets, members: shares.index_select(0, members).addmm_(
        offsets.to(shares.dtype), per_offset
    )


def _real_pairs(groups: Groups, cloud_size: int) -> tuple[Tensor, Tensor]:
    """The ball and the point of each slot that is not padding. An empty ball keeps one slot."""
    counts = groups.counts.flatten().clamp(min=1).long()
    balls = torch.repeat_interleave(counts)
    slots = torch.arange(len(balls)) - (counts.cumsum(0) - counts).index_select(0, balls)
    spare = (0, -len(balls) % ROW_MULTIPLE)  # these repeat the first slot of the first ball
    balls, slots = functional.pad(balls, spare), functional.pad(slots, spare)
    indices = flat_indices(groups.indices, cloud_size)
    return balls, indices.flatten().index_select(0, balls * indices.shape[2] + slots)
