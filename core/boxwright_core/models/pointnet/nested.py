"""PointNet++ (Qi, Yi, Su and Guibas, 2017): PointNets on nested neighbourhoods."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor, nn

from boxwright_core.models.backbone import Backbone, BackboneSpec, Lap, Seeds, no_lap
from boxwright_core.models.family import Classes, Labels, Opinions
from boxwright_core.models.layers import SharedMLP
from boxwright_core.models.loss_terms import label_loss
from boxwright_core.models.shared_stages import level_stages
from boxwright_core.trace import Stage


class PointNet2Config(Classes, frozen=True):
    backbone: BackboneSpec = BackboneSpec()
    """A classifier's ends in a summary, and a segmenter's propagates back to the input."""
    head: tuple[int, ...] = (512, 256)


class PointNet2Output(NamedTuple):
    seeds: Seeds
    logits: Tensor


class PointNet2(nn.Module):
    def __init__(self, config: PointNet2Config) -> None:
        super().__init__()
        self.backbone = Backbone(config.backbone)
        self.head = SharedMLP((config.backbone.seed_width, *config.head), config.classes)

    def forward(self, points: Tensor, lap: Lap = no_lap) -> PointNet2Output:
        seeds = self.backbone(points, lap)
        logits = self.head(seeds.features)
        return PointNet2Output(seeds, logits if self.backbone.up else logits[:, 0])


def decode(output: PointNet2Output, config: PointNet2Config) -> Opinions:
    return Opinions(output.logits.log_softmax(-1))


def loss(output: PointNet2Output, labels: Labels, config: PointNet2Config) -> dict[str, Tensor]:
    return {"loss": label_loss(output.logits, labels)}


def stages(output: PointNet2Output, config: PointNet2Config, classes: Sequence[str]) -> list[Stage]:
    return level_stages(output.seeds, config.backbone)
