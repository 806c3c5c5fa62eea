"""The selected box's track, and the attributes that it or its class has."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QSizePolicy, QWidget

from boxwright.gui.session import Session
from boxwright.gui.theme import plain_label
from boxwright_core.annotation.document import TRACK, attribute_text

MOST_ROWS, LONGEST_NAME = 6, 12


class Attributes(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.fields: dict[str, QComboBox] = {}
        self._session, self._rows = session, QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._listed: dict[str, tuple[str, ...]] = {}
        session.labels_changed.connect(self._refresh)

    def _refresh(self) -> None:
        entry = self._session.selected
        wanted: dict[str, tuple[str, ...]] = {TRACK: ()}
        if entry is not None:
            wanted |= self._session.book.find(entry.label).attributes
            wanted |= {
                name: () for name in list(entry.attributes)[:MOST_ROWS] if name not in wanted
            }
        if wanted != self._listed:
            self._list(wanted)
        for name, field in self.fields.items():
            with QSignalBlocker(field):
                field.setEditText(attribute_text(entry.attributes.get(name, "")) if entry else "")
        self.setEnabled(self._session.may_edit)

    def _list(self, wanted: dict[str, tuple[str, ...]]) -> None:
        while self._rows.rowCount():
            taken = self._rows.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                if widget := item.widget():
                    widget.hide()
                    widget.deleteLater()
        self._listed, self.fields = wanted, {}
        for name, choices in wanted.items():
            field = self.fields[name] = QComboBox(
                editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert
            )
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.addItems(list(choices))
            field.wheelEvent = lambda event: event.ignore()  # type: ignore[method-assign]
            field.activated.connect(partial(self._set, name, field))
            if editor := field.lineEdit():
                editor.editingFinished.connect(partial(self._set, name, field))
                editor.returnPressed.connect(field.clearFocus)
            title = "Track" if name == TRACK else name[:LONGEST_NAME]
            self._rows.addRow(plain_label(title, "muted"), field)

    def _set(self, name: str, field: QComboBox, row: int = 0) -> None:
        """For every selected box, which each keep their other attributes."""
        session, typed = self._session, field.currentText().strip()
        is_current = (
            self.fields.get(name) is field and session.selected is not None and session.may_edit
        )
        if (
            is_current
            and session.selected
            and typed != attribute_text(session.selected.attributes.get(name, ""))
        ):
            changed = {
                e.id: {
                    k: v for k, v in (e.attributes | {name: typed}).items() if (k, v) != (name, "")
                }
                for e in session.selection
            }
            session.commit(
                session.document.changing({k: {"attributes": v} for k, v in changed.items()})
            )
