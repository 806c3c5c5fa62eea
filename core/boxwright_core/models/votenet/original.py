"""Checkpoints of the original authors' code (facebookresearch/votenet)."""

import re
from collections.abc import Mapping

import msgspec
from torch import Tensor

from boxwright_core import class_sets
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.cards import Card, InputSpec, Suppression
from boxwright_core.models.family import Tensors, Weights
from boxwright_core.models.votenet.config import VoteNetConfig

# The files do not hold their size templates, which are each data set's mean sizes.
SCANNET_SIZES = (
    (0.769667, 0.811602, 0.925737),
    (1.876858, 1.842560, 1.193157),
    (0.613280, 0.614861, 0.718270),
    (1.395501, 1.512155, 0.834436),
    (0.979496, 1.067515, 0.632969),
    (0.531663, 0.595558, 1.750015),
    (0.962471, 0.724623, 1.148187),
    (0.832219, 1.049094, 1.687566),
    (0.211322, 0.420616, 0.537285),
    (1.444007, 1.897083, 0.269857),
    (1.029426, 1.404080, 0.875543),
    (1.376641, 0.655218, 1.681313),
    (0.665082, 0.711119, 1.298853),
    (0.419992, 0.379069, 1.751397),
    (0.593596, 0.591249, 0.739190),
    (0.508676, 0.506561, 0.301362),
    (1.151153, 1.054630, 0.497068),
    (0.475353, 0.492495, 0.580212),
)
SUNRGBD_SIZES = (
    (2.114256, 1.620300, 0.927272),
    (0.791118, 1.279516, 0.718182),
    (0.923508, 1.867419, 0.845495),
    (0.591958, 0.552978, 0.827272),
    (0.699104, 0.454178, 0.756250),
    (0.695190, 1.346299, 0.736364),
    (0.528526, 1.002642, 1.172878),
    (0.500618, 0.632163, 0.683424),
    (0.404671, 1.071108, 1.688889),
    (0.765840, 1.398258, 0.472728),
)
BACKBONE = BackboneSpec(dead_zone_squared=1e-3)
DATA_SETS = (
    ("ScanNet", class_sets.SCANNET, 40_000, VoteNetConfig(SCANNET_SIZES, 1, 0, BACKBONE)),
    ("SUN RGB-D", class_sets.SUNRGBD, 20_000, VoteNetConfig(SUNRGBD_SIZES, 12, -1, BACKBONE)),
)

# Applied in order. A number in braces counts from 1 in the original and from 0 here.
RENAMES = (
    (r"^module\.", ""),
    (r"^backbone_net\.sa(\d)\.mlp_module", r"backbone.down.{\1}"),
    (r"^backbone_net\.fp(\d)", r"backbone.up.{\1}"),
    (r"^pnet\.vote_aggregation\.mlp_module", "clustering"),
    (r"^vgen", "voting.mlp"),
    (r"^pnet", "head"),
    (r"layer(\d)\.conv", r"blocks.\1.linear"),
    (r"layer(\d)\.bn\.bn", r"blocks.\1.norm"),
    (r"conv3", "output"),
    (r"conv(\d)", r"blocks.{\1}.linear"),
    (r"bn(\d)", r"blocks.{\1}.norm"),
    (r"\{(\d)\}", lambda number: str(int(number[1]) - 1)),
)


def import_checkpoint(checkpoint: Mapping[str, object]) -> Weights:
    state = checkpoint.get("model_state_dict", checkpoint)
    tensors = _renamed(state) if isinstance(state, Mapping) else {}
    if not {"head.output.bias", "voting.mlp.output.bias"} <= tensors.keys():
        raise BoxwrightError("it does not hold the layers of the original VoteNet")
    outputs = tensors["head.output.bias"].numel()
    vote_factor = tensors["voting.mlp.output.bias"].numel() // (3 + BACKBONE.seed_width)
    for name, classes, points, config in DATA_SETS:
        if sum(config.head_widths) == outputs:
            card = Card(
                "votenet",
                classes,
                InputSpec(points, square_to_walls=False),
                msgspec.to_builtins(msgspec.structs.replace(config, vote_factor=vote_factor)),
                Suppression(max_overlap_across_classes=0.6, by_bounds=True),
                f"Original VoteNet checkpoint for {name}",
                f"Subject to the terms of {name}",
            )
            return Weights(card, tensors)
    raise BoxwrightError(f"its {outputs} outputs fit neither ScanNet nor SUN RGB-D")


def _renamed(state: Mapping[object, object]) -> Tensors:
    tensors = {}
    for original, tensor in state.items():
        if isinstance(original, str) and isinstance(tensor, Tensor):
            key = original
            for pattern, replacement in RENAMES:
                key = re.sub(pattern, replacement, key)
            tensors[key] = tensor.flatten(1) if tensor.ndim > 2 else tensor
    # A bias before a normalisation only shifts the mean that the normalisation takes away.
    for key in [key for key in tensors if key.endswith(".linear.bias")]:
        mean = key.replace(".linear.bias", ".norm.running_mean")
        if mean in tensors and tensors[mean].shape == tensors[key].shape:
            tensors[mean] = tensors[mean] - tensors.pop(key)
    return tensors
