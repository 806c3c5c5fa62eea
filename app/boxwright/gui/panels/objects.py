"""The list of a scan's boxes."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from boxwright.gui.session import Session
from boxwright.gui.theme import class_color, icon
from boxwright_core.annotation.document import Annotation

ID = Qt.ItemDataRole.UserRole


class ObjectList(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[tuple[int, str, str]] = []
        self.setHeaderLabels(["Class", "Status"])
        self.setRootIsDecorated(False)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, 84)
        self.itemSelectionChanged.connect(self._select)
        session.labels_changed.connect(self._refresh)

    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's shortcuts, and must not move the selection."""

    def _select(self) -> None:
        items = self.selectedItems()
        self._session.show_stage(None)
        self._session.select(items[0].data(0, ID) if items else None)

    def _refresh(self) -> None:
        session = self._session
        rows = [(entry.id, entry.label, _status(entry)) for entry in session.document.visible]
        with QSignalBlocker(self):
            if rows != self._rows:
                self._rows = rows
                self.clear()
                for annotation_id, label, status in rows:
                    item = QTreeWidgetItem(self, [label, status])
                    item.setIcon(0, icon("square-rounded", class_color(label).name()))
                    item.setData(0, ID, annotation_id)
            selected = session.selected
            item_at = selected and self.topLevelItem([row[0] for row in rows].index(selected.id))
            if item_at:
                self.setCurrentItem(item_at)
            else:
                self.clearSelection()


def _status(entry: Annotation) -> str:
    return f"{entry.score:.0%}" if entry.state == "predicted" else entry.state
