"""Labels and the ground, as lines."""

from collections.abc import Sequence

import numpy as np

from boxwright.gui.viewport.cloud import Cloud
from boxwright_core.annotation.document import Annotation
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.colours import ON_CANVAS, plain
from boxwright_core.pictures.marks import Marks, box_lines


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
    return Marks.of(ends, plain(ON_CANVAS, len(ends)), 0.3)
