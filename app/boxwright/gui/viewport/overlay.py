"""What is painted flat over the 3D view: name tags and handles."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from boxwright.gui import theme
from boxwright.gui.tools.gestures import FRONT_FACE, TURN_HANDLE, handle_positions
from boxwright.gui.viewport.camera import Camera
from boxwright_core.boxes import Boxes

LONGEST_TAG = 200  # pixels
MOST_TAGS = 150


def paint_tags(painter: QPainter, camera: Camera, boxes: Boxes, texts: Sequence[str]) -> None:
    """A tag on top of each box. Nearer ones go first, and none is drawn over another."""
    tops = boxes.centers + boxes.sizes * [0, 0, 0.5]
    pixels, depths = camera.project(tops)
    metrics, taken = painter.fontMetrics(), list[QRectF]()
    for index in depths.argsort()[:MOST_TAGS]:
        text = metrics.elidedText(texts[index], Qt.TextElideMode.ElideMiddle, LONGEST_TAG)
        tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
        tag.moveCenter(QPointF(*pixels[index]) - QPointF(0, tag.height()))
        if not any(map(tag.intersects, taken)):
            taken.append(tag)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(16, 19, 24, 205))
            painter.drawRoundedRect(tag, 4, 4)
            painter.setPen(theme.class_color(boxes.labels[index]))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_handles(painter: QPainter, camera: Camera, box: Boxes, hovered: int | None) -> None:
    places = [QPointF(*pixel) for pixel in camera.project(handle_positions(box))[0]]
    painter.setPen(QPen(QColor(theme.WARNING), 1.5))
    painter.drawLine(places[FRONT_FACE], places[TURN_HANDLE])
    painter.setPen(QPen(QColor(theme.CANVAS), 1.5))
    for handle, place in enumerate(places):
        painter.setBrush(QColor(theme.WARNING if handle == TURN_HANDLE else "white"))
        radius = 7.5 if handle == hovered else 5.5
        painter.drawEllipse(place, radius, radius)
