"""Qt's actions and menus, made from the table of actions."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from boxwright.gui import preferences, theme
from boxwright.gui.actions import ACTIONS, MENUS, Action
from boxwright.gui.panels.commands import ask_for_command, ask_for_keys

if TYPE_CHECKING:
    from boxwright.gui.window import MainWindow

USUAL_KEYS = {action.id: action.keys for action in ACTIONS}


class Menus:
    def __init__(self, window: "MainWindow", views: QWidget) -> None:
        self.commands: dict[str, QAction] = {}
        self._window = window
        bar = {title: window.menuBar().addMenu(title) for title in MENUS}
        for title, actions in MENUS.items():
            menus = {"": bar[title]}
            for action in actions:
                if action.submenu not in menus:
                    menus[action.submenu] = menus[""].addMenu(action.submenu)
                self.commands[action.id] = self._add(action, menus[action.submenu], views)
        self.recent = QMenu("Open recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        bar["&File"].insertMenu(self.commands["save"], self.recent)
        self._assign(USUAL_KEYS | preferences.recall("keys", {}))
        self.paint_icons()

    def refresh(self) -> None:
        for action in ACTIONS:
            self.commands[action.id].setEnabled(bool(action.enabled(self._window)))
            if action.checked is not None:
                self.commands[action.id].setChecked(bool(action.checked(self._window)))

    def paint_icons(self) -> None:
        for action in filter(lambda action: action.icon, ACTIONS):
            self.commands[action.id].setIcon(
                theme.icon(action.icon, "white" if action.id == "detect" else None)
            )

    def ask_and_run(self) -> None:
        if command := ask_for_command(self._window, self.commands):
            command.trigger()

    def ask_and_assign(self) -> None:
        if (keys := ask_for_keys(self._window, self.commands, USUAL_KEYS)) is not None:
            changed = {
                k: text for k, text in keys.items() if _parsed(text) != _parsed(USUAL_KEYS[k])
            }
            preferences.remember("keys", changed)
            self._assign(keys)

    def _add(self, action: Action, menu: QMenu, views: QWidget) -> QAction:
        made = menu.addAction(action.title)
        made.setData(f"{action.submenu}: {action.title}".strip(": …"))
        made.setAutoRepeat(action.repeats or action.in_views)
        made.setCheckable(action.checked is not None)
        made.triggered.connect(lambda: self._run(action))
        if action.in_views:
            made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            views.addAction(made)
        return made

    def _run(self, action: Action) -> None:
        self._window.view.setFocus()  # which enters whatever is still being typed
        action.run(self._window)
        self.refresh()

    def _assign(self, keys: dict[str, str]) -> None:
        for key, command in self.commands.items():
            command.setShortcuts(_parsed(keys[key]))
            shown = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            command.setToolTip(command.data() + (f" ({shown})" if shown else ""))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent():
            entry = self.recent.addAction(str(path).replace("&", "&&"))
            entry.triggered.connect(lambda _=False, path=path: self._window.open(path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)


def _parsed(keys: str) -> list[QKeySequence]:
    return QKeySequence.listFromString(keys) if keys else []
