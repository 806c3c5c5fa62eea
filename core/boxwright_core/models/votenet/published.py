"""Checkpoints of facebookresearch/votenet and of mmdetection3d."""

from boxwright_core.models import renaming
from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.data_sets import (
    AXIS_ALIGNED,
    CLOCKWISE,
    ORIGINAL_DEAD_ZONE,
    data_set_with,
)
from boxwright_core.models.family import Checkpoint, Tensors, Weights
from boxwright_core.models.votenet.config import VoteNetConfig

VOTING = (
    *renaming.BACKBONE,
    (r"^(pnet|bbox_head|rpn_head)\.vote_aggregation\.(mlp_module|mlps\.0)", "clustering"),
    (r"^vgen|^\w+\.vote_module", "voting.mlp"),
    (r"vote_conv\.", "layer"),
    (r"conv_out", "output"),
    (r"conv_pred\.(\d)", r"conv_pred.layer\1"),  # before mmdetection3d 0.6
    (r"^pnet|^(bbox|rpn)_head\.conv_pred", "head"),
)
CLASSES_BY_OUTPUTS = {97: 18, 79: 10}


def import_checkpoint(checkpoint: Checkpoint) -> Weights:
    mmdet3d = any(key.startswith("bbox_head.") for key in checkpoint.tensors)
    tensors = renaming.renamed(checkpoint.tensors, (*VOTING, *renaming.BLOCKS))
    # Every release before the one that split the output layer turned clockwise.
    may_be_anticlockwise = "head.conv_cls.bias" in tensors
    if may_be_anticlockwise:
        renaming.join_outputs(tensors, "head", ("conv_cls", "conv_reg"), leading=2)
    data_set = data_set_with(CLASSES_BY_OUTPUTS.get(len(tensors["head.output.bias"]), 0))
    sign = AXIS_ALIGNED
    if data_set.has_headings:
        sign = checkpoint.yaw_per_heading() if may_be_anticlockwise else CLOCKWISE
    backbone = BackboneSpec() if mmdet3d else BackboneSpec(dead_zone_squared=ORIGINAL_DEAD_ZONE)
    config = VoteNetConfig(
        data_set.mean_sizes, data_set.heading_bins, sign, backbone, vote_factor(tensors)
    )
    return Weights(data_set.card("votenet", config, mmdet3d=mmdet3d), tensors)


def vote_factor(tensors: Tensors) -> int:
    outputs, width = tensors["voting.mlp.output.weight"].shape
    return outputs // (3 + width)
