"""What is painted flat over a view: name tags and handles."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from boxwright.gui import theme
from boxwright.gui.tools import gestures
from boxwright.gui.viewport.camera import AnyCamera, Camera
from boxwright_core.annotation.document import Annotation
from boxwright_core.annotation.tracks import doubt_of, track_of
from boxwright_core.boxes import Boxes

LONGEST_TAG = 200  # pixels
MOST_TAGS = 80


def paint_tags(
    painter: QPainter,
    camera: Camera,
    groups: Sequence[tuple[Sequence[Annotation], Boxes]],
    color_of: Callable[[Annotation], str],
) -> None:
    """A tag on top of each box. Earlier groups and nearer boxes go first, and none overlap."""
    taken: list[QRectF] = []
    for entries, boxes in groups:
        pixels, depths = camera.project(boxes.centers + boxes.sizes * [0, 0, 0.5])
        in_view = np.flatnonzero(((pixels > 0) & (pixels < camera.size)).all(axis=1))
        for index in in_view[depths[in_view].argsort()][:MOST_TAGS]:
            place = QPointF(*pixels[index]) - QPointF(0, 20)
            paint_tag(painter, place, _words(entries[index]), color_of(entries[index]), taken)


def paint_tag(
    painter: QPainter,
    middle: QPointF,
    text: str,
    color: str,
    taken: list[QRectF],
    longest: int = LONGEST_TAG,
) -> None:
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, longest)
    tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
    tag.moveCenter(middle)
    if not any(map(tag.intersects, taken)):
        taken.append(tag)
        painter.fillRect(tag.toRect(), QColor(16, 19, 24, 205))
        painter.setPen(QColor(color))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_handles(
    painter: QPainter, camera: AnyCamera, box: Boxes, tilting: bool, hovered: int | None
) -> None:
    places = [QPointF(*pixel) for pixel in camera.project(gestures.handle_positions(box))[0]]
    for handle in gestures.usable_handles(box, camera, tilting):
        turns, radius = handle in gestures.TURNS, 6.5 if handle == hovered else 4.5
        if turns:
            painter.setPen(QPen(QColor(theme.WARNING), 1.5))
            painter.drawLine(places[gestures.TURNS[handle].face], places[handle])
        painter.setPen(QPen(QColor(theme.CANVAS), 1.5))
        painter.setBrush(QColor(theme.WARNING if turns else "white"))
        if handle in gestures.CORNERS:
            side = 2 * radius - 2
            painter.drawRect(
                QRectF(
                    places[handle] - QPointF(side, side) / 2,
                    places[handle] + QPointF(side, side) / 2,
                )
            )
        else:
            painter.drawEllipse(places[handle], radius, radius)


def _words(entry: Annotation) -> str:
    track = "" if track_of(entry) is None else f" #{track_of(entry)}"
    return f"{entry.label}{track} {doubt_of(entry)}".rstrip()
