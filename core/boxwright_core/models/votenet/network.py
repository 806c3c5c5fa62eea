"""VoteNet (Qi, Litany, He and Guibas, 2019): seeds vote for centres, and clusters propose boxes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.backbone import Backbone, Lap, Seeds, no_lap, prefix
from boxwright_core.models.layers import SharedMLP
from boxwright_core.models.set_abstraction import Level, SetAbstraction
from boxwright_core.models.votenet.config import Head, VoteNetConfig
from boxwright_kernels import farthest_points


class Votes(NamedTuple):
    xyz: Tensor
    """(B, S * vote_factor, 3), seed by seed."""
    features: Tensor


class VoteNetOutput(NamedTuple):
    seeds: Seeds
    votes: Votes
    clusters: Level
    head: Head[Tensor]


class Voting(nn.Module):
    def __init__(self, width: int, vote_factor: int) -> None:
        super().__init__()
        self.vote_factor = vote_factor
        self.mlp = SharedMLP((width, width, width), (3 + width) * vote_factor)

    def forward(self, seeds: Seeds) -> Votes:
        steps = self.mlp(seeds.features).unflatten(2, (self.vote_factor, -1))
        xyz = seeds.xyz[:, :, None] + steps[..., :3]
        features = functional.normalize(seeds.features[:, :, None] + steps[..., 3:], dim=3)
        return Votes(xyz.flatten(1, 2), features.flatten(1, 2))


class VoteNet(nn.Module):
    def __init__(self, config: VoteNetConfig) -> None:
        super().__init__()
        self.config = config
        self.backbone = Backbone(config.backbone)
        self.voting = Voting(config.backbone.seed_width, config.vote_factor)
        self.clustering = SetAbstraction(config.backbone.seed_width, config.clusters)
        self.head = SharedMLP([config.clusters.widths[-1]] * 3, sum(config.head_widths))

    def forward(self, points: Tensor, lap: Lap = no_lap) -> VoteNetOutput:
        """`points` is (B, N, 4): x, y, z and height above the floor."""
        seeds = self.backbone(points, lap)
        votes = self.voting(seeds)
        lap("votes")
        clusters = self.clustering(votes.xyz, votes.features, self._cluster_centers(votes))
        lap("clusters")
        head = self.head(clusters.features).split(self.config.head_widths, dim=2)
        return VoteNetOutput(seeds, votes, clusters, Head(*head))

    def _cluster_centers(self, votes: Votes) -> Tensor:
        config, (batch, vote_count, _) = self.config, votes.xyz.shape
        count = (self.training and config.training_clusters) or config.clusters.centers
        match config.cluster_sampling:
            case "vote_fps":
                dead_zone = config.backbone.dead_zone_squared
                return farthest_points(votes.xyz, count, dead_zone_squared=dead_zone)
            case "seed_fps":
                return prefix(votes.xyz, count) * config.vote_factor
            case "random":
                # Seeded outside training, so that a scene always gives the same boxes.
                generator = None if self.training else torch.Generator().manual_seed(0)
                picks = torch.randint(vote_count, (count,), generator=generator)
                return picks.to(votes.xyz.device).expand(batch, count)
