"""What a model did, as plain NumPy, so that whatever draws it needs to know no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.transforms import scale_of, transform_points

SCENE = "scene"
"""The source of links that lead to the scan's own points."""
HAS_POINTS = "has points"
"""A value of a detector's proposals: 0 for those that are too empty to take part."""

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
    compared: tuple[str, str] | None = None
    """Two values that are best plotted against each other."""

    def link(self, *kinds: LinkKind) -> Links | None:
        return next((links for links in self.links if links.kind in kinds), None)

    def transformed(self, target_from_source: Floats) -> "Stage":
        return replace(self, items=self.items.transformed(target_from_source))

    def first(self, count: int) -> "Stage":
        """With only its first boxes."""
        assert isinstance(self.items, Boxes)
        return replace(
            self,
            items=self.items[:count],
            values={name: values[:count] for name, values in self.values.items()},
            links=tuple(replace(k, pairs=k.pairs[k.pairs[:, 0] < count]) for k in self.links),
        )


@dataclass(frozen=True, eq=False)
class Trace:
    """Stages in the order that they ran, in the scan file's coordinates."""

    stages: tuple[Stage, ...]
    kept: Boxes | None = None
    """Of a large scan, the only parts that the stages before the last cover."""

    def __getitem__(self, key: str) -> Stage:
        return {stage.key: stage for stage in self.stages}[key]

    @property
    def boxes(self) -> Boxes:
        """The detections, as `detect` returns them."""
        items = self.stages[-1].items
        if not isinstance(items, Boxes):
            raise TypeError("this trace does not end in boxes")
        return items

    def transformed(self, target_from_source: Floats) -> "Trace":
        stages = tuple(stage.transformed(target_from_source) for stage in self.stages)
        return Trace(stages, self.kept and self.kept.transformed(target_from_source))

    def ending_in(self, stage: Stage) -> "Trace":
        return replace(self, stages=(*self.stages[:-1], stage))


def joined(tiles: Sequence[Sequence[Stage]]) -> Sequence[Stage]:
    """The same stages of several tiles, as if they had been one."""
    if len(tiles) == 1:
        return tiles[0]
    starts, stages = {SCENE: np.zeros(len(tiles), int)}, []
    for parts in zip(*tiles, strict=True):
        first, counts = parts[0], [len(part.items) for part in parts]
        starts[first.key] = np.cumsum(counts) - counts
        links = []
        for alike in zip(*(part.links for part in parts), strict=True):
            shifts = np.column_stack([starts[first.key], starts[alike[0].source]])
            pairs = [
                (k.pairs + shift).astype(np.int32) for k, shift in zip(alike, shifts, strict=True)
            ]
            weights = [k.weights for k in alike if k.weights is not None]
            joint = np.concatenate(weights) if weights else None
            links.append(replace(alike[0], pairs=np.concatenate(pairs), weights=joint))
        values = {name: np.concatenate([p.values[name] for p in parts]) for name in first.values}
        items, seconds = _joined_items([p.items for p in parts]), sum(p.seconds for p in parts)
        stages.append(
            replace(first, items=items, values=values, links=tuple(links), seconds=seconds)
        )
    return stages


def _joined_items(parts: list[Any]) -> Points | Boxes:
    if isinstance(parts[0], Boxes):
        return Boxes.joined(parts)
    centers = np.concatenate([part.centers for part in parts])
    if isinstance(parts[0], Balls):
        return Balls(centers, np.concatenate([np.broadcast_to(p.radius, len(p)) for p in parts]))
    return Points(centers)
