"""The main window: it lays the parts out, and carries out the actions that involve several."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QMainWindow, QSplitter, QVBoxLayout, QWidget

from boxwright.gui import dialogs
from boxwright.gui.actions import ACTIONS, build_menus
from boxwright.gui.background import Background
from boxwright.gui.panels.banner import Banner
from boxwright.gui.panels.chooser import ModelChooser
from boxwright.gui.panels.inspector import Inspector
from boxwright.gui.panels.learning import LearningDialog
from boxwright.gui.panels.objects import ObjectList
from boxwright.gui.panels.scans import ScanList
from boxwright.gui.panels.stage_strip import StageStrip
from boxwright.gui.panels.status import StatusBar
from boxwright.gui.runner import Runner
from boxwright.gui.session import OpenScan, Session
from boxwright.gui.toolbar import build_toolbar
from boxwright.gui.viewport.pointer import Pointer
from boxwright.gui.viewport.view import Viewport
from boxwright_core.engine import tasks
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing, write_atomically
from boxwright_core.formats.labels import LabelFormat, encode_labels
from boxwright_core.formats.scenes import find_scans
from boxwright_core.words import counted

WORKER_DELAY = 300  # milliseconds: the first picture comes before torch is imported


class MainWindow(QMainWindow):
    session: Session
    runner: Runner
    view: Viewport
    pointer: Pointer
    scans: ScanList

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Boxwright")
        self.setAcceptDrops(True)
        self.setMinimumSize(960, 560)
        self.resize(QSize(1400, 880).boundedTo(self.screen().availableSize()))
        self.session = session = Session(self)
        self.runner, self.reader = Runner(self), Background(self)
        self.view = Viewport(session)
        self.pointer = Pointer(self.view, session)
        self.banner, self.scans, self.chooser = Banner(), ScanList(), ModelChooser()
        self.strip, self.status = StageStrip(session), StatusBar(session)
        self.objects, self.inspector = ObjectList(session), Inspector(session)
        self.coloring = QComboBox(minimumContentsLength=7)
        self.commands = build_menus(self)
        self.commands["add"].setCheckable(True)
        self._lay_out()
        self._connect()
        self._refresh()
        self._warm_up = QTimer(self, singleShot=True)
        self._warm_up.timeout.connect(self._prepare_model)
        self._warm_up.start(WORKER_DELAY)

    def _lay_out(self) -> None:
        middle, side = QWidget(), QWidget()
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(self.view, stretch=1)
        column.addWidget(self.strip)
        column = QVBoxLayout(side)
        column.addWidget(self.objects, stretch=1)
        column.addWidget(self.inspector)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (self.scans, middle, side):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        middle.setMinimumWidth(600)
        splitter.setSizes([190, 900, 310])
        self.setCentralWidget(splitter)
        self.addToolBar(build_toolbar(self.commands, self.chooser, self.coloring))
        self.setStatusBar(self.status)
        self.view.setFocus()

    def _connect(self) -> None:
        session, runner = self.session, self.runner
        for job in (self.reader, runner.job, runner.warming):
            job.busy_changed.connect(self._refresh)
            job.failed.connect(self._show_failure)
        for signal in (session.labels_changed, session.stage_changed, self.pointer.placing_changed):
            signal.connect(self._refresh)
        session.save_failed.connect(partial(self.banner.tell, about_saving=True))
        runner.loaded.connect(self._show_model)
        self.banner.elsewhere_wanted.connect(self.ask_and_save_elsewhere)
        self.scans.chosen.connect(self.open)
        self.chooser.changed.connect(self._prepare_model)
        self.coloring.currentTextChanged.connect(self.view.color_by)

    # Files

    @property
    def folder(self) -> Path:
        return self.scans.folder or (self.session.scan.path.parent if self.session.scan else Path())

    def open(self, path: Path) -> None:
        """A scan or a folder. What is open stays open unless the new one can be read."""
        path = path.absolute()
        self.status.activity.setText(f"Opening {path.name}…")
        if path.is_dir():
            self.reader.start(lambda _: find_scans(path), partial(self.scans.list_folder, path))
        else:
            self.reader.start(lambda _: OpenScan.read(path), self._show_scan)

    def ask_and_open_scan(self) -> None:
        if path := dialogs.ask_for_scan(self, self.folder):
            self.open(path)

    def ask_and_open_folder(self) -> None:
        if path := dialogs.ask_for_folder(self, "Open folder", self.folder):
            self.open(path)

    def save(self) -> None:
        self.session.save()
        self._confirm_saving()

    def ask_and_save_elsewhere(self) -> None:
        folder = dialogs.ask_for_folder(self, "Save labels in", self.folder)
        if folder and self.session.save_in(folder):
            self._confirm_saving()

    def ask_and_export(self, label_format: LabelFormat) -> None:
        scan = self.session.scan
        if scan and (path := dialogs.ask_for_export(self, scan.path, label_format)):
            try:
                with refusing(path, "write"):
                    data = encode_labels(self.session.document, label_format.id)
                write_atomically(path, data)
            except BoxwrightError as error:
                self._show_failure(str(error))
            else:
                self.status.activity.setText(f"Exported to {path}")

    def _confirm_saving(self) -> None:
        if self.session.store is not None and self.session.is_saved:
            self.banner.hide()
            self.status.activity.setText(f"Labels are saved in {self.session.store.path}")

    def _may_leave_scan(self) -> bool:
        self.view.setFocus()
        if not self.session.is_saved:
            self.session.save()
        if not self.session.is_saved:
            answer = dialogs.ask_about_unsaved(self)
            if answer == dialogs.Button.Discard:
                return True
            if answer == dialogs.Button.Save:
                self.ask_and_save_elsewhere()
        return self.session.is_saved

    def _show_scan(self, scan: OpenScan) -> None:
        self.status.activity.clear()
        if self._may_leave_scan():
            self.banner.hide()
            self.setWindowTitle(f"{scan.path.name} — Boxwright")
            with QSignalBlocker(self.coloring):
                self.coloring.clear()
                self.coloring.addItems(scan.cloud.colorings)
            self.session.show_scan(scan)
        if self.session.scan is not None:
            self.scans.mark(self.session.scan.path)

    # Models

    @cached_property
    def learning(self) -> LearningDialog:
        dialog = LearningDialog(self.runner, self)
        dialog.learnt.connect(self.chooser.offer)
        dialog.chosen.connect(self.chooser.choose)
        return dialog

    @property
    def is_learning(self) -> bool:
        return "learning" in vars(self) and self.learning.is_learning

    def detect(self) -> None:
        if (scan := self.session.scan) is not None:
            self.status.activity.setText("Detecting…")
            self.runner.start(
                partial(tasks.detect, self.chooser.choice, scan.scene.points),
                partial(self._show_detection, scan),
                lambda stage: self.status.show_progress(f"Detecting: {stage} done"),
            )

    def cancel(self) -> None:
        self.runner.cancel()
        self.status.activity.setText("Cancelled")

    def learn(self) -> None:
        self.learning.start(self.folder, self.chooser.choice)
        self._refresh()

    def ask_and_choose_weights(self) -> None:
        if path := dialogs.ask_for_weights(self):
            self.chooser.choose(path)

    def _prepare_model(self) -> None:
        self._warm_up.stop()
        self.runner.prepare(self.chooser.choice)

    def _show_model(self, loaded: tasks.Loaded) -> None:
        self.status.device.setText(loaded.device)
        self.session.model_classes = loaded.classes

    def _show_detection(self, scan: OpenScan, detected: tasks.Detected) -> None:
        if scan is not self.session.scan:
            self.status.activity.clear()
            return
        trace = detected.trace
        self.session.take_detection(trace, detected.origin)
        count, seconds = len(trace.boxes), sum(stage.seconds for stage in trace.stages)
        known = ", ".join([*self.session.model_classes[:4], "…"])
        self.status.activity.setText(
            f"Found {counted(count, 'object')} in {seconds * 1000:.0f} ms"
            if count
            else f"Nothing found. These weights know {known}, and expect metres with z up."
        )

    # Qt

    def _show_failure(self, problem: str) -> None:
        self.status.activity.clear()
        self.banner.tell(problem)

    def _refresh(self) -> None:
        for action in ACTIONS:
            self.commands[action.id].setEnabled(bool(action.enabled(self)))
        self.commands["add"].setChecked(self.pointer.is_placing)
        # Learning has a bar of its own, and animating this one would slow it down.
        is_detecting = self.runner.job.is_busy and not self.is_learning
        self.status.set_busy(self.reader.is_busy or is_detecting)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(Path(next(filter(None, (url.toLocalFile() for url in event.mimeData().urls())))))

    def closeEvent(self, event: QCloseEvent) -> None:
        may_stop = not self.is_learning or dialogs.ask_to_stop_learning(self)
        event.setAccepted(may_stop and self._may_leave_scan())
        if event.isAccepted():
            self.hide()
            self._warm_up.stop()
            self.reader.abandon()
            self.runner.shut_down()
