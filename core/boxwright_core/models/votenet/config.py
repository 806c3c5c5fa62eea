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
