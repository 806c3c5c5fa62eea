"""VoteNet (Qi, Litany, He and Guibas, 2019): seeds vote for centres, and clusters propose boxes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.backbone import Backbone, Lap, Seeds, no_lap, prefix
from boxwright_core.models.box_head import Head, boxes_of
from boxwright_core.models.family import Proposals
from boxwright_core.models.layers import SharedMLP, constant, gather
from boxwright_core.models.set_abstraction import Level, SetAbstraction
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_kernels import farthest_points


class Ballot(NamedTuple):
    seeds: Seeds
    votes: Level
    """(B, S * vote_factor) of them, seed by seed."""
    picks: Tensor
    """(B, M) the votes that are the centres of clusters."""
    clusters: Level


class VoteNetOutput(NamedTuple):
    ballot: Ballot
    head: Head[Tensor]


class Voting(nn.Module):
    def __init__(self, width: int, vote_factor: int) -> None:
        super().__init__()
        self.vote_factor = vote_factor
        self.mlp = SharedMLP((width, width, width), (3 + width) * vote_factor)

    def forward(self, seeds: Seeds) -> Level:
        steps = self.mlp(seeds.features).unflatten(2, (self.vote_factor, -1))
        xyz = seeds.xyz[:, :, None] + steps[..., :3]
        features = functional.normalize(seeds.features[:, :, None] + steps[..., 3:], dim=3)
        return Level(xyz.flatten(1, 2), features.flatten(1, 2))


class VotingNetwork(nn.Module):
    """From points to clusters of votes, which BRNet starts with too."""

    def __init__(self, config: VoteNetConfig) -> None:
        super().__init__()
        self.config = config
        self.backbone = Backbone(config.backbone)
        self.voting = Voting(config.backbone.seed_width, config.vote_factor)
        self.clustering = SetAbstraction(config.backbone.seed_width, config.clusters)

    def ballot(self, points: Tensor, lap: Lap) -> Ballot:
        """`points` is (B, N, 4): x, y, z and height above the floor."""
        seeds = self.backbone(points, lap)
        votes = self.voting(seeds)
        lap("votes")
        picks = self._cluster_centers(votes.xyz)
        clusters = self.clustering(votes, gather(votes.xyz, picks))
        lap("clusters")
        return Ballot(seeds, votes, picks, clusters)

    def _cluster_centers(self, votes: Tensor) -> Tensor:
        config, (batch, vote_count, _) = self.config, votes.shape
        count = (self.training and config.training_clusters) or config.clusters.centers
        match config.cluster_sampling:
            case "vote_fps":
                dead_zone = config.backbone.dead_zone_squared
                return farthest_points(votes, count, dead_zone_squared=dead_zone)
            case "seed_fps":
                return prefix(votes, count) * config.vote_factor
            case "random":
                if self.training:
                    return torch.randint(vote_count, (count,)).to(votes.device).expand(batch, count)
                # Seeded, so that a scene always gives the same boxes.
                generator = torch.Generator().manual_seed(0)
                picks = torch.randint(vote_count, (count,), generator=generator).tolist()
                return constant(tuple(picks), votes.device).expand(batch, count)


class VoteNet(VotingNetwork):
    def __init__(self, config: VoteNetConfig) -> None:
        super().__init__(config)
        self.head = SharedMLP([config.clusters.width] * 3, sum(config.head_widths))

    def forward(self, points: Tensor, lap: Lap = no_lap) -> VoteNetOutput:
        ballot = self.ballot(points, lap)
        head = self.head(ballot.clusters.features).split(self.config.head_widths, dim=2)
        lap("proposals")
        return VoteNetOutput(ballot, Head(*head))


def decode(output: VoteNetOutput, config: VoteNetConfig) -> Proposals:
    ballot, head = output
    boxes = boxes_of(head, ballot.clusters.xyz, config)
    return Proposals(boxes, head.objectness.softmax(2)[..., 1], head.class_logits.softmax(2))
