"""Beside a stage: its values, what is laid over it, and the questions that can be asked."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from boxwright.gui import theme
from boxwright.gui.explorer import Explorer
from boxwright.gui.panels.value_plot import ValuePlot
from boxwright.gui.what_if import WhatIf
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.styling import Style
from boxwright_core.trace import Segmentation

BUTTONS = {
    "why": "Why this?",
    "why-not": "Why not here?",
    "settings": "Settings…",
    "side-by-side": "Compare…",
    "save-picture": "Picture…",
    "save-film": "Animation…",
}
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class StagePanel(QWidget):
    def __init__(
        self, explorer: Explorer, what_if: WhatIf, commands: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._explorer, self._what_if = explorer, what_if
        self._plotted: object = None
        self.coloring, self.against, self.plot = QComboBox(), QComboBox(), ValuePlot()
        self.overlays, self.overlap = QListWidget(), QSlider(Qt.Orientation.Horizontal)
        self._range, self._most = theme.plain_label(style="muted"), theme.plain_label(style="muted")
        self._lay_out(commands)
        self.coloring.activated.connect(
            lambda: explorer.restyle(Style(self.coloring.currentData()))
        )
        self.against.activated.connect(self._plot)
        self.plot.limited.connect(lambda ends: explorer.restyle(replace(self._style, limits=ends)))
        self.overlays.itemChanged.connect(
            lambda item: explorer.toggle_overlay(explorer.keys[self.overlays.row(item)])
        )
        self.overlap.valueChanged.connect(self._slide)
        self.overlap.sliderReleased.connect(self._slide)
        # After the view, which must not wait for a plot.
        self._later = QTimer(self, singleShot=True, interval=30)
        self._later.timeout.connect(self.refresh)
        explorer.changed.connect(self._later.start)

    @property
    def _style(self) -> Style:
        return self._explorer.styles.get(self._explorer.key or "", Style())

    def _lay_out(self, commands: Mapping[str, QAction]) -> None:
        form, buttons, column = QGridLayout(), QGridLayout(), QVBoxLayout(self)
        for row, (title, box) in enumerate(
            (("Colour by", self.coloring), ("Against", self.against))
        ):
            form.addWidget(theme.plain_label(title, "muted"), row, 0)
            form.addWidget(box, row, 1)
        form.setColumnStretch(1, 1)
        for number, (name, text) in enumerate(BUTTONS.items()):
            commands[name].setIconText(text)
            button = QToolButton()
            button.setObjectName("boxed")
            button.setDefaultAction(commands[name])
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            buttons.addWidget(button, *divmod(number, 2))
        self.overlap.setRange(1, 100)
        self.overlap.setToolTip("Of two proposals that overlap by more, only the surer stays")
        column.setContentsMargins(8, 6, 8, 6)
        column.setSpacing(4)
        column.addLayout(form)
        heading = theme.plain_label("Lay over it", "muted")
        for part in (self.plot, self._range, heading, self.overlays, self._most, self.overlap):
            column.addWidget(part, stretch=part in (self.plot, self.overlays))
        column.addLayout(buttons)
        for line in (self.coloring, self.against, self._range, self._most):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for widget in self.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.overlays.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.overlays.setSelectionMode(QListWidget.SelectionMode.NoSelection)

    def refresh(self) -> None:
        explorer, stage, style = self._explorer, self._explorer.stage, self._style
        if stage is None or explorer.trace is None:
            return
        if self._plotted != (stage, style.value):
            self._plotted, (across, up) = (stage, style.value), stage.compared or (None, None)
            if across and explorer.key not in explorer.styles:
                explorer.restyle(Style(across))
                return
            own = ["class"] if isinstance(stage.items, Boxes | Segmentation) else []
            for box, firsts, chosen in (
                (self.coloring, own, style.value),
                (self.against, ["count"], up),
            ):
                box.clear()
                box.addItems(firsts)
                for value in stage.values:
                    box.addItem(value, value)
                box.setCurrentIndex(max(box.findData(chosen), 0))
                box.setEnabled(bool(stage.values))
            self._plot()
        name, (low, high) = style.plotted(stage), self.plot.region.getRegion()
        ends = f"{name} from {round(low, 2):g} to {round(high, 2):g}"
        self._range.setText(ends if name else "This stage has no values to plot.")
        self._list_overlays()
        with QSignalBlocker(self.overlap):
            self.overlap.setEnabled(explorer.has_detections)
            if not self.overlap.isSliderDown():
                self.overlap.setValue(round(100 * self._what_if.max_overlap))
        self._show_overlap()

    def _show_overlap(self) -> None:
        self._most.setText(f"Suppress above {self.overlap.value()}% overlap")

    def _plot(self) -> None:
        stage = self._explorer.stage
        name = stage and self._style.plotted(stage)
        self.plot.getPlotItem().setVisible(bool(name))
        if stage and name:
            against = stage.values.get(self.against.currentData())
            self.plot.show_values(stage.values[name], against, self._style.limits)

    def _list_overlays(self) -> None:
        explorer, rows = self._explorer, self.overlays
        titles = [stage.title for stage in explorer.trace.stages] if explorer.trace else []
        with QSignalBlocker(rows):
            if titles != [rows.item(row).text() for row in range(rows.count())]:
                rows.clear()
                for title in titles:
                    QListWidgetItem(title, rows)
            for row, key in enumerate(explorer.keys):
                rows.item(row).setCheckState(CHECKED if key in explorer.overlays else UNCHECKED)

    def _slide(self) -> None:
        self._show_overlap()
        self._what_if.try_overlap(self.overlap.value() / 100, keep=not self.overlap.isSliderDown())
