"""The toolbar."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from boxwright.gui.theme import plain_label


def build_toolbar(actions: Mapping[str, QAction], chooser: QWidget, coloring: QWidget) -> QToolBar:
    bar = QToolBar(movable=False, iconSize=QSize(18, 18))
    bar.toggleViewAction().setVisible(False)

    def add(action_id: str, text: str = "", style: str = "") -> None:
        bar.addAction(actions[action_id])
        button = bar.widgetForAction(actions[action_id])
        if text and isinstance(button, QToolButton):
            actions[action_id].setIconText(text)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setObjectName(style)

    add("open", "Open")
    add("open-folder")
    add("export-openpcdet", "Export")
    bar.addSeparator()
    bar.addWidget(chooser)
    add("detect", "Detect", "primary")
    add("cancel")
    add("learn", "Learn from my labels")
    bar.addSeparator()
    add("add", "Add box")
    for action_id in ("accept", "delete", "undo", "redo"):
        add(action_id)
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(gap)
    bar.addWidget(plain_label("Colour ", "muted"))
    bar.addWidget(coloring)
    add("frame-scan")
    return bar
