"""PointsPool: the loose points of each proposal as one dense feature."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.box_rows import turned
from boxwright_core.models.layers import Block, flat_indices
from boxwright_core.models.set_abstraction import ROW_MULTIPLE, Level
from boxwright_core.models.std.config import STDConfig
from boxwright_kernels import Groups, points_pool


class PointsPool(nn.Module):
    def __init__(self, inputs: int, config: STDConfig) -> None:
        super().__init__()
        self.config, widths = config, config.voxel_widths
        self.first = Block(3 + inputs, widths[0])
        self.later = nn.ModuleList(Block(2 * before, after) for before, after in pairwise(widths))

    def forward(self, points: Level, boxes: Tensor) -> tuple[Tensor, Groups]:
        """(B, M, voxels * C) features of (B, M, 7) boxes. Only filled slots are computed."""
        config, size = self.config, points.xyz.shape[1]
        groups = points_pool(
            points.xyz, padded(boxes, config), config.pool_grid, config.voxel_points
        )
        slots = torch.arange(config.voxel_points, device=boxes.device)
        filled = (slots < groups.counts[..., None]).flatten().nonzero()[:, 0]
        spare = ROW_MULTIPLE - len(filled) % ROW_MULTIPLE  # these go to a voxel that is dropped
        voxel_count = groups.counts.numel()
        voxels = functional.pad(filled // config.voxel_points, (0, spare), value=voxel_count)
        filled = functional.pad(filled, (0, spare))
        members = flat_indices(groups.indices, size).flatten()[filled]
        owners = boxes.flatten(0, 1)[filled // (config.voxel_points * config.pool_grid**3)]
        own = turned(points.xyz.flatten(0, 1)[members] - owners[:, :3], -owners[:, 6])
        own *= (voxels < voxel_count)[:, None]
        used, among_used = voxels.unique_consecutive(return_inverse=True)

        def maxima(rows: Tensor) -> Tensor:
            index = among_used[:, None].expand_as(rows)
            return rows.new_zeros(len(used), rows.shape[1]).scatter_reduce(0, index, rows, "amax")

        rows = self.first(
            torch.cat([own, points.features.flatten(0, 1).index_select(0, members)], 1)
        )
        for block in self.later:
            rows = block(torch.cat([rows, maxima(rows).index_select(0, among_used)], dim=1))
        dense = rows.new_zeros(voxel_count + 1, rows.shape[1]).index_copy(0, used, maxima(rows))
        return dense[:-1].view(*boxes.shape[:2], -1), groups


def padded(boxes: Tensor, config: STDConfig) -> Tensor:
    """With room for what a proposal narrowly missed."""
    return boxes + boxes.new_tensor([0, 0, 0, 2, 2, 2, 0]) * config.pool_margin
