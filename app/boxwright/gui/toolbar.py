"""The toolbar."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolBar, QToolButton, QWidget

from boxwright.gui.editing import Editing
from boxwright.gui.session import Session


class NewClass(QComboBox):
    """The class that new boxes get."""

    def __init__(self, session: Session, editing: Editing) -> None:
        super().__init__(minimumContentsLength=11)
        self._session, self._editing = session, editing
        self._names: list[str | None] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setToolTip("The class of new boxes. With nothing selected, keys 0 to 9 choose it.")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.activated.connect(lambda row: editing.set_new_label(self._names[row]))
        for signal in (session.labels_changed, editing.new_label_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        names = list(dict.fromkeys([None, *self._session.classes, self._editing.new_label]))
        with QSignalBlocker(self):
            if names != self._names:
                self._names = names
                self.clear()
                self.addItems(
                    [
                        f"{key if key < 10 else ' '}  {name or 'guess class'}"
                        for key, name in enumerate(names)
                    ]
                )
            self.setCurrentIndex(names.index(self._editing.new_label))


def build_toolbar(actions: Mapping[str, QAction], chooser: QWidget, new_class: QWidget) -> QToolBar:
    bar = QToolBar(movable=False, iconSize=QSize(18, 18))
    bar.setObjectName("tools")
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
    add("batch")
    add("learn")
    bar.addSeparator()
    add("add", "Add box")
    add("rectangle")
    add("corners")
    bar.addWidget(new_class)
    bar.addSeparator()
    for action_id in ("accept", "reject", "refit", "undo", "redo"):
        add(action_id)
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(gap)
    add("palette")
    return bar
