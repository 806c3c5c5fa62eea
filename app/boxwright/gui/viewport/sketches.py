"""What the tools paint while they are in use."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from boxwright.gui import theme
from boxwright.gui.viewport.canvas import QtCanvas
from boxwright_core.arrays import Floats
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.insets import paint_tag

Sketch = Callable[[QPainter, Camera], None]


def rectangle(start: Floats, end: Floats) -> Sketch:
    def paint(painter: QPainter, camera: Camera) -> None:
        painter.setPen(QPen(QColor(theme.WARNING), 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(QPointF(*start), QPointF(*end)).normalized())

    return paint


def outline(points: Floats) -> Sketch:
    def paint(painter: QPainter, camera: Camera) -> None:
        places = [QPointF(*pixel) for pixel in camera.project(points)[0]]
        painter.setPen(QPen(QColor(theme.WARNING), 2))
        painter.setBrush(QColor(theme.WARNING))
        painter.drawPolyline(places)
        for place in places:
            painter.drawEllipse(place, 3, 3)

    return paint


def ruler(points: Floats) -> Sketch:
    def paint(painter: QPainter, camera: Camera) -> None:
        outline(points)(painter, camera)
        if len(points) == 2:
            middle = camera.project(points)[0].mean(axis=0) - [0, 16]
            paint_tag(QtCanvas(painter), middle, measured(points), theme.WARNING)

    return paint


def measured(ends: Floats) -> str:
    return (
        f"{np.linalg.norm(ends[1] - ends[0]):.3f} m, {abs(ends[1, 2] - ends[0, 2]):.3f} m of it up"
    )
