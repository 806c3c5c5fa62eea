"""Group-Free-3D's settings."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.box_head import BoxCode, Head
from boxwright_core.models.loss_terms import Objective


class LossSettings(msgspec.Struct, frozen=True):
    """The defaults are the authors' for ScanNet."""

    seed_weight: float = 0.8
    objectness_weight: float = 0.1
    center_delta: float = 0.04
    size_delta: float = 1 / 9
    heading_delta: float = 1.0


class GroupFreeConfig(BoxCode, frozen=True):
    """The defaults are the paper's L6-O256."""

    backbone: BackboneSpec = BackboneSpec(propagations=((256, 256), (256, 288)), input_features=0)
    backbone_width: Literal[1, 2] = 1
    sampling: Literal["fps", "kps", "kps_nms"] = "kps"
    candidates: Annotated[int, Meta(ge=1, le=1024)] = 256
    layers: Annotated[int, Meta(ge=1, le=24)] = 6
    pooled_layers: Annotated[int, Meta(ge=1, le=25)] = 1
    """How many of the last stages propose boxes."""
    width: int = 288
    heads: int = 8
    feedforward: int = 2048
    dropout: float = 0.1
    locality: tuple[float, ...] = ()
    """For each head, how much its attention logits fall for each metre of distance."""
    size_templates: bool = True
    objective: Objective = "paper"
    loss: LossSettings = LossSettings()

    @property
    def head_widths(self) -> Head[int]:
        widths = super().head_widths._replace(objectness=1)
        return widths if self.size_templates else widths._replace(size_logits=0, size_residuals=3)

    @property
    def widened_backbone(self) -> BackboneSpec:
        """Every layer is `backbone_width` times as wide, but for the seeds' own."""

        def widened(widths: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(width * self.backbone_width for width in widths)

        spec = self.backbone
        *steps, last = map(widened, spec.propagations)
        return replace(
            spec,
            levels=tuple(replace(level, widths=widened(level.widths)) for level in spec.levels),
            propagations=(*steps, (*last[:-1], spec.seed_width)),
        )
