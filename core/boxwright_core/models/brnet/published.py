"""Checkpoints of cheng052/BRNet."""

from boxwright_core.models import renaming
from boxwright_core.models.brnet.network import BRNetConfig
from boxwright_core.models.data_sets import AXIS_ALIGNED, CLOCKWISE, data_set_with
from boxwright_core.models.family import Checkpoint, Weights
from boxwright_core.models.votenet.published import VOTING, vote_factor

RENAMES = (
    *VOTING,
    (r"^roi_head\.bbox_head\.conv_pred", "refinement"),
    (r"^roi_head\.roi_extractor\.seed_aggregation\.mlps\.0", "revisiting"),
    (r"^roi_head\.roi_extractor\.reduce_dim", "reduce"),
    *renaming.BLOCKS,
)


def import_checkpoint(checkpoint: Checkpoint) -> Weights:
    tensors = renaming.renamed(checkpoint.tensors, RENAMES)
    data_set = data_set_with(len(tensors["refinement.conv_cls.bias"]))
    renaming.join_outputs(tensors, "head", ("conv_cls", "conv_reg"))
    renaming.join_outputs(tensors, "refinement", ("conv_reg", "conv_cls"))
    config = BRNetConfig(
        data_set.mean_sizes,
        data_set.heading_bins,
        yaw_per_heading=CLOCKWISE if data_set.has_headings else AXIS_ALIGNED,
        vote_factor=vote_factor(tensors),
    )
    return Weights(data_set.card("brnet", config, mmdet3d=True), tensors)
