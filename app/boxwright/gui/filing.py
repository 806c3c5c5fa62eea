"""Opening scans, and saving, importing and exporting their labels."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from boxwright.gui import dialogs, preferences
from boxwright.gui.background import Background
from boxwright.gui.panels.columns import ask_for_columns
from boxwright.gui.panels.frame import ask_for_frame
from boxwright.gui.panels.versions import ask_for_version
from boxwright.gui.session import OpenScan, Session
from boxwright_core.errors import BoxwrightError, Unsettled
from boxwright_core.formats import labels
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.scenes import find_scans
from boxwright_core.formats.training_sets import Layout, export_training_set
from boxwright_core.words import counted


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
        self.reader, self.writer = Background(self), Background(self)
        self.listed_folder: Path | None = None
        self._session, self._window = session, window

    @property
    def folder(self) -> Path:
        scan = self._session.scan
        return self.listed_folder or (scan.path.parent if scan else Path())

    # Scans

    def open(self, path: Path) -> None:
        """A scan or a folder. What is open stays open unless the new one can be read."""
        path = path.absolute()
        self.said.emit(f"Opening {path.name}…")
        if path.is_dir():
            self.reader.start(lambda _: find_scans(path), partial(self._list, path))
        else:
            read = preferences.reader(path.parent)
            failed = partial(self._ask_for_columns, path)
            self.reader.start(
                lambda _: OpenScan.of(path, read(path)), self._show, on_failure=failed
            )

    def ask_and_open_scan(self) -> None:
        if path := dialogs.ask_for_scan(self._window, self.folder):
            self.open(path)

    def ask_and_open_folder(self) -> None:
        if path := dialogs.ask_for_folder(self._window, "Open folder", self.folder):
            self.open(path)

    def ask_and_set_frame(self) -> None:
        scan = self._session.scan
        if scan and (choices := ask_for_frame(self._window, scan.scene)) is not None:
            preferences.remember_reading(scan.path, choices)
            self.open(scan.path)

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

    def _list(self, folder: Path, scans: list[Path]) -> None:
        self.listed_folder = folder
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

    # The working file

    def save(self) -> None:
        self._session.save()
        self._confirm_saving()

    def ask_and_save_elsewhere(self) -> None:
        folder = dialogs.ask_for_folder(self._window, "Save labels in", self.folder)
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

    # Other formats

    def ask_and_import(self) -> None:
        scan = self._session.scan
        if scan and (path := dialogs.ask_for_labels(self._window, scan.path.parent)):
            self.import_labels(labels.LabelFile(path, scan.path))

    def import_labels(self, file: labels.LabelFile, format_id: str | None = None) -> None:
        try:
            imported = labels.import_labels(file, format_id)
        except labels.UnclearFormatError as error:
            titles = {labels.label_format(choice).title: choice for choice in error.choices}
            if title := dialogs.ask_to_settle(self._window, error, list(titles)):
                self.import_labels(file, titles[title])
        except labels.UnclearFrameError as error:
            if frame := dialogs.ask_to_settle(self._window, error, error.choices):
                self.import_labels(replace(file, frame=frame), format_id)
        except BoxwrightError as error:
            if calibrated := self._calibrated(file, error):
                self.import_labels(calibrated, format_id)
        else:
            self._session.commit(imported.added_to(self._session.document))
            self.said.emit(f"Imported {counted(len(imported.document.visible), 'box')}")
            if imported.notes:
                self.told.emit("; ".join(imported.notes))

    def ask_and_export(self, target: labels.LabelFormat) -> None:
        scan = self._session.scan
        if scan and (path := dialogs.ask_for_export(self._window, scan.path, target)):
            self._export(labels.LabelFile(path, scan.path), target)

    def ask_and_export_set(self, layout: Layout) -> None:
        folder, read = self.folder, preferences.reader(self.folder)
        elsewhere = preferences.labels_folder(folder)

        def export(out: Path, report: Any) -> labels.ExportReport:
            scans = find_labelled_scans(folder, elsewhere, labels.NATIVE.id, read=read)
            return export_training_set(scans, out, layout.id)

        if parent := dialogs.ask_for_folder(self._window, "Put the training set in", folder.parent):
            self.said.emit("Exporting…")
            self.writer.start(partial(export, parent / f"{folder.name}-{layout.id}"), self._report)

    def _export(self, file: labels.LabelFile, target: labels.LabelFormat) -> None:
        try:
            self._report(labels.export_labels(self._session.document, file, target.id))
        except BoxwrightError as error:
            if calibrated := self._calibrated(file, error):
                self._export(calibrated, target)

    def _report(self, report: labels.ExportReport) -> None:
        self.said.emit("; ".join([f"Exported to {report.path}", *report.sentences()]))
        if report.changes.shift or report.changes.renamed or report.notes:
            self.told.emit(str(report))

    def _calibrated(self, file: labels.LabelFile, error: BoxwrightError) -> labels.LabelFile | None:
        """With a calibration, if that is what it lacks and the user has one."""
        if isinstance(error, labels.MissingCalibrationError) and file.calibration is None:
            path = dialogs.ask_for_calibration(self._window, file.path.parent)
            if path:
                return replace(file, calibration=path)
        self.told.emit(str(error))
        return None
