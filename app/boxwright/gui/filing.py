"""Opening scans, and keeping their labels and classes."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from boxwright.gui import dialogs, preferences
from boxwright.gui.background import Background
from boxwright.gui.panels.classes import ask_for_classes
from boxwright.gui.panels.columns import ask_for_columns
from boxwright.gui.panels.frame import ask_for_frame
from boxwright.gui.panels.versions import ask_for_version
from boxwright.gui.session import OpenScan, Session
from boxwright_core.annotation.classes import ClassBook, read_classes, write_classes
from boxwright_core.batch.job import MANIFEST
from boxwright_core.batch.manifest import Queued, review_queue
from boxwright_core.engine.tasks import Source
from boxwright_core.errors import BoxwrightError, Unsettled
from boxwright_core.formats.scenes import find_scans

MOST_READ_AHEAD = 5_000_000


class Filing(QObject):
    said = Signal(str)
    """For the status bar."""
    told = Signal(str)
    """For the banner."""
    saved = Signal()
    folder_listed = Signal(Path, list)
    settled = Signal()
    """A scan was read, and either it or the one before is now open."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.reader, self._reader_ahead = Background(self), Background(self)
        self._ahead: OpenScan | None = None
        self._session, self._window = session, window

    # Scans

    def open(self, path: Path, *, remember: bool = True) -> None:
        """A scan or a folder. What is open stays open unless the new one can be read."""
        path = path.absolute()
        self.said.emit(f"Opening {path.name}…")
        if remember:
            preferences.note_recent(path)
        if path.is_dir() or path.name == MANIFEST:
            self.reader.start(lambda _: _listed(path), self._show_list)
            return
        source, ahead = self._source(path), self._ahead
        self.reader.start(
            lambda _: ahead if ahead and ahead.source == source else OpenScan.read(source),
            self._show,
            on_failure=partial(self._ask_for_columns, path),
        )

    def read_ahead(self, path: Path) -> None:
        """Any failure is told when the scan is opened."""
        if self._session.scan is not None and len(self._session.scan.scene) < MOST_READ_AHEAD:
            self._reader_ahead.start(
                lambda _: OpenScan.read(self._source(path)), partial(setattr, self, "_ahead")
            )

    def ask_and_open_scan(self, start: Path) -> None:
        if path := dialogs.ask_for_scan(self._window, start):
            self.open(path)

    def ask_and_open_folder(self, start: Path) -> None:
        if path := dialogs.ask_for_folder(self._window, "Open folder", start):
            self.open(path)

    def ask_and_set_frame(self) -> None:
        scan = self._session.scan
        if scan and (choices := ask_for_frame(self._window, scan.scene)) is not None:
            preferences.remember_reading(scan.path, choices)
            self.open(scan.path, remember=False)

    def may_leave_scan(self) -> bool:
        session = self._session
        if not session.is_saved:
            session.save()
        if not session.is_saved:
            answer = dialogs.ask_about_unsaved(self._window)
            if answer == dialogs.Button.Discard:
                return True
            if answer == dialogs.Button.Save:
                self.ask_and_save_elsewhere()
        return session.is_saved

    def _source(self, path: Path) -> Source:
        queued = self._session.queue.get(path)
        choices = (queued.reading if queued else {}) | preferences.reading(path)
        changed = path.stat().st_mtime_ns if os.access(path, os.F_OK) else 0
        return Source(path, tuple(choices.items()), changed)

    def _show_list(self, listed: tuple[Path, list[Path], dict[Path, Queued]]) -> None:
        folder, scans, self._session.queue = listed
        self.folder_listed.emit(folder, scans)

    def _show(self, scan: OpenScan) -> None:
        self.said.emit("")
        if self.may_leave_scan():
            self._session.show_scan(scan)
        self.settled.emit()

    def _ask_for_columns(self, path: Path, error: BoxwrightError) -> None:
        if isinstance(error, Unsettled) and (count := ask_for_columns(self._window, path, error)):
            preferences.remember_reading(path, {"columns": count})
            self.open(path)
        else:
            self.told.emit(str(error))
            self.settled.emit()

    # The working file

    def save(self) -> None:
        self._session.save()
        self._confirm_saving()

    def ask_and_save_elsewhere(self) -> None:
        assert self._session.scan is not None
        folder = dialogs.ask_for_folder(
            self._window, "Save labels in", self._session.scan.path.parent
        )
        if folder and self._session.save_in(folder):
            self._confirm_saving()

    def ask_and_restore(self) -> None:
        store = self._session.store
        if store and (document := ask_for_version(self._window, store.path)) is not None:
            self._session.restore(document)
            self.said.emit("Restored. Undo brings the later labels back.")

    def _confirm_saving(self) -> None:
        if self._session.store is not None and self._session.is_saved:
            self.saved.emit()
            self.said.emit(f"Labels are saved in {self._session.store.path}")

    # Classes

    def read_classes(self, folder: Path) -> None:
        try:
            self._session.book = read_classes(_home(folder))
        except BoxwrightError as error:
            self._session.book = ClassBook()
            self.told.emit(str(error))

    def ask_and_set_classes(self, folder: Path) -> None:
        session = self._session
        if (book := ask_for_classes(self._window, session.book, session.classes)) is not None:
            session.book = book
            session.announce()
            try:
                write_classes(book, _home(folder))
            except BoxwrightError as error:
                self.told.emit(str(error))


def _listed(path: Path) -> tuple[Path, list[Path], dict[Path, Queued]]:
    """A folder's scans. A manifest, or a folder of only a run's results, gives a review queue."""
    if path.is_dir():
        try:
            return path, find_scans(path), {}
        except BoxwrightError:
            if not (path := path / MANIFEST).exists():
                raise
    queue = review_queue(path)
    return Path(os.path.commonpath([scan.parent for scan in queue])), list(queue), queue


def _home(folder: Path) -> Path:
    return preferences.labels_folder(folder) or folder
