"""What a model did, as plain NumPy, so that whatever draws it needs to know no model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.transforms import scale_of, transform_points

SCENE = "scene"
"""The source of links that lead to the scan's own points."""

LinkKind = Literal["picked", "moved", "grouped", "attends"]


@dataclass(frozen=True, eq=False)
class Points:
    centers: Floats

    def __len__(self) -> int:
        return len(self.centers)

    def transformed(self, target_from_source: Floats) -> "Points":
        return replace(self, centers=transform_points(target_from_source, self.centers))


@dataclass(frozen=True, eq=False)
class Balls(Points):
    radius: float | Floats
    """One for all, or one each."""

    def transformed(self, target_from_source: Floats) -> "Balls":
        centers = transform_points(target_from_source, self.centers)
        return Balls(centers, self.radius * scale_of(target_from_source))


@dataclass(frozen=True, eq=False)
class Segmentation(Points):
    """Points with a class each."""

    labels: Ints
    """(N,) into `classes`, or -1 for none."""
    classes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Images(Points):
    """Pictures, each at the place that it was taken from."""

    pixels: Floats
    """(N, H, W) from 0 to 1."""


@dataclass(frozen=True, eq=False)
class ClassScores:
    classes: tuple[str, ...]
    scores: Floats

    def __len__(self) -> int:
        return len(self.classes)

    def transformed(self, target_from_source: Floats) -> "ClassScores":
        return self


@dataclass(frozen=True, eq=False)
class Links:
    source: str
    """The key of an earlier stage, or `SCENE`."""
    kind: LinkKind
    pairs: Ints
    """(L, 2): an item of this stage, and an item of the source."""
    weights: Floats | None = None

    @classmethod
    def one_each(cls, source: str, kind: LinkKind, origins: Ints) -> "Links":
        return cls(source, kind, np.column_stack([np.arange(len(origins)), origins]))

    @classmethod
    def row_by_row(cls, source: "Stage") -> "Links":
        """Each item has moved on from the one in the same row."""
        return cls.one_each(source.key, "moved", np.arange(len(source.items)))

    @classmethod
    def grouped(cls, source: str, members: Ints, counts: Ints) -> "Links":
        """From (M, K) padded groups, of which the first (M,) `counts` are real."""
        items, slots = np.nonzero(np.arange(members.shape[1]) < counts[:, None])
        return cls(source, "grouped", np.column_stack([items, members[items, slots]]))


@dataclass(frozen=True, eq=False)
class Stage:
    key: str
    title: str
    caption: str
    items: Points | Boxes | ClassScores
    values: Mapping[str, Floats] = field(default_factory=dict)
    """One number an item, under each name."""
    links: tuple[Links, ...] = ()
    seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class Trace:
    """Stages in the order that they ran, in the scan file's coordinates."""

    stages: tuple[Stage, ...]

    def __getitem__(self, key: str) -> Stage:
        return {stage.key: stage for stage in self.stages}[key]

    @property
    def boxes(self) -> Boxes:
        """The detections, as `detect` returns them."""
        items = self.stages[-1].items
        if not isinstance(items, Boxes):
            raise TypeError("this trace does not end in boxes")
        return items
