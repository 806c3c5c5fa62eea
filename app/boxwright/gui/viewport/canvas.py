"""Qt's painter, as the canvas that insets and tags are drawn on."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from boxwright_core.arrays import Array
from boxwright_core.pictures.insets import Rect


class QtCanvas:
    def __init__(self, painter: QPainter) -> None:
        self._painter, self._metrics = painter, painter.fontMetrics()
        self.line_height = float(self._metrics.height())

    def measure(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def fill(self, rect: Rect, color: str, opacity: float = 1.0) -> None:
        shade = QColor(color)
        shade.setAlphaF(opacity)
        self._painter.fillRect(QRectF(*rect).toRect(), shade)

    def text(self, x: float, y: float, text: str, color: str) -> None:
        self._painter.setPen(QColor(color))
        self._painter.drawText(QPointF(round(x), round(y) + self._metrics.ascent()), text)

    def picture(self, rect: Rect, pixels: Array) -> None:
        height, width, _ = (pixels := np.ascontiguousarray(pixels)).shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        self._painter.drawImage(QRectF(*rect), image.copy())
