"""From other people's tensors to Boxwright's."""

import re
from collections.abc import Iterable, Sequence

import torch

from boxwright_core.models.family import Tensors

Rename = tuple[str, str]
"""A pattern and its replacement. A number in braces counts from 1 there and from 0 here."""

BACKBONE: tuple[Rename, ...] = (
    (r"^backbone_net\.sa(\d)\.mlp_module", r"backbone.down.{\1}"),
    (r"^backbone_net\.fp(\d)", r"backbone.up.{\1}"),
    (r"^backbone\.SA_modules\.(\d)\.mlps\.0", r"backbone.down.\1"),
    (r"^backbone\.FP_modules\.(\d)\.mlps", r"backbone.up.\1.mlp"),
)
BLOCKS: tuple[Rename, ...] = (
    (r"(?:shared_convs\.)?layer(\d)\.conv\.", r"blocks.\1.linear."),
    (r"(?:shared_convs\.)?layer(\d)\.bn\.(?:bn\.)?", r"blocks.\1.norm."),
    (r"\.conv3\.", ".output."),
    (r"\.conv(\d)\.", r".blocks.{\1}.linear."),
    (r"\.bn(\d)\.", r".blocks.{\1}.norm."),
)


def renamed(state: Tensors, renames: Iterable[Rename]) -> Tensors:
    """The renames apply in order. Pointwise convolutions become matrices."""
    tensors = {}
    for key, tensor in state.items():
        for pattern, replacement in renames:
            key = re.sub(pattern, replacement, key)
        key = re.sub(r"\{(\d)\}", lambda number: str(int(number[1]) - 1), key)
        tensors[key] = tensor.flatten(1) if tensor.ndim > 2 else tensor
    # A bias before a normalisation only shifts the mean that the normalisation takes away.
    for key in [key for key in tensors if key.endswith(".linear.bias")]:
        mean = key.replace(".linear.bias", ".norm.running_mean")
        tensors[mean] = tensors[mean] - tensors.pop(key)
    return tensors


def join_outputs(tensors: Tensors, head: str, layers: Sequence[str], *, leading: int = 0) -> None:
    """Make one output layer of a head's several, in their order.

    With `leading`, only that many rows of the first stay in front, and the rest go last.
    """
    for kind in ("weight", "bias"):
        first, *others = (tensors.pop(f"{head}.{layer}.{kind}") for layer in layers)
        cut = leading or len(first)
        tensors[f"{head}.output.{kind}"] = torch.cat([first[:cut], *others, first[cut:]])
