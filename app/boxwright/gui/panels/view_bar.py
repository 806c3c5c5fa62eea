"""The row above the view: colours, the heights that are shown, and where to look from."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSizePolicy, QSlider, QToolBar, QWidget

from boxwright.gui.session import Session
from boxwright.gui.theme import plain_label
from boxwright.gui.viewport.look import Looks
from boxwright_core.pictures.framing import UNCLIPPED

STEPS = 200


class ViewBar(QToolBar):
    def __init__(self, session: Session, looks: Looks) -> None:
        super().__init__(iconSize=QSize(16, 16))
        self._session, self._looks = session, looks
        self.coloring = QComboBox(minimumContentsLength=7)
        self.coloring.setToolTip("What the points are coloured by")
        self.cuts = [QSlider(Qt.Orientation.Horizontal) for _ in range(2)]
        self.addWidget(self.coloring)
        ends = (("  Heights from", "below", 0), (" to", "above", STEPS))
        for slider, (title, side, end) in zip(self.cuts, ends, strict=True):
            slider.setToolTip(f"Cut away what is {side} this height")
            slider.setMaximum(STEPS)
            slider.setValue(end)
            slider.setMaximumWidth(110)
            slider.valueChanged.connect(self._clip)
            self.addWidget(plain_label(title, "muted"))
            self.addWidget(slider)
        for widget in (self.coloring, *self.cuts):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.coloring.currentTextChanged.connect(lambda name: looks.set(coloring=name))
        session.scan_changed.connect(self._show_scan)
        looks.changed.connect(self._show_heights)

    def add_commands(self, commands: Mapping[str, QAction]) -> None:
        self.addAction(commands["ceiling"])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.addActions(
            [commands[key] for key in ("ruler", "grid", "shading", "from-top", "frame-scan")]
        )

    def _range(self) -> list[float]:
        """Strays do not stretch it."""
        _, low, high, _ = self._session.scan.cloud.heights if self._session.scan else range(4)
        return [low - 0.03 * (high - low) - 1e-3, high + 0.03 * (high - low) + 1e-3]

    def _clip(self) -> None:
        steps = [slider.value() for slider in self.cuts]
        low, high = np.interp(steps, [0, STEPS], self._range()).tolist()
        self._looks.cut_at(
            (UNCLIPPED[0] if steps[0] == 0 else low, UNCLIPPED[1] if steps[1] == STEPS else high)
        )

    def _show_heights(self) -> None:
        for slider, height in zip(self.cuts, self._looks.now.heights, strict=True):
            with QSignalBlocker(slider):
                slider.setValue(round(np.interp(height, self._range(), [0, STEPS])))

    def _show_scan(self) -> None:
        assert self._session.scan is not None
        cloud = self._session.scan.cloud
        self._looks.suit(cloud, follows_on=self._session.follows_on)
        with QSignalBlocker(self.coloring):
            self.coloring.clear()
            self.coloring.addItems(cloud.colorings)
            self.coloring.setCurrentText(self._looks.now.coloring)
