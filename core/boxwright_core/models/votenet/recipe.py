"""The VoteNet that Boxwright trains, and how a trained one takes on more classes."""

import msgspec
import torch

from boxwright_core.arrays import Floats
from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.cards import InputSpec, Suppression
from boxwright_core.models.family import Tensors
from boxwright_core.models.set_abstraction import LevelSpec
from boxwright_core.models.votenet.config import VoteNetConfig

INPUT = InputSpec(points=20_000, square_to_walls=True, floor="plane")
SUPPRESSION = Suppression(min_thickness=0.3, merge=True)
BACKBONE = BackboneSpec(
    levels=(
        LevelSpec(2048, 0.2, 16, (32, 64)),
        LevelSpec(1024, 0.4, 16, (64, 128)),
        LevelSpec(512, 0.8, 16, (128, 128)),
        LevelSpec(256, 1.2, 16, (128, 256)),
    ),
    propagations=((256, 256), (192, 192)),
)


def new_config(mean_sizes: Floats) -> VoteNetConfig:
    return VoteNetConfig(
        _as_tuples(mean_sizes),
        backbone=BACKBONE,
        clusters=LevelSpec(512, 0.3, 16, (128, 192)),
        training_clusters=320,
        objective="overlap",
    )


def add_classes(
    config: VoteNetConfig, tensors: Tensors, mean_sizes: Floats
) -> tuple[VoteNetConfig, Tensors]:
    """The outputs for new classes start from zero weights, and the old ones keep theirs."""
    grown = msgspec.structs.replace(config, mean_sizes=config.mean_sizes + _as_tuples(mean_sizes))
    tensors = dict(tensors)
    for key in ("head.output.weight", "head.output.bias"):
        parts = zip(tensors[key].split(list(config.head_widths)), grown.head_widths, strict=True)
        tensors[key] = torch.cat(
            [
                rows
                for old, width in parts
                for rows in (old, old.new_zeros(width - len(old), *old.shape[1:]))
            ]
        )
    return grown, tensors


def _as_tuples(sizes: Floats) -> tuple[tuple[float, float, float], ...]:
    return tuple((length, width, height) for length, width, height in sizes.round(4).tolist())
