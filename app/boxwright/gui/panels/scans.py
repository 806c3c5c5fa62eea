"""The scans of the open folder."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget


class ScanList(QListWidget):
    chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.folder: Path | None = None
        self._scans: list[Path] = []
        self.setUniformItemSizes(True)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.currentRowChanged.connect(lambda row: self.chosen.emit(self._scans[row]))
        self.hide()

    def list_folder(self, folder: Path, scans: list[Path]) -> None:
        """Also chooses the first scan."""
        self.folder, self._scans = folder, scans
        with QSignalBlocker(self):
            self.clear()
            self.addItems([str(scan.relative_to(folder)) for scan in scans])
        self.show()
        self.setCurrentRow(0)

    def mark(self, scan: Path) -> None:
        """Show which scan is open. One from elsewhere closes the folder."""
        if scan not in self._scans:
            self.folder, self._scans = None, []
            self.hide()
            return
        with QSignalBlocker(self):
            self.setCurrentRow(self._scans.index(scan))

    def step(self, by: int) -> None:
        if 0 <= self.currentRow() + by < len(self._scans):
            self.setCurrentRow(self.currentRow() + by)
