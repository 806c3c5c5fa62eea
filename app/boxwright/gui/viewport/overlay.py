"""What is painted flat over a view: name tags and handles."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from boxwright.gui import theme
from boxwright.gui.tools import gestures
from boxwright_core.annotation.document import Annotation
from boxwright_core.annotation.tracks import doubt_of, track_of
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.camera import AnyCamera, Camera
from boxwright_core.pictures.colours import CANVAS
from boxwright_core.pictures.insets import MOST_TAGS
from boxwright_core.pictures.tableau import Tag


def name_tags(
    camera: Camera,
    groups: Sequence[tuple[Sequence[Annotation], Boxes]],
    color_of: Callable[[Annotation], str],
) -> list[Tag]:
    """On top of each box in view. Earlier groups and nearer boxes go first."""
    tags = []
    for entries, boxes in groups:
        pixels, depths = camera.project(tops := boxes.centers + boxes.sizes * [0, 0, 0.5])
        in_view = np.flatnonzero(((pixels > 0) & (pixels < camera.size)).all(axis=1))
        for index in in_view[depths[in_view].argsort()][:MOST_TAGS]:
            tags.append(Tag(tops[index], _words(entries[index]), color_of(entries[index])))
    return tags


def paint_handles(
    painter: QPainter, camera: AnyCamera, box: Boxes, tilting: bool, hovered: int | None
) -> None:
    places = [QPointF(*pixel) for pixel in camera.project(gestures.handle_positions(box))[0]]
    for handle in gestures.usable_handles(box, camera, tilting):
        turns, radius = handle in gestures.TURNS, 6.5 if handle == hovered else 4.5
        if turns:
            painter.setPen(QPen(QColor(theme.WARNING), 1.5))
            painter.drawLine(places[gestures.TURNS[handle].face], places[handle])
        painter.setPen(QPen(QColor(CANVAS), 1.5))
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
