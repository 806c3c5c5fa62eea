"""A stage's values, with a range to drag."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QSignalBlocker, Qt, Signal

from boxwright.gui import theme
from boxwright_core.arrays import Floats
from boxwright_core.pictures.colours import CANVAS, ON_CANVAS

BINS, MOST_SCATTERED = 32, 1000


class ValuePlot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """A histogram, on a scale of square roots so that rare values show, or two values scattered."""

    limited = Signal(object)

    def __init__(self) -> None:
        super().__init__(background=CANVAS, enableMenu=False)
        self.setMinimumHeight(90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        for side in ("left", "bottom"):
            self.getAxis(side).setTextPen(ON_CANVAS)
        self._bars = pyqtgraph.PlotCurveItem(
            [0, 1], [0], stepMode="center", fillLevel=0, brush=theme.WARNING
        )
        self._bars.setPen(None)
        self._dots = pyqtgraph.ScatterPlotItem(pen=None, brush=theme.WARNING, size=4)
        self.region = pyqtgraph.LinearRegionItem(
            brush=(77, 159, 255, 35), pen=pyqtgraph.mkPen(theme.ACCENT, width=3)
        )
        for item in (self._bars, self._dots, self.region):
            self.addItem(item, ignoreBounds=True)
        self.region.sigRegionChanged.connect(lambda: self.limited.emit(self.region.getRegion()))

    def show_values(
        self, values: Floats, against: Floats | None, limits: tuple[float, float] | None
    ) -> None:
        values = values.astype(float)
        counts, edges = np.histogram(values, _bins(values))
        self._bars.setVisible(against is None)
        self._dots.setVisible(against is not None)
        self.showAxis("left", against is not None)
        if against is None:
            self._bars.setData(edges, np.sqrt(counts))
        else:
            self._dots.setData(*(part[:MOST_SCATTERED].astype(float) for part in (values, against)))
        heights = np.sqrt(counts) if against is None else against
        span = (float(heights.min(initial=0)), float(heights.max(initial=1)))
        self.setRange(xRange=edges[[0, -1]], yRange=span, padding=0.06)
        with QSignalBlocker(self):
            self.region.setBounds(ends := _ends(values))
            self.region.setRegion(limits or ends)


def _ends(values: Floats) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if len(values) else (0, 1)


def _bins(values: Floats) -> Floats | int:
    """Whole numbers get a bar each, since other bins would show gaps that are not there."""
    low, high = _ends(values)
    is_few_counts = high - low < 2 * BINS and (values % 1 == 0).all()
    return np.arange(low - 0.5, high + 1) if is_few_counts else BINS
