"""The stages of a trace in a row, to click, scrub and play through."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QToolTip, QWidget

from boxwright.gui import theme
from boxwright.gui.explorer import Explorer
from boxwright_core.trace import Stage

SCRUB_SLACK = 4
CENTER = Qt.AlignmentFlag.AlignCenter


class Track(QWidget):
    """A click plays a stage, a drag scrubs, and a right click lays a stage over the others."""

    def __init__(self, explorer: Explorer, *, has_labels: bool) -> None:
        super().__init__()
        self._explorer, self._has_labels = explorer, has_labels
        self._pressed_at: float | None = None
        self._is_scrubbing = False
        self.setFixedHeight(2 * self.fontMetrics().height() + 12)
        explorer.changed.connect(self.update)
        explorer.moved.connect(self.update)

    @property
    def keys(self) -> list[str | None]:
        keys = self._explorer.keys
        return [*keys, None] if keys and self._has_labels else [*keys]

    def cell(self, key: str | None) -> QRectF:
        width = self.width() / len(self.keys)
        return QRectF(self.keys.index(key) * width, 0, width, self.height()).adjusted(1, 0, -1, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.keys:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(
                    self.rect(), CENTER, "Press Detect to find objects and see each stage."
                )
            for key in self.keys:
                if event.rect().intersects(self.cell(key).toRect()):
                    self._paint_cell(painter, key)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.keys:
            key, _ = self._at(event.position().x())
            if event.button() == Qt.MouseButton.LeftButton:
                self._pressed_at = event.position().x()
                self._explorer.show(key, None)
            elif key is not None:
                self._explorer.toggle_overlay(key)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._pressed_at is not None and abs(x - self._pressed_at) > SCRUB_SLACK:
            self._is_scrubbing = True
        if self._is_scrubbing and self.keys:
            key, share = self._at(x)
            self._explorer.show(key, min(1.25 * share, 1))  # each rests at its end

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._is_scrubbing = None, False

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._explorer.trace is not None:
            key = self._at(event.pos().x())[0]
            words = summary(self._explorer.trace[key]) if key else "The labels, to edit"
            QToolTip.showText(event.globalPos(), theme.as_text(words), self)
            return True
        return super().event(event)

    def _at(self, x: float) -> tuple[str | None, float]:
        number, share = divmod(min(max(x / self.width(), 0), 0.9999) * len(self.keys), 1)
        return self.keys[int(number)], share

    def _paint_cell(self, painter: QPainter, key: str | None) -> None:
        explorer, cell, palette = self._explorer, self.cell(key), self.palette()
        fill = QColor(theme.ACCENT) if key == explorer.key else palette.base().color()
        fill.setAlphaF(0.3 if key == explorer.key else 0.7)
        painter.setPen(QColor(theme.WARNING) if key in explorer.overlays else QColor(0, 0, 0, 0))
        painter.setBrush(fill)
        painter.drawRoundedRect(cell.adjusted(0, 0.5, 0, -0.5), 4, 4)
        if key is not None and key == explorer.key:
            bar = QRectF(cell.x(), cell.bottom() - 3, cell.width() * explorer.progress, 3)
            painter.fillRect(bar, QColor(theme.ACCENT))
        title, below = "Labels", ["to edit"]
        if key is not None and explorer.trace is not None:
            stage = explorer.trace[key]
            title, count = stage.title, f"{len(stage.items):,}"
            below = [f"{count} · {stage.seconds * 1000:.0f} ms", count]
        upper, small = cell.adjusted(2, 4, -2, -cell.height() / 2), QFont(self.font())
        small.setPointSizeF(0.88 * small.pointSizeF())
        metrics = QFontMetrics(small)
        painter.setFont(small)
        painter.setPen(palette.placeholderText().color())
        fitting = (text for text in below if metrics.horizontalAdvance(text) < upper.width())
        painter.drawText(upper.translated(0, upper.height()), CENTER, next(fitting, below[-1]))
        if self.fontMetrics().horizontalAdvance(title) < upper.width():
            painter.setFont(self.font())
        painter.setPen(palette.text().color())
        title = painter.fontMetrics().elidedText(
            title, Qt.TextElideMode.ElideRight, int(upper.width())
        )
        painter.drawText(upper, CENTER, title)


class Timeline(QWidget):
    def __init__(self, explorer: Explorer, *, has_labels: bool = True) -> None:
        super().__init__()
        self._explorer, self._hint, self._hint_comes_first = explorer, "", False
        self.track, self.play = Track(explorer, has_labels=has_labels), QToolButton()
        self.play.setToolTip("Play the stages")
        self.play.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.play.clicked.connect(explorer.toggle_playing)
        self.caption = theme.plain_label(style="muted")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 6, 10, 8)
        grid.setHorizontalSpacing(2)
        grid.addWidget(self.play, 0, 0)
        grid.addWidget(self.track, 0, 1)
        grid.addWidget(self.caption, 1, 0, 1, 2)
        self.caption.setIndent(4)
        explorer.changed.connect(self.refresh)
        self.refresh()

    def show_hint(self, hint: str, *, over_captions: bool) -> None:
        self._hint, self._hint_comes_first = hint, over_captions
        self.refresh()

    def refresh(self) -> None:
        stage = None if self._hint_comes_first else self._explorer.stage
        self.play.setEnabled(bool(self._explorer.keys))
        self.play.setIcon(theme.icon("pause" if self._explorer.is_playing else "play"))
        self.caption.setText(f"{stage.caption}  ({summary(stage)})" if stage else self._hint)


def summary(stage: Stage) -> str:
    return f"{stage.title}: {len(stage.items):,} in {stage.seconds * 1000:.1f} ms"
