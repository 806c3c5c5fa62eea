"""A camera's image of the scan, with the boxes drawn into it."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QComboBox, QWidget

from boxwright.gui.background import Background
from boxwright.gui.session import Session
from boxwright_core.annotation.document import as_boxes
from boxwright_core.formats.cameras import Shot, find_shots
from boxwright_core.pictures.colours import CANVAS, ON_CANVAS
from boxwright_core.pictures.marks import BOX_LINES

WIDEST = 1600  # pixels that are kept


class CameraPanel(QWidget):
    found = Signal(bool)
    """Only when that changes, so that a panel that the user has closed stays closed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.reading, self.names = Background(self), QComboBox(self)
        self._session = session
        self._shots: list[tuple[Shot, QImage, QSize]] = []
        self.setMinimumSize(200, 100)
        self.names.move(4, 4)
        self.names.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.names.currentIndexChanged.connect(lambda: self.update())
        session.scan_changed.connect(self._read)
        session.labels_changed.connect(self._follow)
        session.dragged.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(320, 150)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), CANVAS)
            if not self._shots:
                painter.setPen(ON_CANVAS)
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "This scan has no camera image"
                )
                return
            shot, image, size = self._shots[self.names.currentIndex()]
            area = QRectF(0, 0, 0, 0)
            area.setSize(size.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio).toSizeF())
            area.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawImage(area, image)
            painter.setClipRect(area)
            self._paint_boxes(painter, shot, area, area.width() / size.width())

    def _paint_boxes(self, painter: QPainter, shot: Shot, area: QRectF, scale: float) -> None:
        session = self._session
        groups = (
            (session.unselected, session.unselected_boxes, 1),
            (session.selection, session.selected_boxes, 2),
        )
        for entries, boxes, width in groups:
            ends, seen = shot.project_lines(session.in_file(boxes).corners()[:, BOX_LINES])
            ends = (ends * scale + [area.left(), area.top()]).reshape(
                len(entries), len(BOX_LINES) // 2, 4
            )
            for row in np.flatnonzero(seen.any(axis=1)):
                painter.setPen(QPen(QColor(session.color_of(entries[row])), width))
                painter.drawLines([QLineF(*line) for line in ends[row, seen[row]]])

    def _read(self) -> None:
        assert self._session.scan is not None
        path, self._shots = self._session.scan.path, []
        self.reading.start(lambda _: [_loaded(shot) for shot in find_shots(path)], self._show)

    def _show(self, shots: list[tuple[Shot, QImage, QSize]]) -> None:
        self._shots = [(shot, image, size) for shot, image, size in shots if not image.isNull()]
        before, had_shots = self.names.currentText(), self.names.count() > 0
        with QSignalBlocker(self.names):
            self.names.clear()
            self.names.addItems([shot.name for shot, _, _ in self._shots])
            self.names.setCurrentText(before)
        self.names.adjustSize()
        self.names.setVisible(len(self._shots) > 1)
        if bool(self._shots) != had_shots:
            self.found.emit(bool(self._shots))
        self._follow()

    def _follow(self) -> None:
        """To the camera that has the selected box nearest the middle of its image."""
        if self._session.selected is not None and len(self._shots) > 1:
            line = np.repeat(as_boxes([self._session.selected]).centers, 2, axis=0)
            gaps = []
            for shot, _, size in self._shots:
                ends, seen = shot.project_lines(line)
                gaps.append(abs(ends[0, 0] / size.width() - 0.5) if seen[0] else np.inf)
            if min(gaps) < 0.5:
                self.names.setCurrentIndex(int(np.argmin(gaps)))
        self.update()


def _loaded(shot: Shot) -> tuple[Shot, QImage, QSize]:
    image = QImage(str(shot.image))
    smaller = (
        image.scaledToWidth(WIDEST, Qt.TransformationMode.SmoothTransformation)
        if image.width() > WIDEST
        else image
    )
    return shot, smaller, image.size()
