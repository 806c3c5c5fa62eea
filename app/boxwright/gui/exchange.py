"""Labels from and to other programs' files."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from boxwright.gui import dialogs, preferences
from boxwright.gui.background import Background
from boxwright.gui.session import Session
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats import labels
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.training_sets import Layout, export_training_set
from boxwright_core.words import counted


class Exchange(QObject):
    said = Signal(str)
    told = Signal(str)

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.writer = Background(self)
        self._session, self._window = session, window

    def ask_and_import(self) -> None:
        if imported := self.ask_and_read("Import labels"):
            self._session.commit(imported.added_to(self._session.document))
            self.said.emit(f"Imported {counted(len(imported.document.visible), 'box')}")
            if imported.notes:
                self.told.emit("; ".join(imported.notes))

    def ask_and_read(self, title: str) -> labels.Imported | None:
        scan = self._session.scan
        path = scan and dialogs.ask_for_labels(self._window, title, scan.path.parent)
        return self._read(labels.LabelFile(path, scan.path), None) if scan and path else None

    def _read(self, file: labels.LabelFile, format_id: str | None) -> labels.Imported | None:
        """Whatever the file leaves open is asked."""
        try:
            return labels.import_labels(file, format_id)
        except labels.UnclearFormatError as error:
            titles = {labels.label_format(choice).title: choice for choice in error.choices}
            title = dialogs.ask_to_settle(self._window, error, list(titles))
            return self._read(file, titles[title]) if title else None
        except labels.UnclearFrameError as error:
            frame = dialogs.ask_to_settle(self._window, error, error.choices)
            return self._read(replace(file, frame=frame), format_id) if frame else None
        except BoxwrightError as error:
            calibrated = self._calibrated(file, error)
            return self._read(calibrated, format_id) if calibrated else None

    def ask_and_export(self, target: labels.LabelFormat) -> None:
        scan = self._session.scan
        if scan and (path := dialogs.ask_for_export(self._window, scan.path, target)):
            self._export(labels.LabelFile(path, scan.path), target)

    def ask_and_export_set(self, layout: Layout, folder: Path) -> None:
        read, elsewhere = preferences.reader(folder), self._session.labels_folder(folder)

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
