"""Choosing how many columns a .bin file has, by looking at each reading of it."""

from pathlib import Path

import numpy as np
import pyqtgraph
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from boxwright.gui import theme
from boxwright.gui.panels.form import Form
from boxwright_core.errors import Unsettled
from boxwright_core.formats.scenes.raw import preview
from boxwright_core.pictures.colours import CANVAS

SIDE = 220


def ask_for_columns(parent: QWidget, path: Path, question: Unsettled) -> int | None:
    text = f"{path.name} does not say how many numbers make a point. Which looks right from above?"
    form, grid = Form(parent, "Columns", text, "Open"), QGridLayout()
    group = QButtonGroup(form)
    for place, count in enumerate(map(int, question.choices)):
        plot = pyqtgraph.PlotWidget(background=CANVAS, enableMenu=False)
        plot.setFixedSize(SIDE, SIDE)
        plot.setAspectLocked()
        for axis in ("left", "bottom"):
            plot.hideAxis(axis)
        x, y = np.nan_to_num(preview(path, count)).T
        plot.plot(
            x, y, pen=None, symbol="o", symbolSize=2, symbolPen=None, symbolBrush=theme.ACCENT
        )
        plot.setRange(xRange=np.percentile(x, [1, 99]), yRange=np.percentile(y, [1, 99]))
        group.addButton(button := QRadioButton(f"{count} columns"), count)
        grid.addWidget(plot, 0, place)
        grid.addWidget(button, 1, place)
    form.rows.addRow(grid)
    form.confirm.setEnabled(False)
    group.idClicked.connect(lambda: form.confirm.setEnabled(True))
    return group.checkedId() if form.ask() else None
