"""BRNet (Cheng, Sheng, Shi, Yang and Xu, 2021): clusters trace back to the object's surface."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.box_head import heading_of
from boxwright_core.models.box_rows import turned
from boxwright_core.models.family import Proposals
from boxwright_core.models.layers import Dense, SharedMLP
from boxwright_core.models.set_abstraction import Level, LevelSpec, SetAbstraction
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_core.models.votenet.network import Ballot, VotingNetwork

SHARES_OF_A_RAY = (1.0, 0.5)
REPRESENTATIVES = 6 * len(SHARES_OF_A_RAY)


class Rays[Part](NamedTuple):
    """The first head's columns. Faces come in the order +x, +y, +z, -x, -y, -z."""

    objectness: Part
    log_distances: Part
    heading_logits: Part
    heading_residuals: Part


class Corrections[Part](NamedTuple):
    """The second head's columns."""

    heading: Part
    distances: Part
    objectness: Part
    class_logits: Part


class BRNetConfig(VoteNetConfig, frozen=True):
    """The defaults are the paper's. The sizes only count the classes: it has no templates."""

    revisit: LevelSpec = LevelSpec(REPRESENTATIVES, 0.2, 16, (128, 64, 32))
    revisit_width: int = 128
    revisit_in_box_frame: bool = False
    """Offsets are along the box's own axes, and a point with no seed near it gives zeros."""
    least_size: float = 0.1

    @property
    def ray_widths(self) -> Rays[int]:
        return Rays(2, 6, self.heading_bins, self.heading_bins)

    @property
    def correction_widths(self) -> Corrections[int]:
        return Corrections(1, 6, int(self.objective == "overlap"), len(self.mean_sizes))

    @property
    def class_outputs(self) -> Sequence[int]:
        return self.correction_widths


class Reach(NamedTuple):
    """A box as seen from its cluster."""

    distances: Tensor
    """(B, M, 6)"""
    yaws: Tensor
    """(B, M)"""


class BRNetOutput(NamedTuple):
    ballot: Ballot
    rays: Rays[Tensor]
    first: Reach
    representatives: Level
    """(B, M * 12) of them, cluster by cluster."""
    revisited: Tensor
    corrections: Corrections[Tensor]
    refined: Reach

    @property
    def objectness_logits(self) -> Tensor:
        return self.rays.objectness.diff()[..., 0] + self.corrections.objectness.sum(2)


class BRNet(VotingNetwork):
    config: BRNetConfig

    def __init__(self, config: BRNetConfig) -> None:
        super().__init__(config)
        width, joined = config.clusters.width, config.clusters.width + config.revisit_width
        self.head = SharedMLP((width, width, width), sum(config.ray_widths))
        self.revisiting = SetAbstraction(config.backbone.seed_width, config.revisit)
        self.reduce = Dense(REPRESENTATIVES * config.revisit.width, config.revisit_width)
        self.refinement = SharedMLP((joined, width, width), sum(config.correction_widths))

    def forward(self, points: Tensor, lap: Lap = no_lap) -> BRNetOutput:
        config, ballot = self.config, self.ballot(points, lap)
        rays = Rays(*self.head(ballot.clusters.features).split(config.ray_widths, dim=2))
        heading = heading_of(rays.heading_logits, rays.heading_residuals)
        first = Reach(rays.log_distances.exp(), heading * config.yaw_per_heading)
        lap("first-boxes")
        representatives = self._revisit(ballot, first)
        by_cluster = representatives.features.unflatten(1, (-1, REPRESENTATIVES))
        revisited = self.reduce(by_cluster.transpose(2, 3).flatten(2))
        lap("representative")
        outputs = self.refinement(torch.cat([ballot.clusters.features, revisited], dim=2))
        corrections = Corrections(*outputs.split(config.correction_widths, dim=2))
        refined = Reach(
            first.distances + corrections.distances,
            first.yaws.detach() + corrections.heading[..., 0] * config.yaw_per_heading,
        )
        lap("proposals")
        return BRNetOutput(ballot, rays, first, representatives, revisited, corrections, refined)

    def _revisit(self, ballot: Ballot, reach: Reach) -> Level:
        with torch.no_grad():
            axes = torch.eye(3, device=reach.yaws.device)
            to_faces = reach.distances[..., None] * torch.cat([axes, -axes])
            steps = torch.stack([to_faces * share for share in SHARES_OF_A_RAY], dim=3)
            steps = turned(steps.flatten(2, 3), reach.yaws[..., None])
            centers = (ballot.clusters.xyz[:, :, None] + steps).flatten(1, 2)
        seeds = Level(ballot.seeds.xyz, ballot.seeds.features)
        own_frame = self.config.revisit_in_box_frame
        yaws = reach.yaws.detach().repeat_interleave(REPRESENTATIVES, dim=1) if own_frame else None
        level: Level = self.revisiting(seeds, centers, yaws, blank_if_empty=own_frame)
        return level


def boxes_from(reach: Reach, origins: Tensor, least_size: float) -> Tensor:
    ahead, behind = reach.distances.chunk(2, dim=2)
    centers = origins + turned((ahead - behind) / 2, reach.yaws)
    return torch.cat([centers, (ahead + behind).clamp(min=least_size), reach.yaws[..., None]], 2)


def decode(output: BRNetOutput, config: BRNetConfig) -> Proposals:
    return Proposals(
        boxes_from(output.refined, output.ballot.clusters.xyz, config.least_size),
        output.objectness_logits.sigmoid(),
        output.corrections.class_logits.softmax(2),
    )
