"""Set abstraction: a small PointNet on the ball round each centre."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, cast

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.affine import Affine, working_type
from boxwright_core.models.box_rows import turned
from boxwright_core.models.layers import Block, flat_indices
from boxwright_kernels import Groups, ball_query

CHUNK_BYTES = 32_768  # of one column: few enough rows to stay in cache from layer to layer
ROW_MULTIPLE = 512  # oneDNN compiles a routine for each new shape, so keep the shapes few
FEW_FEATURES = 8
STATISTICS_ROWS = 2048


class LevelSpec(msgspec.Struct, frozen=True):
    centers: int
    radius: float
    neighbours: int
    widths: tuple[int, ...]
    wider: "tuple[LevelSpec, ...]" = ()
    """Further balls round the same centres, whose features are appended."""

    @property
    def scales(self) -> "tuple[LevelSpec, ...]":
        return (self, *self.wider)

    @property
    def width(self) -> int:
        return sum(scale.widths[-1] for scale in self.scales)


def level_of(centers: int, *scales: tuple[float, int, tuple[int, ...]]) -> LevelSpec:
    """From each scale's radius, neighbours and widths."""
    return LevelSpec(centers, *scales[0], tuple(LevelSpec(centers, *s) for s in scales[1:]))


class Level(NamedTuple):
    xyz: Tensor
    """(B, M, 3)"""
    features: Tensor
    """(B, M, C)"""
    groups: tuple[Groups, ...] = ()
    """For each scale, indices into the level below."""


class SetAbstraction(nn.Module):
    """Each neighbour enters as its offset from the centre over the radius, then its features."""

    def __init__(self, inputs: int, spec: LevelSpec) -> None:
        super().__init__()
        self.spec = spec
        widths = (3 + inputs, *spec.widths)
        self.blocks = nn.Sequential(*(Block(*pair) for pair in pairwise(widths)))
        self.wider = nn.ModuleList(SetAbstraction(inputs, scale) for scale in spec.wider)

    def forward(
        self,
        below: Level,
        centers: Tensor,
        yaws: Tensor | None = None,
        blank_if_empty: bool = False,
    ) -> Level:
        """Pool round (B, M, 3) centres, each of which may have a frame turned by its yaw.

        An empty ball takes point 0, as published weights expect, unless it is to be blank.
        """
        scales = cast(list[SetAbstraction], [self, *self.wider])
        pools = (scale._pool(below, centers, yaws, blank_if_empty) for scale in scales)
        features, groups = zip(*pools, strict=True)
        return Level(centers, torch.cat(features, dim=2) if self.wider else features[0], groups)

    def _pool(
        self, below: Level, centers: Tensor, yaws: Tensor | None, blank_if_empty: bool
    ) -> tuple[Tensor, Groups]:
        xyz, features = below.xyz, below.features.flatten(0, 1)
        groups = ball_query(xyz, centers, self.spec.radius, self.spec.neighbours)
        # Padding cannot change a maximum. But to drop it takes the counts to the host, which costs
        # a GPU more than it saves, and torch's gradient of the packed maximum is slow.
        packed = xyz.is_cpu and not torch.is_grad_enabled()
        balls, members = (_real_pairs if packed else _all_pairs)(groups, xyz.shape[1])
        # A few features travel with the coordinates, and so cost no gathering of their own.
        few = features.shape[1] if features.shape[1] <= FEW_FEATURES and not blank_if_empty else 0
        table = torch.cat([xyz.flatten(0, 1) / self.spec.radius, features[:, :few]], dim=1)
        origins = functional.pad(centers.flatten(0, 1) / self.spec.radius, (0, few))
        offsets = table.index_select(0, members) - origins.index_select(0, balls)
        if yaws is not None:
            offsets = turned(offsets, -yaws.flatten().index_select(0, balls))
        if blank_if_empty:
            offsets = offsets.clamp(-1, 1)  # or far-off points would swamp the statistics
        first, *middle, last = self._layers(offsets, features[:, few:], members)
        enter, offsets = _first_layer(features[:, few:], first), offsets.to(working_type(xyz))

        def transform(chunk: slice) -> Tensor:
            rows = enter(offsets[chunk], members[chunk])
            for layer in middle:
                rows = layer(rows, relu=True)
            return last(rows)

        if packed:
            pooled = _packed_maximum(transform, balls, groups.counts.numel(), len(last.bias))
        else:
            pooled = _padded_maximum(transform(slice(None)), self.spec.neighbours)
        # The last ReLU commutes with the maximum, so it is applied once a ball.
        pooled = pooled.relu().unflatten(0, centers.shape[:2])
        return pooled * (groups.counts > 0)[..., None] if blank_if_empty else pooled, groups

    def _layers(self, offsets: Tensor, features: Tensor, members: Tensor) -> list[Affine]:
        """Each block as one affine layer, so that no pass over all the rows goes to normalising.

        In training, the batch's statistics come from a few thousand of its rows.
        """
        blocks = cast(list[Block], list(self.blocks))
        if not self.training:
            return [block.folded() for block in blocks]
        few = slice(None, None, len(members) // STATISTICS_ROWS | 1)  # odd, to meet every slot
        rows = torch.cat([offsets[few], features.index_select(0, members[few])], dim=1)
        layers = []
        for block in blocks:
            layer, rows = block.folded_on(rows)
            layers.append(layer)
        return layers


def _packed_maximum(
    transform: Callable[[slice], Tensor], balls: Tensor, count: int, width: int
) -> Tensor:
    pooled = torch.full((count, width), -torch.inf, dtype=working_type(balls))
    step = CHUNK_BYTES // pooled.itemsize
    for start in range(0, len(balls), step):
        chunk = slice(start, start + step)
        rows = transform(chunk)
        pooled.scatter_reduce_(0, balls[chunk, None].expand_as(rows), rows, "amax")
    return pooled


def _padded_maximum(rows: Tensor, neighbours: int) -> Tensor:
    # As an image with its channels last, because torch vectorises that maximum and its gradient.
    image = rows.view(1, -1, neighbours, rows.shape[1]).permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (1, neighbours)).permute(0, 2, 3, 1).flatten(0, 2)


def _first_layer(features: Tensor, layer: Affine) -> Callable[[Tensor, Tensor], Tensor]:
    """The first layer and its ReLU, from offsets and (R,) rows of any further `features`."""
    if features.shape[1] == 0:
        return lambda offsets, members: layer(offsets, relu=True)
    # A point lies in many balls, but its features' share of the sum is the same in each.
    shares = Affine(layer.weight[:, 3:], layer.bias)(features)
    per_offset = layer.weight[:, :3].T.to(shares.dtype)
    return lambda offsets, members: (
        shares.index_select(0, members).addmm_(offsets, per_offset).relu_()
    )


def _all_pairs(groups: Groups, cloud_size: int) -> tuple[Tensor, Tensor]:
    """The ball and the point of every slot."""
    members = flat_indices(groups.indices, cloud_size).flatten()
    return torch.arange(len(members), device=members.device) // groups.indices.shape[2], members


def _real_pairs(groups: Groups, cloud_size: int) -> tuple[Tensor, Tensor]:
    """The ball and the point of each slot that is not padding. An empty ball keeps one slot."""
    # In NumPy, whose calls cost a fraction of torch's.
    indices, counts = (part.numpy() for part in groups)
    _, per_cloud, limit = indices.shape
    slots = np.flatnonzero(np.arange(limit, dtype=np.int32) < counts.clip(1)[..., None])
    slots = np.append(slots, np.zeros(-len(slots) % ROW_MULTIPLE, int))  # the first slot, again
    balls = slots // limit
    members = indices.take(slots) + balls // per_cloud * cloud_size
    return torch.from_numpy(balls), torch.from_numpy(members)
