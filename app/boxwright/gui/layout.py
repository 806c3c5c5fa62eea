"""Columns and docks, and remembering where the user put them."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSplitter, QVBoxLayout, QWidget

from boxwright.gui import preferences

NAMES = ("geometry", "panels", "views")


def stack(*parts: QWidget, spacing: int = 0, margin: int = 0, grows: int | None = None) -> QWidget:
    """A column. The part numbered `grows` takes the spare room, or else all do."""
    layout = QVBoxLayout(widget := QWidget())
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for number, part in enumerate(parts):
        layout.addWidget(part, stretch=grows in (None, number))
    return widget


def dock(
    window: QMainWindow, title: str, content: QWidget, area: Qt.DockWidgetArea, width: int
) -> QDockWidget:
    made = QDockWidget(title)
    made.setObjectName(title)
    made.setWidget(content)
    window.addDockWidget(area, made)
    window.resizeDocks([made], [width], Qt.Orientation.Horizontal)
    return made


def remember(window: QMainWindow, views: QSplitter) -> None:
    states = (window.saveGeometry(), window.saveState(), views.saveState())
    for name, state in zip(NAMES, states, strict=True):
        preferences.remember(name, bytes(state.data()).hex())


def restore(window: QMainWindow, views: QSplitter) -> None:
    restorers = (window.restoreGeometry, window.restoreState, views.restoreState)
    for name, restorer in zip(NAMES, restorers, strict=True):
        restorer(QByteArray.fromHex(preferences.recall(name, "").encode()))
