"""VoteNet's output as stages of a trace."""

from collections.abc import Sequence

import numpy as np

from boxwright_core.models import shared_stages as shared
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_core.models.votenet.network import Ballot, VoteNetOutput, decode
from boxwright_core.trace import Links, Points, Stage


def stages(output: VoteNetOutput, config: VoteNetConfig, classes: Sequence[str]) -> list[Stage]:
    earlier = ballot_stages(output.ballot, config)
    proposals = shared.box_stage(
        "proposals",
        "Proposals",
        "Every cluster predicts a box, a class, and how sure it is that an object is there.",
        decode(output, config),
        classes,
        Links.row_by_row(earlier[-1]),
    )
    return [*earlier, proposals]


def ballot_stages(ballot: Ballot, config: VoteNetConfig) -> list[Stage]:
    seeds, votes = shared.first_cloud(ballot.seeds.xyz), shared.first_cloud(ballot.votes.xyz)
    voters = np.arange(len(votes)) // config.vote_factor
    return [
        *shared.level_stages(ballot.seeds, config.backbone),
        shared.seed_stage(ballot.seeds),
        Stage(
            "votes",
            "Votes",
            "Each seed moves to where it believes the centre of its object is.",
            Points(votes),
            {"distance moved": np.linalg.norm(votes - seeds[voters], axis=1)},
            (Links.one_each("seeds", "moved", voters),),
        ),
        shared.ball_stage(
            "clusters",
            "Clusters",
            "Votes that land together are pooled; a full ball is a likely object.",
            ballot.clusters,
            config.clusters.radius,
            source="votes",
        ),
    ]
