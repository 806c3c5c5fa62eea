"""STD's settings. Counts are for the backbone's usual input, and grow with a larger one."""

from typing import Annotated

from msgspec import Meta

from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.box_head import Head
from boxwright_core.models.family import Templates
from boxwright_core.models.set_abstraction import LevelSpec, level_of

SMALL_OBJECT = 2.5
"""A class no longer than this has the smaller anchors."""


class STDConfig(Templates, frozen=True):
    """The defaults follow the paper, and its author's small backbone."""

    backbone: BackboneSpec = BackboneSpec(
        levels=(
            level_of(4096, (0.1, 16, (16, 16, 32)), (0.5, 32, (32, 32, 64))),
            level_of(1024, (0.5, 16, (64, 64, 128)), (1.0, 32, (64, 96, 128))),
            level_of(256, (1.0, 16, (128, 196, 256)), (2.0, 32, (128, 196, 256))),
            level_of(64, (2.0, 16, (256, 256, 512)), (4.0, 32, (256, 384, 512))),
        ),
        propagations=((128, 128),) * 4,
        usual_points=16_384,
    )
    candidates: int = 2048
    """The first level's centres that are most surely foreground compete to be anchors."""
    anchors: LevelSpec = level_of(500, (2.0, 128, (128, 128, 256)), (1.0, 64, (128, 128, 256)))
    """Two balls: that of a large class's anchors, and that of a small one's."""
    training_anchors: int = 500
    max_anchor_overlap: float = 0.7
    heading_bins: int = 12
    proposals: Annotated[int, Meta(ge=1, le=500)] = 100
    training_proposals: int = 300
    max_proposal_overlap: float = 0.7
    pool_margin: float = 0.3
    pool_grid: int = 6
    voxel_points: int = 35
    voxel_widths: tuple[int, ...] = (128, 128, 256)
    head_width: int = 256
    positive_above: float = 0.55
    negative_below: float = 0.45

    @property
    def anchor_radii(self) -> list[float]:
        """For each class."""
        large, small = (scale.radius for scale in self.anchors.scales)
        return [large if max(size) > SMALL_OBJECT else small for size in self.mean_sizes]

    @property
    def head_widths(self) -> Head[int]:
        return Head(1, 3, self.heading_bins, self.heading_bins, 0, 3, 0)
