"""The table of a scan's boxes, with the slider for the least score of its predictions."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
)
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QSlider, QTreeView, QVBoxLayout, QWidget

from boxwright.gui import theme
from boxwright.gui.reviewing import Reviewing
from boxwright.gui.session import Session
from boxwright_core.annotation.document import Annotation
from boxwright_core.annotation.tracks import doubt_of, track_of
from boxwright_core.boxes import class_key

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
COLUMNS = ("Class", "Status", "Track", "Checks")
CLASS, STATUS, TRACK, CHECKS = range(4)


class ObjectModel(QAbstractTableModel):
    def __init__(self, session: Session, reviewing: Reviewing) -> None:
        super().__init__()
        self.entries: list[Annotation] = []
        self._session, self._reviewing = session, reviewing
        self._order = (-1, False)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return COLUMNS[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        entry, column, session = self.entries[index.row()], index.column(), self._session
        if role == Role.DisplayRole:
            return self._texts(entry)[column]
        if role == Role.DecorationRole and column == CLASS:
            is_hidden, is_locked = entry.id in session.hidden, entry.id in session.locked
            name = "eye-off" if is_hidden else "lock" if is_locked else "square-rounded"
            return theme.icon(name, session.color_of(entry))
        if role == Role.ToolTipRole and column == CHECKS:
            return self._texts(entry)[column]
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order == Qt.SortOrder.DescendingOrder)
        self.refresh()

    def refresh(self) -> None:
        (column, backwards), entries = self._order, self._session.document.visible
        if column >= 0:
            entries.sort(key=lambda entry: self._rank(entry, column), reverse=backwards)
        if [entry.id for entry in entries] == [entry.id for entry in self.entries]:
            self.entries = entries
            self.layoutChanged.emit()
        else:
            self.beginResetModel()
            self.entries = entries
            self.endResetModel()

    def _texts(self, entry: Annotation) -> tuple[str, ...]:
        status = doubt_of(entry) or "✓"
        problems = ", ".join(self._reviewing.problems.get(entry.id, ()))
        return (entry.label, status, track_of(entry) or "", problems)

    def _rank(self, entry: Annotation, column: int) -> tuple[float, str]:
        text = self._texts(entry)[column]
        number = entry.score if entry.state == "predicted" else 2.0
        return (
            {STATUS: number, TRACK: len(text), CHECKS: not text}.get(column, 0),
            class_key(text),
        )


class ObjectTable(QTreeView):
    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's shortcuts, and must not move the selection."""


class ObjectList(QWidget):
    def __init__(self, session: Session, reviewing: Reviewing) -> None:
        super().__init__()
        self._session, self._reviewing = session, reviewing
        self.model, self.table = ObjectModel(session, reviewing), ObjectTable()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(100)
        self._least = theme.plain_label(style="muted")
        self._is_refreshing = False
        self._lay_out()
        self.table.selectionModel().selectionChanged.connect(self._select)
        self.table.doubleClicked.connect(reviewing.went_to_box)
        self.table.header().sortIndicatorChanged.connect(self._refresh)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(reviewing.keep_least_score)
        for signal in (session.labels_changed, reviewing.checked, reviewing.least_score_changed):
            signal.connect(self._refresh)

    def _lay_out(self) -> None:
        table, header = self.table, self.table.header()
        table.setModel(self.model)
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)
        header.setStretchLastSection(False)
        header.setSectionResizeMode(CLASS, QHeaderView.ResizeMode.Stretch)
        for part, width in ((STATUS, 54), (TRACK, 46), (CHECKS, 72)):
            table.setColumnWidth(part, width)
        self.slider.setToolTip("Predictions below this score are left out of the labels")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._least.setMinimumWidth(self.fontMetrics().horizontalAdvance("Score ≥ 100%"))
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._least)
        row.addWidget(self.slider)
        column.addLayout(row)
        column.addWidget(table)

    def _slide(self, percent: int) -> None:
        self._reviewing.try_least_score(percent / 100)
        if not self.slider.isSliderDown():
            self._reviewing.keep_least_score()

    def _select(self) -> None:
        if not self._is_refreshing:
            rows = self.table.selectionModel().selectedRows()
            self._session.select(*(self.model.entries[index.row()].id for index in rows))

    def _refresh(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * self._reviewing.least_score))
        self._least.setText(f"Score ≥ {self.slider.value()}%")
        self._is_refreshing = True
        self.model.refresh()
        chosen = QItemSelection()
        wanted = set(self._session.selected_ids)
        flags = QItemSelectionModel.SelectionFlag
        for row in (row for row, entry in enumerate(self.model.entries) if entry.id in wanted):
            chosen.select(self.model.index(row, 0), self.model.index(row, CHECKS))
        self.table.selectionModel().select(chosen, flags.ClearAndSelect)
        if len(wanted) == 1:
            self.table.selectionModel().setCurrentIndex(chosen.indexes()[0], flags.NoUpdate)
        self._is_refreshing = False
