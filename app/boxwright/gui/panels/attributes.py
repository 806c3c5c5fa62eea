"""The selected box's track, and the attributes that it or its class has."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from boxwright.gui.panels.fields import TextField, field_title
from boxwright.gui.session import Session
from boxwright.gui.theme import as_text
from boxwright_core.annotation.document import TRACK, attribute_text

MOST_ROWS, LONGEST_NAME = 6, 12


class Attributes(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.fields: dict[str, TextField] = {}
        self._session, self._grid = session, QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(1, 1)
        self._listed: dict[str, tuple[str, ...]] = {}
        session.labels_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        wanted: dict[str, tuple[str, ...]] = {TRACK: ()}
        if (entry := session.selected) is not None:
            wanted |= session.book.find(entry.label).attributes
            for name in list(entry.attributes)[:MOST_ROWS]:
                wanted.setdefault(name, ())
        if wanted != self._listed:
            self._list(wanted)
        for name, field in self.fields.items():
            values = (entry.attributes.get(name, "") for entry in session.selection)
            field.show_shared(set(map(attribute_text, values)))
        self.setEnabled(session.may_edit)

    def _list(self, wanted: dict[str, tuple[str, ...]]) -> None:
        while (item := self._grid.takeAt(0)) and (widget := item.widget()):
            widget.blockSignals(True)  # losing the focus would enter its text in another box
            widget.hide()
            widget.deleteLater()
        self._listed, self.fields = wanted, {}
        for row, (name, choices) in enumerate(wanted.items()):
            field = self.fields[name] = TextField()
            field.offer(list(choices))
            field.entered.connect(partial(self._set, name))
            title = field_title("Track" if name == TRACK else name)
            if len(name) > LONGEST_NAME:
                title.setText(f"{name[: LONGEST_NAME - 1]}…")
                title.setToolTip(as_text(name))
            self._grid.addWidget(title, row, 0)
            self._grid.addWidget(field, row, 1)

    def _set(self, name: str, typed: str) -> None:
        """For every selected box, which each keep their other attributes."""
        session, changes = self._session, {}
        for entry in session.selection:
            attributes = entry.attributes | {name: typed}
            if not typed:
                del attributes[name]
            changes[entry.id] = {"attributes": attributes}
        if session.may_edit:
            session.commit(session.document.changing(changes))
