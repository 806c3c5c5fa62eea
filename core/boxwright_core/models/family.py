"""What a model must provide, for the engine and the trainer to work with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

import msgspec
from torch import Tensor, nn

from boxwright_core.arrays import Floats
from boxwright_core.models.cards import Card, InputSpec, Suppression
from boxwright_core.trace import Stage

Tensors = dict[str, Tensor]


class Weights(NamedTuple):
    card: Card
    tensors: Tensors


class Checkpoint(NamedTuple):
    """A file that other people's code wrote."""

    tensors: Tensors
    extras: Mapping[str, Any]
    """What lies beside the tensors."""
    yaw_per_heading: Callable[[], int]
    """For code that changed its sign from one release to another. It refuses if that is unknown."""


class Proposals(NamedTuple):
    boxes: Tensor
    """(B, M, 7)"""
    objectness: Tensor
    """(B, M)"""
    class_probabilities: Tensor
    """(B, M, classes)"""


class Opinions(NamedTuple):
    log_probabilities: Tensor
    """(B, classes) for objects, or (B, N, classes) for their points."""
    fronts: Tensor | None = None
    """(B, classes, 3) directions, from a model that finds the pose."""


class Targets(NamedTuple):
    boxes: Tensor
    """(B, G, 7). Rows that are not `valid` still count as nearest, so put them far away."""
    classes: Tensor
    """(B, G)"""
    valid: Tensor
    """(B, G)"""
    has_fronts: Tensor
    """(B,). Where false, a box turned by quarters, with its sides swapped, is as right."""


class Labels(NamedTuple):
    classes: Tensor
    """(B,) for objects, or (B, N) for their points, where -1 is not learnt from."""
    fronts: Tensor
    """(B, 3) directions, or zeros where they are unknown."""


class Architecture(Protocol):
    """A msgspec struct, which the card keeps."""

    def with_classes(self, mean_sizes: Floats) -> Self:
        """With more classes, of these (classes, 3) sizes."""

    @property
    def class_outputs(self) -> Sequence[int]:
        """The widths of the parts of each layer that grows with the classes."""


class Classes(msgspec.Struct, frozen=True):
    """The start of an architecture that needs only the number of its classes."""

    classes: int = 0

    def with_classes(self, mean_sizes: Floats) -> Self:
        return msgspec.structs.replace(self, classes=self.classes + len(mean_sizes))

    @property
    def class_outputs(self) -> Sequence[int]:
        return (self.classes,)


class Templates(msgspec.Struct, frozen=True):
    """The start of an architecture that has a size template for each class."""

    mean_sizes: tuple[tuple[float, ...], ...] = ()

    def with_classes(self, mean_sizes: Floats) -> Self:
        added = tuple(map(tuple, mean_sizes.round(4).tolist()))
        return msgspec.structs.replace(self, mean_sizes=self.mean_sizes + added)

    @property
    def class_outputs(self) -> Sequence[int]:
        return (len(self.mean_sizes),)


@dataclass(frozen=True)
class Family[Config: Architecture, Output, Answer: (Proposals, Opinions)]:
    network: Callable[[Config], nn.Module]
    """Called with (B, N, columns) points and a `Lap`, the network returns an `Output`."""
    decode: Callable[[Output, Config], Answer]
    stages: Callable[[Output, Config, Sequence[str]], list[Stage]]
    """The first cloud's stages, given the class names. A detector's end in its proposals."""
    loss: Callable[[Output, Any, Config], Mapping[str, Tensor]]
    """Named terms, against `Targets` or `Labels`; `loss` is the one to descend."""
    new_config: Config
    """The network that training from nothing makes, before it has classes."""
    new_input: InputSpec
    new_suppression: Suppression = field(default_factory=Suppression)
    import_checkpoint: Callable[[Checkpoint], Weights] | None = None
    own_fronts: Callable[[Output, Labels, Config], Tensor] | None = None
    """For a network that learns poses: (B, 3) known fronts, as seen from the poses that it finds.

    The trainer keeps each class's usual one in the network's `fronts`.
    """

    @property
    def learns_poses(self) -> bool:
        return self.own_fronts is not None
