"""VoteNet's settings."""

from typing import Literal

from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.box_head import BoxCode
from boxwright_core.models.loss_terms import Objective
from boxwright_core.models.set_abstraction import LevelSpec


class VoteNetConfig(BoxCode, frozen=True):
    """The defaults are the paper's."""

    backbone: BackboneSpec = BackboneSpec()
    vote_factor: int = 1
    clusters: LevelSpec = LevelSpec(256, 0.3, 16, (128, 128, 128))
    cluster_sampling: Literal["vote_fps", "seed_fps", "random"] = "seed_fps"
    training_clusters: int | None = None
    """Fewer than at inference make a step cheaper."""
    objective: Objective = "paper"

    def __post_init__(self) -> None:
        seeds = self.backbone.levels[-1 - len(self.backbone.propagations)].centers
        if not 1 <= self.clusters.centers <= seeds:
            raise ValueError(f"the count of clusters must be from 1 to {seeds}")
        if not 0.01 <= self.clusters.radius <= 10:
            raise ValueError("the radius of clusters must be from 0.01 to 10 metres")
