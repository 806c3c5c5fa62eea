"""VoteNet's output as stages of a trace."""

import numpy as np

from boxwright_core.models.backbone_stages import backbone_stages, ball_stage, first_scene
from boxwright_core.models.votenet.config import VoteNetConfig
from boxwright_core.models.votenet.network import VoteNetOutput
from boxwright_core.trace import Links, Points, Stage


def stages(output: VoteNetOutput, config: VoteNetConfig) -> list[Stage]:
    seeds, votes = first_scene(output.seeds.xyz), first_scene(output.votes.xyz)
    voters = np.arange(len(votes)) // config.vote_factor
    return [
        *backbone_stages(output.seeds, config.backbone),
        Stage(
            "votes",
            "Votes",
            "Each seed moves to where it believes the centre of its object is.",
            Points(votes),
            {"distance moved": np.linalg.norm(votes - seeds[voters], axis=1)},
            (Links.one_each("seeds", "moved", voters),),
        ),
        ball_stage(
            "clusters",
            "Clusters",
            "Votes that land together are pooled; a full ball is a likely object.",
            output.clusters,
            config.clusters,
            source="votes",
        ),
    ]
