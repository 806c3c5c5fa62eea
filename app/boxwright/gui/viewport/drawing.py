"""Boxes and stages as dots and lines, chosen by the kind of item and never by its name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from boxwright.gui.theme import ON_CANVAS, rgba
from boxwright.gui.viewport.cloud import Cloud, ramp
from boxwright_core.annotation.document import Annotation
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import class_colour
from boxwright_core.trace import Balls, ClassScores, Segmentation, Stage, Trace
from boxwright_core.transforms import Axis, file_from_z_up, transform_points

EDGES = [0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7]
BOX_LINES = [*EDGES, 0, 5, 1, 4]  # with a cross on the front face
DASH = 0.3  # of an edge, at each of its ends
FIRST_VIEWS = {"rooms": np.radians([-65, 52]), "streets": np.radians([-165, 42])}
_TURNS = np.repeat(np.linspace(0, 2 * np.pi, 25), 2)[1:-1]
RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros_like(_TURNS)])
PLAIN = (1.0, 0.72, 0.2, 1.0)


@dataclass(frozen=True)
class Marks:
    positions: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(N, 3); for lines, their ends in pairs."""
    colors: Floats = field(default_factory=lambda: np.empty((0, 4)))

    @classmethod
    def of(cls, positions: Floats, colors: Floats, opacity: Floats | float = 1.0) -> "Marks":
        """From (M, K, 3) positions with (M, 4) colours."""
        spread = np.repeat(colors[:, None], positions.shape[1], axis=1)
        spread[..., 3] *= opacity
        return cls(positions.reshape(-1, 3), spread.reshape(-1, 4))

    @classmethod
    def joined(cls, parts: Iterable["Marks"]) -> "Marks":
        every = [cls(), *parts]
        return cls(np.vstack([p.positions for p in every]), np.vstack([p.colors for p in every]))

    def transformed(self, target_from_source: Floats) -> "Marks":
        return Marks(transform_points(target_from_source, self.positions), self.colors)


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


def label_lines(entries: Sequence[Annotation], boxes: Boxes, colors: Floats) -> Marks:
    """A prediction's edges are broken."""
    predicted = np.array([entry.state == "predicted" for entry in entries], bool)
    kinds = ((predicted, True), (~predicted, False))
    return Marks.joined(
        box_lines(boxes[rows], colors[rows], broken=b) for rows, b in kinds if rows.any()
    )


def ground_grid(cloud: Cloud) -> Marks:
    """Squares of a metre, or of ten or a hundred, under most of the points."""
    low, high = np.percentile(cloud.sample[:5000, :2], [0.5, 99.5], axis=0)
    step = 10 ** np.ceil(np.log10(max((high - low).max(), 1e-3) / 30))
    xs, ys = (np.arange(a // step, b // step + 2) * step for a, b in zip(low, high, strict=True))
    lines = [[(x, ys[0]), (x, ys[-1])] for x in xs] + [[(xs[0], y), (xs[-1], y)] for y in ys]
    ends = np.insert(np.array(lines), 2, cloud.heights[1], axis=2)
    return Marks.of(ends, np.tile(rgba(ON_CANVAS), (len(ends), 1)), 0.3)


def stage_marks(stage: Stage, trace: Trace, up: Axis) -> tuple[Marks, Marks]:
    """The dots and the lines of a stage, coloured by its first value."""
    items = stage.items
    if isinstance(items, Boxes):
        return Marks(), box_lines(
            items, np.column_stack([_class_colors(items.labels)[:, :3], 0.1 + 0.9 * items.scores])
        )
    if isinstance(items, ClassScores):
        return Marks(), Marks()
    if isinstance(items, Segmentation):
        palette = _class_colors(items.classes)
        return Marks(items.centers, palette[items.labels]), Marks()
    colors = np.tile(PLAIN, (len(items), 1))
    if (values := next(iter(stage.values.values()), None)) is not None:
        colors = ramp(values, np.percentile(values, [0, 95]), "plasma")
    dots = Marks(items.centers, colors)
    if isinstance(items, Balls):
        opacity = min(0.7, 130 / len(items))  # a crowd of rings must not hide the scan
        ring = RING @ file_from_z_up(up).T
        return dots, Marks.of(
            items.centers[:, None] + np.reshape(items.radius, (-1, 1, 1)) * ring, colors, opacity
        )
    for links in stage.links:
        if links.kind == "moved":
            (here, there), source = links.pairs.T, trace[links.source].items
            assert not isinstance(source, ClassScores)
            ends = np.stack([source.centers[there], items.centers[here]], axis=1)
            return dots, Marks.of(
                ends, colors[here], np.array([0.05, 0.6]) * min(1, 1500 / len(here))
            )
    return dots, Marks()


def _class_colors(names: Sequence[str]) -> Floats:
    return np.reshape([rgba(class_colour(name)) for name in names], (-1, 4))
