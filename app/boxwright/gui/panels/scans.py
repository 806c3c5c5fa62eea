"""The scans of the open folder, and how far each one's labels are."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QProgressBar, QVBoxLayout, QWidget

from boxwright.gui import theme
from boxwright.gui.sequence import Sequence
from boxwright_core.annotation.document import Document
from boxwright_core.words import counted


class ScanList(QWidget):
    def __init__(self, sequence: Sequence) -> None:
        super().__init__()
        self._sequence = sequence
        self._checked: set[int] = set()
        self.rows, self.summary = QListWidget(), theme.plain_label(style="muted")
        self._bar = QProgressBar(textVisible=False)
        self.rows.setUniformItemSizes(True)
        self.rows.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = QVBoxLayout(self)
        for part in (self.rows, self._bar, self.summary):
            column.addWidget(part)
        self.rows.currentRowChanged.connect(lambda row: sequence.wanted.emit(sequence.scans[row]))
        sequence.listed.connect(self._list)
        sequence.changed.connect(self._describe)

    def mark(self) -> None:
        """The open scan, which is not the one that was clicked if that could not be read."""
        if self._sequence.number is not None:
            with QSignalBlocker(self.rows):
                self.rows.setCurrentRow(self._sequence.number)

    def _list(self) -> None:
        sequence, self._checked = self._sequence, set()
        with QSignalBlocker(self.rows):
            self.rows.clear()
            self.rows.addItems(
                [str(scan.relative_to(sequence.folder or "")) for scan in sequence.scans]
            )
        self._bar.setMaximum(max(len(sequence.scans), 1))
        for number in range(len(sequence.scans)):
            self._describe(number, total=False)
        self._total()
        self.mark()

    def _describe(self, number: int, *, total: bool = True) -> None:
        document, row = self._sequence.documents[number], self.rows.item(number)
        name, color, words = _state(document)
        row.setIcon(theme.icon(name, color))
        row.setToolTip(words)
        if document and not document.unchecked:
            self._checked.add(number)
        else:
            self._checked.discard(number)
        if total:
            self._total()

    def _total(self) -> None:
        self._bar.setValue(len(self._checked))
        self.summary.setText(f"{len(self._checked):,} of {len(self._sequence.scans):,} checked")


def _state(document: Document | None) -> tuple[str, str, str]:
    if document is None:
        return "circle-outline", theme.FAINT, "No labels yet"
    if document.unchecked:
        return (
            "circle-half-full",
            theme.WARNING,
            f"{counted(document.unchecked, 'prediction')} to check",
        )
    return "check-circle", theme.ACCENT, f"Checked: {counted(len(document.visible), 'box')}"
