"""Which items of a stage are drawn, and in what colours."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.colours import class_colors, plain, ramp
from boxwright_core.trace import ClassScores, Segmentation, Stage

PLAIN = "#ffb833"
MOST_BOXES, MOST_DOTS, MOST_COLOURED_POINTS = 400, 12_000, 150_000
CROWD, SURE_ENOUGH = 60, 0.25
TELLING_SHARE = 0.15  # a value that nearly all items have the most of is not worth colours


@dataclass(frozen=True)
class Style:
    value: str | None = None
    """What to colour by. With none, boxes take their class's colour."""
    limits: tuple[float, float] | None = None
    """Of `plotted`. Items outside are not drawn."""

    def plotted(self, stage: Stage) -> str | None:
        return self.value if self.value in stage.values else next(iter(stage.values), None)


class Key(NamedTuple):
    """A line of the legend."""

    title: str
    color: str | None
    """None where there are many."""
    scale: tuple[str, float, float] | None = None
    """A value's name, and the ends of its colours."""


@dataclass(frozen=True, eq=False)
class Styled:
    stage: Stage
    rows: Ints
    """Those that are drawn, the most telling last."""
    colors: Floats
    key: Key


def styled(stage: Stage, style: Style, strengths: Floats | None, tint: str | None = None) -> Styled:
    """With `strengths`, only ancestors are drawn. A `tint` tells an overlaid stage from others."""
    items, name = stage.items, style.plotted(stage)
    if isinstance(items, ClassScores) or len(items) == 0:
        return Styled(stage, np.empty(0, int), np.empty((0, 4)), Key(stage.title, None))
    by_value = style.value in stage.values
    values, scale = stage.values[name] if name else np.zeros(len(items)), None
    low, high = float(values.min()), float(np.percentile(values, 99, method="higher"))
    high = high if high > low else float(values.max())
    shares = ((values - low) / (high - low)).clip(0, 1) if high > low else np.ones(len(items))
    has_classes = isinstance(items, Boxes | Segmentation)
    weights = items.scores if isinstance(items, Boxes) and not by_value else shares
    rows = _drawn(stage, weights if strengths is None else strengths, values, style)
    if strengths is not None:
        rows = rows[strengths[rows] > 0]
    is_telling = by_value or (shares < 1).mean() > TELLING_SHARE
    color = None if by_value else tint or (None if has_classes or is_telling else PLAIN)
    if color:
        colors = plain(color, len(rows))
    elif isinstance(items, Boxes) and not by_value:
        colors = class_colors([items.labels[row] for row in rows])
    elif isinstance(items, Segmentation) and not by_value:
        colors = class_colors(items.classes)[items.labels[rows]]
    else:
        colors, scale = ramp(shares[rows]), (str(name), low, high)
    if strengths is not None:
        colors[:, 3] = strengths[rows] ** (2.2 if isinstance(items, Boxes) else 0.5)
    elif len(rows) > CROWD and (is_telling or isinstance(items, Boxes)):
        colors[:, 3] = np.interp(weights[rows], [0, 1], [0.07, 0.8] if has_classes else [0.3, 1])
    elif isinstance(items, Boxes) and len(rows) > 1 and not by_value:
        colors[:, 3] = np.interp(weights[rows], [0, SURE_ENOUGH], [0.12, 1])
    some = f"{len(rows):,} of " if len(rows) < len(items) else ""
    return Styled(stage, rows, colors, Key(f"{stage.title}: {some}{len(items):,}", color, scale))


def _drawn(stage: Stage, weights: Floats, values: Floats, style: Style) -> Ints:
    """Of equals the first are preferred, which for sampled points are evenly spread."""
    low, high = style.limits or (-np.inf, np.inf)
    rows = np.flatnonzero((values >= low) & (values <= high))
    most = MOST_COLOURED_POINTS if isinstance(stage.items, Segmentation) else MOST_DOTS
    rows = rows[np.argsort(-weights[rows], kind="stable")]
    if isinstance(stage.items, Boxes) and len(rows) > MOST_BOXES:
        # Of too many boxes, those that repeat a better one go first.
        side = np.median(stage.items.sizes.max(axis=1)).clip(1e-3)
        cells = np.floor(stage.items.centers[rows] / side)
        is_first = np.isin(np.arange(len(rows)), np.unique(cells, axis=0, return_index=True)[1])
        worth = weights[rows] * np.where(is_first, 1, 0.1)
        rows = rows[np.sort(np.argsort(-worth, kind="stable")[:MOST_BOXES])]
    return rows[:most][::-1]
