"""VoteNet's settings, and the layout of its output layer."""

from typing import Generic, Literal, NamedTuple, TypeVar

import msgspec

from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.set_abstraction import LevelSpec

Part = TypeVar("Part")


class Head(NamedTuple, Generic[Part]):
    """The output layer's columns, in order."""

    objectness: Part
    center_offset: Part
    heading_logits: Part
    heading_residuals: Part
    size_logits: Part
    size_residuals: Part
    class_logits: Part


class VoteNetConfig(msgspec.Struct, frozen=True):
    """The defaults are the paper's."""

    mean_sizes: tuple[tuple[float, float, float], ...]
    """One size template a class."""
    heading_bins: int = 12
    yaw_per_heading: Literal[-1, 0, 1] = 1
    backbone: BackboneSpec = BackboneSpec()
    vote_factor: int = 1
    clusters: LevelSpec = LevelSpec(256, 0.3, 16, (128, 128, 128))
    cluster_sampling: Literal["vote_fps", "seed_fps", "random"] = "seed_fps"
    training_clusters: int | None = None
    """Fewer than at inference make a step cheaper."""
    objective: Literal["paper", "overlap"] = "paper"
    """`overlap` also trains boxes on their overlap with the truth, and objectness to predict it."""

    @property
    def head_widths(self) -> Head[int]:
        bins, classes = self.heading_bins, len(self.mean_sizes)
        return Head(2, 3, bins, bins, classes, 3 * classes, classes)
