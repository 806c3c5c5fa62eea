"""Detecting in a whole folder, watched as it goes."""

import threading
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from boxwright.gui import dialogs, preferences, theme
from boxwright.gui.background import Background
from boxwright.gui.panels.banner import sentence
from boxwright.gui.panels.chooser import ModelChooser
from boxwright_core.batch.job import Job, Progress, Recipe, Summary
from boxwright_core.batch.run import run_batch
from boxwright_core.formats.labels import LABEL_FORMATS, NATIVE
from boxwright_core.words import pace

FORMATS = (NATIVE, *(entry for entry in LABEL_FORMATS if entry is not NATIVE))
INTRODUCTION = "Labels that a person made are kept. Scans that are done or checked are left alone."


class BatchDialog(QDialog):
    """It is not modal: labelling can go on, and closing it only hides it."""

    reviewed = Signal(Path)
    advanced, finished_run = Signal(), Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Detect in a folder")
        self.resize(640, 380)
        self.job, self._cancelled, self._summary = Background(self), threading.Event(), Summary(0)
        self.folder, self.out, self.format = QLineEdit(), QLineEdit(), QComboBox()
        self.chooser, self.failures = ModelChooser(), QListWidget()
        self.status, self._bar = theme.plain_label(INTRODUCTION, wrap=True), QProgressBar()
        self.run, self.stop = QPushButton("Run"), QPushButton("Stop")
        self.report, self.review = QPushButton("Open the report"), QPushButton("Review")
        self.suiting = QCheckBox("To suit each scan")
        self.suiting.toggled.connect(self.chooser.setDisabled)
        self._lay_out()
        self.folder.textChanged.connect(self.out.setText)  # never another folder's labels
        self.run.clicked.connect(self._start)
        self.stop.clicked.connect(self.cancel)
        self.report.clicked.connect(
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._summary.report)))
        )
        self.review.clicked.connect(self._review)
        self.job.busy_changed.connect(self._refresh)
        self.job.failed.connect(lambda problem: self.status.setText(sentence(problem)))
        self._refresh()

    def offer(self, folder: Path, labels: Path | None, chooser: ModelChooser) -> None:
        if not self.job.is_busy and not self.isVisible():
            self.folder.setText(str(folder))
            self.out.setText(str(labels or folder))
            self.chooser.follow(chooser)
            self.suiting.setChecked(not chooser.is_chosen)
        self.show()

    def cancel(self) -> None:
        self._cancelled.set()

    def _lay_out(self) -> None:
        self._form, buttons, column = QWidget(), QHBoxLayout(), QVBoxLayout(self)
        rows = QFormLayout(self._form)
        rows.setContentsMargins(0, 0, 0, 0)
        for title, field in (("Scans in", self.folder), ("Labels to", self.out)):
            rows.addRow(title, row := QHBoxLayout())
            row.addWidget(field)
            row.addWidget(choose := QPushButton("Choose…", autoDefault=False))
            choose.clicked.connect(partial(self._choose, title, field))
        self.format.addItems([entry.title for entry in FORMATS])
        rows.addRow("Detector", row := QHBoxLayout())
        row.addWidget(self.suiting)
        row.addWidget(self.chooser, stretch=1)
        rows.addRow("Format", self.format)
        self._bar.setTextVisible(False)
        self.failures.setWordWrap(True)
        self.failures.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        buttons.addWidget(self.report)
        buttons.addWidget(self.review)
        buttons.addStretch()
        buttons.addWidget(close := QPushButton("Close"))
        close.clicked.connect(self.hide)
        buttons.addWidget(self.stop)
        buttons.addWidget(self.run)
        for part in (self._form, self._bar, self.status, self.failures):
            column.addWidget(part)
        column.addLayout(buttons)

    def _choose(self, title: str, field: QLineEdit) -> None:
        if folder := dialogs.ask_for_folder(self, title, Path(field.text())):
            field.setText(str(folder))

    def _start(self) -> None:
        texts = [field.text().strip() for field in (self.folder, self.out)]
        folder, out = (Path(text).expanduser().absolute() for text in texts)
        if not all(texts) or not folder.is_dir():
            self.status.setText("Name a folder of scans, and one for their labels.")
            return
        choice, self._cancelled, self._summary = self.chooser.choice, threading.Event(), Summary(0)
        recipe = Recipe.of(None, choice.weights, dict(choice.settings), None, "auto")
        recipe = Recipe() if self.suiting.isChecked() else recipe
        target = FORMATS[self.format.currentIndex()].id
        job = Job([folder], out, recipe, target, reading=preferences.readings(folder))
        self.failures.clear()
        self._bar.setRange(0, 0)
        self.status.setText("Starting…")
        self.job.start(
            partial(run_batch, job, cancelled=self._cancelled), self._finish, self._advance
        )

    def _advance(self, progress: Progress) -> None:
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
        if not progress.is_skipped:
            self.advanced.emit()
        words = pace(progress.rate, progress.seconds_left)
        self.status.setText(f"{progress.done:,} of {progress.total:,}. {words}")
        if progress.problem:
            self.failures.addItem(sentence(progress.problem))

    def _finish(self, summary: Summary) -> None:
        self._summary = summary
        self.status.setText(f"{summary}. {'Run again to go on.' if summary.left else ''}")
        self._refresh()
        self.finished_run.emit()

    def _review(self) -> None:
        self.hide()
        self.reviewed.emit(self._summary.manifest)

    def _refresh(self) -> None:
        is_busy, summary = self.job.is_busy, self._summary
        self._bar.setMaximum(self._bar.maximum() or int(not is_busy))
        self._form.setEnabled(not is_busy)
        self.run.setEnabled(not is_busy)
        self.stop.setEnabled(is_busy)
        self.report.setEnabled(summary.report is not None)
        self.review.setEnabled(summary.detected + summary.skipped > 0)
        is_done = self.review.isEnabled() and not summary.left
        for button, is_next in ((self.run, not is_done), (self.review, is_done)):
            button.setDefault(is_next)
            button.setObjectName("primary" * is_next)
            button.style().polish(button)
