"""The PointNet++ backbone that turns a scene into seeds."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor, nn

from boxwright_core.models.propagation import FeaturePropagation
from boxwright_core.models.set_abstraction import Level, LevelSpec, SetAbstraction
from boxwright_kernels import farthest_points

Lap = Callable[[str], None]
"""Called with a stage's key when the stage is done."""


def no_lap(key: str) -> None:
    pass


class BackboneSpec(msgspec.Struct, frozen=True):
    levels: tuple[LevelSpec, ...] = (
        LevelSpec(2048, 0.2, 64, (64, 64, 128)),
        LevelSpec(1024, 0.4, 32, (128, 128, 256)),
        LevelSpec(512, 0.8, 16, (128, 128, 256)),
        LevelSpec(256, 1.2, 16, (128, 128, 256)),
    )
    propagations: tuple[tuple[int, ...], ...] = ((256, 256), (256, 256))
    input_features: int = 1
    dead_zone_squared: float = -1.0
    """The original code never samples a point this near the origin."""

    @property
    def seed_width(self) -> int:
        return self.propagations[-1][-1]


class Seeds(NamedTuple):
    xyz: Tensor
    """(B, S, 3)"""
    features: Tensor
    """(B, S, C)"""
    indices: Tensor
    """(B, S) into the input."""
    levels: list[Level]


class Backbone(nn.Module):
    def __init__(self, spec: BackboneSpec) -> None:
        super().__init__()
        self.spec = spec
        widths = [spec.input_features, *(level.widths[-1] for level in spec.levels)]
        self.down = nn.ModuleList(map(SetAbstraction, widths, spec.levels))
        coarse = [widths[-1], *(step[-1] for step in spec.propagations)]
        self.up = nn.ModuleList(
            FeaturePropagation((below + skip, *step))
            for below, skip, step in zip(coarse, widths[-2::-1], spec.propagations, strict=False)
        )

    def forward(self, points: Tensor, lap: Lap = no_lap) -> Seeds:
        """`points` is (B, N, 3 + input features)."""
        xyz = points[..., :3].contiguous()
        first = self.spec.levels[0]
        picks = farthest_points(xyz, first.centers, dead_zone_squared=self.spec.dead_zone_squared)
        levels: list[Level] = [self.down[0](xyz, points[..., 3:], picks)]
        lap("level-1")
        for abstract, spec in zip(self.down[1:], self.spec.levels[1:], strict=True):
            below = levels[-1]
            levels.append(abstract(below.xyz, below.features, prefix(xyz, spec.centers)))
            lap(f"level-{len(levels)}")
        top = levels[-1]
        for propagate, fine in zip(self.up, levels[-2::-1], strict=False):
            top = propagate(fine, top)
        lap("seeds")
        return Seeds(top.xyz, top.features, picks[:, : top.xyz.shape[1]], levels)


def prefix(batch: Tensor, count: int) -> Tensor:
    """Farthest-point sampling of points that are in sampling order: 0, 1, 2 and so on."""
    return torch.arange(count, device=batch.device).expand(len(batch), count)
