"""What a stage shows flat in a corner of the view, chosen by the kind of its items."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from boxwright.gui import theme
from boxwright_core.class_sets import class_colour
from boxwright_core.trace import ClassScores, Images, Segmentation, Stage

MARGIN, PADDING = 12, 8
BACKING = QColor(16, 19, 24, 215)
MOST_SCORES = 8
NAME_WIDTH, BAR_WIDTH, PICTURES_WIDTH = 120, 130, 330
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def paint_inset(painter: QPainter, stage: Stage) -> None:
    match stage.items:
        case ClassScores(classes, scores):
            best = np.argsort(-scores)[:MOST_SCORES]
            _paint_bars(painter, [(classes[index], scores[index]) for index in best])
        case Segmentation(_, labels, classes):
            shares = np.bincount(labels[labels >= 0], minlength=len(classes)) / len(labels)
            present = np.argsort(-shares)[: np.count_nonzero(shares >= 0.002)]
            _paint_bars(painter, [(classes[index], shares[index]) for index in present])
        case Images():
            _paint_pictures(painter, stage, stage.items)


def _panel(painter: QPainter, width: float, height: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(BACKING)
    painter.drawRoundedRect(QRectF(MARGIN, MARGIN, width + 2 * PADDING, height + 2 * PADDING), 6, 6)


def _paint_bars(painter: QPainter, shares: list[tuple[str, float]]) -> None:
    metrics, left = painter.fontMetrics(), MARGIN + PADDING
    step = metrics.height() + 4
    _panel(painter, NAME_WIDTH + BAR_WIDTH + 44, step * len(shares))
    for row, (name, share) in enumerate(shares):
        top, color = left + row * step, QColor(class_colour(name))
        painter.fillRect(
            QRectF(left + NAME_WIDTH, top + 4, max(BAR_WIDTH * share, 2), step - 8), color
        )
        painter.setPen(color)
        short = metrics.elidedText(name, Qt.TextElideMode.ElideRight, NAME_WIDTH - 6)
        painter.drawText(QRectF(left, top, NAME_WIDTH, step), LEFT, short)
        painter.setPen(QColor(theme.ON_CANVAS))
        painter.drawText(
            QRectF(left + NAME_WIDTH + BAR_WIDTH * share + 6, top, 44, step), LEFT, f"{share:.0%}"
        )


def _paint_pictures(painter: QPainter, stage: Stage, images: Images) -> None:
    """Each is marked with the stage's last value, if there is room."""
    columns = math.ceil(math.sqrt(len(images)))
    side, left = PICTURES_WIDTH / columns, MARGIN + PADDING
    _panel(painter, PICTURES_WIDTH, side * math.ceil(len(images) / columns))
    marks = list(stage.values.values())[-1:] if side > 50 else []
    painter.setPen(QColor(theme.WARNING))
    for index, pixels in enumerate((images.pixels.clip(0, 1) * 255).astype(np.uint8)):
        height, width = pixels.shape
        picture = QImage(
            pixels.tobytes(), width, height, width, QImage.Format.Format_Grayscale8
        ).copy()
        cell = QRectF(
            left + index % columns * side, left + index // columns * side, side - 2, side - 2
        )
        painter.drawImage(cell, picture)
        for values in marks:
            painter.drawText(cell.adjusted(3, 1, 0, 0), f"{values[index]:.3g}")
