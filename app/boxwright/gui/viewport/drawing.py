"""Boxes and stages as dots and lines, chosen by the kind of item and never by its name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from boxwright.gui.theme import class_color
from boxwright.gui.viewport.cloud import ramp
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.trace import Balls, ClassScores, Segmentation, Stage, Trace
from boxwright_core.transforms import Axis, file_from_z_up, transform_points

# The twelve edges, and a cross on the front face.
BOX_LINES = [0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7, 0, 5, 1, 4]
EDGE_ENDS = 24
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

    def transformed(self, target_from_source: Floats) -> "Marks":
        return Marks(transform_points(target_from_source, self.positions), self.colors)


def box_lines(boxes: Boxes, opacities: Sequence[float] | Floats) -> Marks:
    colors = np.reshape([class_color(name).getRgbF() for name in boxes.labels], (-1, 4))
    fainter_cross = np.where(np.arange(len(BOX_LINES)) < EDGE_ENDS, 1.0, 0.3)
    return Marks.of(boxes.corners()[:, BOX_LINES], colors, np.outer(opacities, fainter_cross))


def stage_marks(stage: Stage, trace: Trace, up: Axis) -> tuple[Marks, Marks]:
    """The dots and the lines of a stage, coloured by its first value."""
    items = stage.items
    if isinstance(items, Boxes):
        return Marks(), box_lines(items, 0.1 + 0.9 * items.scores)
    if isinstance(items, ClassScores):
        return Marks(), Marks()
    if isinstance(items, Segmentation):
        palette = np.array([class_color(name).getRgbF() for name in items.classes])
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
