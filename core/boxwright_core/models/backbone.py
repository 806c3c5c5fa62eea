"""The PointNet++ backbone, which every point model but PointNet stands on."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor, nn

from boxwright_core.models.box_rows import azimuths
from boxwright_core.models.layers import SharedMLP, gather
from boxwright_core.models.propagation import FeaturePropagation
from boxwright_core.models.set_abstraction import Level, LevelSpec, SetAbstraction
from boxwright_kernels import farthest_points

Lap = Callable[[str], None]
"""Called with a stage's key when the stage is done."""


def no_lap(key: str) -> None:
    pass


class BackboneSpec(msgspec.Struct, frozen=True):
    """The defaults are VoteNet's."""

    levels: tuple[LevelSpec, ...] = (
        LevelSpec(2048, 0.2, 64, (64, 64, 128)),
        LevelSpec(1024, 0.4, 32, (128, 128, 256)),
        LevelSpec(512, 0.8, 16, (128, 128, 256)),
        LevelSpec(256, 1.2, 16, (128, 128, 256)),
    )
    propagations: tuple[tuple[int, ...], ...] = ((256, 256), (256, 256))
    """Each leads one level back, and at most to the input."""
    input_features: int = 1
    dead_zone_squared: float = -1.0
    """The original code never samples a point this near the origin."""
    summary: tuple[int, ...] = ()
    """The widths of a last level that groups all points."""
    distance_power: int = 1
    radial: bool = False
    """Offsets are taken along and across the ray from the origin, so all directions look alike."""
    usual_points: int | None = None
    """If given, a larger input gets more centres in proportion."""

    @property
    def level_widths(self) -> list[int]:
        """From the input up."""
        return [self.input_features, *(level.width for level in self.levels), *self.summary[-1:]]

    @property
    def seed_width(self) -> int:
        return self.propagations[-1][-1] if self.propagations else self.level_widths[-1]

    def scaled(self, count: int, points: int) -> int:
        return max(count, count * points // (self.usual_points or points))


class Seeds(NamedTuple):
    xyz: Tensor
    """(B, S, 3)"""
    features: Tensor
    """(B, S, C)"""
    indices: Tensor
    """(B, S) into the input."""
    levels: list[Level]
    picks: Tensor
    """(B, M) indices of the first level's centres. Each later level's are a prefix of them."""


class Backbone(nn.Module):
    def __init__(self, spec: BackboneSpec) -> None:
        super().__init__()
        self.spec, widths = spec, spec.level_widths
        self.down = nn.ModuleList(map(SetAbstraction, widths, spec.levels))
        self.summary = SharedMLP((3 + widths[-2], *spec.summary)) if spec.summary else None
        coarse = [widths[-1], *(step[-1] for step in spec.propagations)]
        self.up = nn.ModuleList(
            FeaturePropagation((below + skip, *step), spec.distance_power)
            for below, skip, step in zip(coarse, widths[-2::-1], spec.propagations, strict=False)
        )

    def forward(self, points: Tensor, lap: Lap = no_lap) -> Seeds:
        """`points` is (B, N, 3 + input features). Any further columns are not used."""
        spec, xyz = self.spec, points[..., :3].contiguous()
        counts = [spec.scaled(level.centers, xyz.shape[1]) for level in spec.levels]
        picks = farthest_points(xyz, counts[0], dead_zone_squared=spec.dead_zone_squared)
        sampled = gather(xyz, picks)
        levels = [Level(xyz, points[..., 3 : 3 + spec.input_features])]
        for abstract, count in zip(self.down, counts, strict=True):
            centers = sampled[:, :count].contiguous()  # sampling sampled points gives their prefix
            levels.append(abstract(levels[-1], centers, azimuths(centers) if spec.radial else None))
            lap(f"level-{len(levels) - 1}")
        if self.summary is not None:
            everything = self.summary(torch.cat(levels[-1][:2], dim=2)).max(1, keepdim=True).values
            levels.append(Level(torch.zeros_like(xyz[:, :1]), everything))
        top = levels[-1]
        for propagate, fine in zip(self.up, levels[-2::-1], strict=False):
            top = propagate(fine, top)
        lap("seeds")
        indices = prefix(xyz, xyz.shape[1]) if top.xyz is xyz else picks[:, : top.xyz.shape[1]]
        return Seeds(top.xyz, top.features, indices, levels[1:], picks)


def prefix(batch: Tensor, count: int) -> Tensor:
    """Farthest-point sampling of points that are in sampling order: 0, 1, 2 and so on."""
    return torch.arange(count, device=batch.device).expand(len(batch), count)
