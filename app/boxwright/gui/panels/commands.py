"""Finding a command by its name, and the sheet of all the keys, where they can be changed."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QKeySequenceEdit,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from boxwright.gui.panels.form import Form

ID = Qt.ItemDataRole.UserRole


class CommandList(Form):
    """Typing narrows the list to the commands that have all the words."""

    def __init__(
        self, parent: QWidget, title: str, text: str, verb: str, commands: Mapping[str, QAction]
    ) -> None:
        super().__init__(parent, title, text, verb)
        self.resize(560, 520)
        self.search = QLineEdit(placeholderText="Search")
        self.list = QTreeWidget(columnCount=2)
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, 150)
        for key, command in commands.items():
            keys = QKeySequence.listToString(
                command.shortcuts(), QKeySequence.SequenceFormat.NativeText
            )
            QTreeWidgetItem(self.list, [command.data(), keys]).setData(0, ID, key)
        self.rows.addRow(self.search)
        self.rows.addRow(self.list)
        self.search.textChanged.connect(self._narrow)
        self.search.installEventFilter(self)
        self.search.setFocus()
        self._narrow("")

    @property
    def items(self) -> list[QTreeWidgetItem]:
        return self.list.findItems("", Qt.MatchFlag.MatchContains)

    @property
    def chosen(self) -> str | None:
        item = self.list.currentItem()
        return None if item is None or item.isHidden() else str(item.data(0, ID))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        steps = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
        return steps and QApplication.sendEvent(self.list, event)

    def _narrow(self, typed: str) -> None:
        for item in self.items:
            item.setHidden(
                not all(word in item.text(0).casefold() for word in typed.casefold().split())
            )
        if shown := [item for item in self.items if not item.isHidden()]:
            self.list.setCurrentItem(shown[0])


class KeySheet(CommandList):
    def __init__(
        self, parent: QWidget, commands: Mapping[str, QAction], usual: Mapping[str, str]
    ) -> None:
        super().__init__(
            parent,
            "Keys",
            "Choose a command, click the field and press its new keys.",
            "Save",
            commands,
        )
        self.keys = {
            key: QKeySequence.listToString(command.shortcuts()) for key, command in commands.items()
        }
        self.editor = QKeySequenceEdit(maximumSequenceLength=1, clearButtonEnabled=True)
        reset = QPushButton("Back to the usual keys", autoDefault=False)
        self.rows.addRow("New keys", self.editor)
        self.rows.addRow(reset)
        self.editor.keySequenceChanged.connect(self._assign)
        self.list.currentItemChanged.connect(self._clear_editor)
        reset.clicked.connect(lambda: self._show(dict(usual)))

    def _clear_editor(self) -> None:
        with QSignalBlocker(self.editor):
            self.editor.clear()

    def _assign(self, pressed: QKeySequence) -> None:
        """Whichever command had these keys loses them."""
        keys = {
            key: QKeySequence.listToString(
                [one for one in QKeySequence.listFromString(text) if one != pressed]
            )
            for key, text in self.keys.items()
        }
        if self.chosen is not None:
            self._show(keys | {self.chosen: pressed.toString()})

    def _show(self, keys: dict[str, str]) -> None:
        self.keys = keys
        for item in self.items:
            item.setText(1, keys[item.data(0, ID)])


def ask_for_command(parent: QWidget, commands: Mapping[str, QAction]) -> QAction | None:
    usable = {key: command for key, command in commands.items() if command.isEnabled()}
    form = CommandList(parent, "Commands", "What can be done now.", "Run", usable)
    form.list.itemDoubleClicked.connect(form.accept)
    return commands[form.chosen] if form.ask() and form.chosen else None


def ask_for_keys(
    parent: QWidget, commands: Mapping[str, QAction], usual: Mapping[str, str]
) -> dict[str, str] | None:
    form = KeySheet(parent, commands, usual)
    return form.keys if form.ask() else None
