"""Dots and lines in space, which is all that is drawn of boxes and stages."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import EDGES, Boxes

BOX_LINES = [*EDGES, 0, 5, 1, 4]  # with a cross on the front face
DASH = 0.3  # of an edge, at each of its ends
_TURNS = np.repeat(np.linspace(0, 2 * np.pi, 25), 2)[1:-1]
RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros_like(_TURNS)])


@dataclass(frozen=True)
class Marks:
    positions: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(N, 3); for lines, their ends in pairs."""
    colors: Floats = field(default_factory=lambda: np.empty((0, 4)))
    sizes: Floats = field(default_factory=lambda: np.empty(0))
    """Of dots, in pixels."""

    @classmethod
    def of(cls, positions: Floats, colors: Floats, opacity: Floats | float = 1.0) -> "Marks":
        """Lines, from (M, K, 3) positions with (M, 4) colours."""
        spread = np.repeat(colors[:, None], positions.shape[1], axis=1)
        spread[..., 3] *= opacity
        return cls(positions.reshape(-1, 3), spread.reshape(-1, 4))

    @classmethod
    def dots(cls, positions: Floats, colors: Floats, sizes: Floats | float) -> "Marks":
        return cls(positions, colors, np.broadcast_to(sizes, len(positions)))

    @classmethod
    def joined(cls, parts: Iterable["Marks"]) -> "Marks":
        columns = zip(*(vars(part).values() for part in (cls(), *parts)), strict=True)
        return cls(*(np.concatenate(column, dtype=np.float32) for column in columns))

    def __len__(self) -> int:
        return len(self.positions)

    def faded(self, opacity: float) -> "Marks":
        return replace(self, colors=self.colors * [1, 1, 1, opacity])

    def towards(self, other: "Marks", share: float) -> "Marks":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Marks(*(start + share * (end - start) for start, end in pairs))


def box_lines(boxes: Boxes, colors: Floats, *, broken: bool = False) -> Marks:
    ends = boxes.corners()[:, BOX_LINES]
    opacity = np.where(np.arange(len(BOX_LINES)) < len(EDGES), 1.0, 0.35)
    if broken:
        starts, stops = ends[:, 0 : len(EDGES) : 2], ends[:, 1 : len(EDGES) : 2]
        inner = (starts + DASH * (stops - starts), stops + DASH * (starts - stops))
        dashes = np.stack([starts, *inner, stops], axis=2).reshape(len(ends), 2 * len(EDGES), 3)
        ends = np.concatenate([dashes, ends[:, len(EDGES) :]], axis=1)
        opacity = np.append(np.ones(len(EDGES)), opacity)
    return Marks.of(ends, colors, opacity)


def threads(starts: Floats, ends: Floats, colors: Floats, opacity: tuple[float, float]) -> Marks:
    return Marks.of(np.stack([starts, ends], axis=1), colors, np.array(opacity))


def rings(centers: Floats, radii: Floats, colors: Floats) -> Marks:
    return Marks.of(centers[:, None] + radii[:, None, None] * RING, colors)
