"""Checkpoints of zeliu98/Group-Free-3D and of mmdetection3d."""

import re

import msgspec

from boxwright_core.errors import BoxwrightError
from boxwright_core.models import renaming
from boxwright_core.models.data_sets import (
    AXIS_ALIGNED,
    CLOCKWISE,
    ORIGINAL_DEAD_ZONE,
    data_set_with,
)
from boxwright_core.models.family import Checkpoint, Tensors, Weights
from boxwright_core.models.groupfree.config import GroupFreeConfig, LossSettings

RENAMES = (
    *renaming.BACKBONE,
    (r"^bbox_head\.", ""),
    (r"^points_obj_cls\.mlp\.layer2\.conv", "scoring.output"),
    (r"^points_obj_cls(\.mlp)?", "scoring"),
    (r"^proposal_head|^conv_pred", "first_head"),
    (r"^prediction_heads", "heads"),
    (r"^decoder_query_proj", "to_queries"),
    (r"^decoder_key_proj", "to_keys"),
    (r"^decoder_layers", "decoder"),
    (r"^decoder_(self|cross)_posembeds\.(\d+)", r"decoder.\2.\1_posembed"),  # stored twice
    (r"self_posembed", "box_embedding"),
    (r"cross_posembed", "seed_embedding"),
    (r"position_embedding_head\.0", "blocks.0.linear"),
    (r"position_embedding_head\.1", "blocks.0.norm"),
    (r"position_embedding_head\.3", "output"),
    (r"self_attn|attentions\.0\.attn", "among_candidates"),
    (r"multihead_attn|attentions\.1\.attn", "to_seeds"),
    (r"out_proj", "merge"),
    (r"linear1|ffns\.0\.layers\.0\.0", "widen"),
    (r"linear2|ffns\.0\.layers\.1", "narrow"),
    (r"norm(\d)", r"norms.{\1}"),
    *renaming.BLOCKS,
)
ORIGINAL_OUTPUTS = (
    "objectness_scores_head",
    "center_residual_head",
    "heading_class_head",
    "heading_residual_head",
    "size_class_head",
    "size_residual_head",
    "size_pred_head",
    "sem_cls_scores_head",
)
SUNRGBD_LOSS = LossSettings(0.2, 0.4, center_delta=1 / 9, size_delta=0.0625, heading_delta=0.04)
SCANNET_POINTS = 50_000


def import_checkpoint(checkpoint: Checkpoint) -> Weights:
    tensors = renaming.renamed(checkpoint.tensors, RENAMES)
    mmdet3d = "first_head.conv_cls.bias" in tensors
    if mmdet3d:
        data_set = data_set_with(len(tensors["first_head.conv_cls.bias"]) - 1)
    else:
        data_set = data_set_with(len(tensors["first_head.sem_cls_scores_head.bias"]))
    size_templates = "first_head.size_pred_head.bias" not in tensors
    layers = sum(key.endswith("widen.bias") for key in tensors)
    known = ("conv_cls", "conv_reg", *ORIGINAL_OUTPUTS)
    outputs = tuple(name for name in known if f"first_head.{name}.bias" in tensors)
    for head in ("first_head", *(f"heads.{layer}" for layer in range(layers))):
        renaming.join_outputs(tensors, head, outputs, leading=1)
    _unpack_attention(tensors)

    first_width, first_inputs = tensors["backbone.down.0.blocks.0.linear.weight"].shape
    if first_inputs > 4:
        raise BoxwrightError("it was trained with colour, which Boxwright does not give detectors")
    backbone = msgspec.structs.replace(
        GroupFreeConfig().backbone,
        input_features=first_inputs - 3,
        dead_zone_squared=-1.0 if mmdet3d else ORIGINAL_DEAD_ZONE,
    )
    sign = AXIS_ALIGNED
    if data_set.has_headings:
        sign = checkpoint.yaw_per_heading() if mmdet3d else CLOCKWISE
    options = getattr(checkpoint.extras.get("config"), "__dict__", {})
    config = GroupFreeConfig(
        data_set.mean_sizes,
        data_set.heading_bins,
        sign,
        backbone,
        backbone_width=2 if first_width > 64 else 1,
        sampling=options.get("sampling", "kps"),
        candidates=options.get("num_target") or _candidates_in_text(checkpoint),
        layers=layers,
        pooled_layers=3 if mmdet3d else 1,
        heads=options.get("nhead", 8),
        feedforward=len(tensors["decoder.0.widen.bias"]),
        size_templates=size_templates,
        loss=SUNRGBD_LOSS if data_set.has_headings else LossSettings(),
    )
    if not data_set.has_headings:
        data_set = data_set._replace(points=SCANNET_POINTS)
    return Weights(data_set.card("groupfree", config, mmdet3d=mmdet3d, min_objectness=0.0), tensors)


def _unpack_attention(tensors: Tensors) -> None:
    for key in [key for key in tensors if ".in_proj_" in key]:
        packed = tensors.pop(key)
        tensors[key.replace("in_proj_", "query.")] = packed[: len(packed) // 3]
        tensors[key.replace("in_proj_", "key_value.")] = packed[len(packed) // 3 :]


def _candidates_in_text(checkpoint: Checkpoint) -> int:
    """mmdetection3d stores its configuration as source code, which is only searched here."""
    meta = checkpoint.extras.get("meta") or {}
    found = re.search(r"num_proposal\s*=\s*(\d+)", str(meta.get("config") or meta.get("cfg")))
    return int(found[1]) if found else GroupFreeConfig().candidates
