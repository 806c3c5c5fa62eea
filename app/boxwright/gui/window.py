"""The main window: it lays the parts out and connects them."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QMainWindow, QSplitter, QVBoxLayout, QWidget

from boxwright.gui import dialogs
from boxwright.gui.actions import ACTIONS, build_menus
from boxwright.gui.filing import Filing
from boxwright.gui.modelling import Modelling
from boxwright.gui.panels.banner import Banner
from boxwright.gui.panels.chooser import ModelChooser
from boxwright.gui.panels.inspector import Inspector
from boxwright.gui.panels.learning import LearningDialog
from boxwright.gui.panels.objects import ObjectList
from boxwright.gui.panels.scans import ScanList
from boxwright.gui.panels.stage_strip import StageStrip
from boxwright.gui.panels.status import StatusBar
from boxwright.gui.runner import Runner
from boxwright.gui.session import Session
from boxwright.gui.toolbar import build_toolbar
from boxwright.gui.viewport.pointer import Pointer
from boxwright.gui.viewport.view import Viewport
from boxwright_core.engine.tasks import Choice
from boxwright_core.models.table import Model

WORKER_DELAY = 300  # milliseconds: the first picture comes before torch is imported
MERGED = "another window or program changed these labels, and both sets of changes are kept"


class MainWindow(QMainWindow):
    session: Session
    filing: Filing
    modelling: Modelling
    runner: Runner
    chooser: ModelChooser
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
        self.filing, self.modelling = Filing(session, self), Modelling(session, self)
        self.runner, self.chooser = self.modelling.runner, self.modelling.chooser
        self.view = Viewport(session)
        self.pointer = Pointer(self.view, session)
        self.banner, self.scans = Banner(), ScanList()
        self.strip, self.status = StageStrip(session), StatusBar(session)
        self.objects, self.inspector = ObjectList(session), Inspector(session)
        self.coloring = QComboBox(minimumContentsLength=7)
        self.commands = build_menus(self)
        self.commands["add"].setCheckable(True)
        self._lay_out()
        self._connect()
        self._refresh()
        self._warm_up = QTimer(self, singleShot=True)
        self._warm_up.timeout.connect(self.modelling.prepare)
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
        session, filing, modelling, runner = self.session, self.filing, self.modelling, self.runner
        for job in (filing.reader, filing.writer, runner.job, runner.warming):
            job.busy_changed.connect(self._refresh)
            job.failed.connect(self._show_failure)
        for signal in (session.labels_changed, session.stage_changed, self.pointer.placing_changed):
            signal.connect(self._refresh)
        for part in (filing, modelling):
            part.said.connect(self.status.activity.setText)
            part.told.connect(self._show_failure)
        session.scan_changed.connect(self._show_scan)
        session.merged.connect(partial(self.banner.tell, MERGED))
        session.save_failed.connect(
            lambda text: self.banner.tell(
                text, "Save in another folder…", filing.ask_and_save_elsewhere
            )
        )
        filing.saved.connect(self.banner.hide)
        filing.folder_listed.connect(self.scans.list_folder)
        filing.settled.connect(self._mark_scan)
        modelling.progressed.connect(self.status.show_progress)
        modelling.device_known.connect(self.status.device.setText)
        modelling.suggested.connect(lambda text, take: self.banner.tell(text, "Apply", take))
        self.status.frame.clicked.connect(self.commands["scan-frame"].trigger)
        self.scans.chosen.connect(self.open)
        self.coloring.currentTextChanged.connect(self.view.color_by)

    def open(self, path: Path) -> None:
        self.view.setFocus()  # which enters whatever is still being typed
        self.filing.open(path)

    def assist(self, model: Model) -> None:
        self.banner.hide()
        if model.task != "scene":
            self.view.frame_selection()
        self.modelling.assist(model)

    @cached_property
    def learning(self) -> LearningDialog:
        dialog = LearningDialog(self.runner, self)
        dialog.learnt.connect(self.chooser.list_again)
        dialog.chosen.connect(lambda path: self.modelling.try_weights(Choice(path)))
        return dialog

    @property
    def is_learning(self) -> bool:
        return "learning" in vars(self) and self.learning.is_learning

    def learn(self) -> None:
        self.learning.start(self.filing.folder, self.chooser.choice)
        self._refresh()

    def _mark_scan(self) -> None:
        if self.session.scan is not None:
            self.scans.mark(self.session.scan.path)

    def _show_scan(self) -> None:
        assert self.session.scan is not None
        self.banner.hide()
        self.setWindowTitle(f"{self.session.scan.path.name} — Boxwright")
        with QSignalBlocker(self.coloring):
            self.coloring.clear()
            self.coloring.addItems(self.session.scan.cloud.colorings)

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
        self.status.set_busy(
            self.filing.reader.is_busy or self.filing.writer.is_busy or is_detecting
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.catch_up()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(Path(next(filter(None, (url.toLocalFile() for url in event.mimeData().urls())))))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.view.setFocus()
        may_stop = not self.is_learning or dialogs.ask_to_stop_learning(self)
        event.setAccepted(may_stop and self.filing.may_leave_scan())
        if event.isAccepted():
            self.hide()
            self._warm_up.stop()
            self.filing.reader.abandon()
            self.runner.shut_down()
