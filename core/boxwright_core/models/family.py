"""What a detector must provide, for the engine and the trainer to work with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from torch import Tensor, nn

from boxwright_core.arrays import Floats
from boxwright_core.models.cards import Card, InputSpec, Suppression
from boxwright_core.trace import Stage

Config = TypeVar("Config")
Output = TypeVar("Output")
Tensors = dict[str, Tensor]


class Weights(NamedTuple):
    card: Card
    tensors: Tensors


class Proposals(NamedTuple):
    boxes: Tensor
    """(B, M, 7)"""
    objectness: Tensor
    """(B, M)"""
    class_probabilities: Tensor
    """(B, M, classes)"""


class Targets(NamedTuple):
    boxes: Tensor
    """(B, G, 7). Rows that are not `valid` still count as nearest, so put them far away."""
    classes: Tensor
    """(B, G)"""
    valid: Tensor
    """(B, G)"""
    has_fronts: Tensor
    """(B,). Where false, a box turned by quarters, with its sides swapped, is as right."""


@dataclass(frozen=True)
class Family(Generic[Config, Output]):
    config_type: type[Config]
    """A msgspec struct, kept in the card as its `architecture`."""
    network: Callable[[Config], nn.Module]
    """Called with (B, N, 4) points and a `Lap`, the network returns an `Output`."""
    decode: Callable[[Output, Config], Proposals]
    stages: Callable[[Output, Config], list[Stage]]
    """The first scene's stages, up to the one whose items become the proposals."""
    loss: Callable[[Output, Targets, Config], Mapping[str, Tensor]]
    """Named terms; `loss` is the one to descend."""
    new_config: Callable[[Floats], Config]
    """The recipe's network, for classes of these (classes, 3) mean sizes."""
    new_input: InputSpec
    new_suppression: Suppression
    add_classes: Callable[[Config, Tensors, Floats], tuple[Config, Tensors]]
    import_checkpoint: Callable[[Mapping[str, object]], Weights]
    """From what `torch.load` gives for a file of the original authors."""
