"""The main window: it lays the parts out and connects them."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from boxwright.gui import dialogs, layout, preferences, theme
from boxwright.gui.background import Background
from boxwright.gui.editing import Editing
from boxwright.gui.exchange import Exchange
from boxwright.gui.explorer import Explorer
from boxwright.gui.filing import Filing
from boxwright.gui.keepsakes import Keepsakes
from boxwright.gui.making import Making
from boxwright.gui.menus import Menus
from boxwright.gui.modelling import Modelling
from boxwright.gui.panels.attributes import Attributes
from boxwright.gui.panels.banner import Banner
from boxwright.gui.panels.cameras import CameraPanel
from boxwright.gui.panels.chooser import ModelChooser
from boxwright.gui.panels.inspector import Inspector
from boxwright.gui.panels.objects import ObjectList
from boxwright.gui.panels.scans import ScanList
from boxwright.gui.panels.status import StatusBar
from boxwright.gui.panels.timeline import Timeline
from boxwright.gui.panels.view_bar import ViewBar
from boxwright.gui.questioning import Questioning
from boxwright.gui.reviewing import Reviewing
from boxwright.gui.runner import Runner
from boxwright.gui.sequence import Sequence
from boxwright.gui.session import Session
from boxwright.gui.toolbar import NewClass, build_toolbar
from boxwright.gui.viewport.look import Looks
from boxwright.gui.viewport.pointer import HINTS, MainPointer, Pointer
from boxwright.gui.viewport.side_view import SIDES, SideView
from boxwright.gui.viewport.view import Viewport
from boxwright.gui.what_if import WhatIf
from boxwright_core.engine.tasks import Choice
from boxwright_core.models.table import Model
from boxwright_core.pictures.marks import Marks

if TYPE_CHECKING:
    from boxwright.gui.panels.batch import BatchDialog
    from boxwright.gui.panels.learning import LearningDialog
    from boxwright.gui.panels.side_by_side import SideBySide
    from boxwright.gui.panels.stage_panel import StagePanel

WORKER_DELAY = 300  # milliseconds: the first picture comes before torch is imported
MERGED = "another window or program changed these labels, and both sets of changes are kept"
LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class MainWindow(QMainWindow):
    session: Session
    looks: Looks
    runner: Runner
    filing: Filing
    exchange: Exchange
    editing: Editing
    making: Making
    reviewing: Reviewing
    sequence: Sequence
    modelling: Modelling
    chooser: ModelChooser
    explorer: Explorer
    questioning: Questioning
    keepsakes: Keepsakes
    view: Viewport
    pointer: MainPointer
    menus: Menus
    panels: dict[str, QWidget]

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Boxwright")
        self.setAcceptDrops(True)
        self.setMinimumSize(1000, 600)
        self.resize(QSize(1500, 940).boundedTo(self.screen().availableSize()))
        self.session = session = Session(self)
        self.looks, self.runner = Looks(self), Runner(self)
        self.filing, self.exchange = Filing(session, self), Exchange(session, self)
        self.editing, self.reviewing = Editing(session, self), Reviewing(session, self)
        self.making = Making(session, self.editing, self.runner, self)
        self.sequence = Sequence(session, self.making, self)
        self.explorer, self.view = session.explorer, Viewport(session, self.looks)
        self.modelling = Modelling(session, self.runner, self.view.camera, self)
        self.questioning = Questioning(session, self.making, self.reviewing, self)
        self.what_if = WhatIf(session, self.runner, self.reviewing, self)
        self.keepsakes = Keepsakes(session, self.looks, self)
        self._lay_out()
        self._connect_the_reports()
        self._connect_the_parts()
        self._show_hint()
        self._refresh()
        self._warm_up = QTimer(self, singleShot=True)
        self._warm_up.timeout.connect(self._start_worker)
        self._warm_up.start(WORKER_DELAY)

    def _lay_out(self) -> None:
        session, looks = self.session, self.looks
        self.view_bar = ViewBar(session, looks)
        self.pointer = MainPointer(self.view, session, looks)
        self.sides = {title: SideView(title, session, looks) for title in SIDES}
        self.banner = Banner(self.view)
        self.timeline = Timeline(self.explorer)
        self.status = StatusBar(session)
        self.scans, self.camera = ScanList(self.sequence), CameraPanel(session)
        self.objects = ObjectList(session, self.reviewing)
        self.inspector = Inspector(session, looks)
        self.attributes = Attributes(session)
        for side in self.sides.values():
            Pointer(side, session, looks)
        self._views = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._views.addWidget(self.view)
        self._beside = sides = QStackedWidget()
        sides.addWidget(layout.stack(*self.sides.values(), spacing=1))
        sides.setMinimumWidth(15 * self.fontMetrics().height())  # for the stage panel's buttons
        self._views.addWidget(sides)
        self._views.setStretchFactor(0, 3)
        self._views.setStretchFactor(1, 1)
        self._views.setSizes([7500, 2500])
        self.setCentralWidget(layout.stack(self.view_bar, self._views, self.timeline, grows=1))
        objects = layout.stack(
            self.objects, self.inspector, self.attributes, spacing=6, margin=8, grows=0
        )
        self.panels = {
            "Box views": sides,
            "Scans": layout.dock(self, "Scans", self.scans, LEFT, 170),
            "Camera": layout.dock(self, "Camera", self.camera, RIGHT, 310),
            "Objects": layout.dock(self, "Objects", objects, RIGHT, 310),
        }
        self.menus = Menus(self, self._views)
        self.commands, self.chooser = self.menus.commands, self.modelling.chooser
        self.view_bar.add_commands(self.commands)
        self.addToolBar(build_toolbar(self.commands, self.chooser, NewClass(session, self.editing)))
        self.setStatusBar(self.status)
        layout.restore(self, self._views)
        for dock in self.findChildren(QDockWidget):
            dock.visibilityChanged.connect(lambda: QTimer.singleShot(0, self, self._refresh))
        self.panels["Scans"].hide()
        self.panels["Camera"].hide()
        self.view.setFocus()

    def _connect_the_reports(self) -> None:
        """What a part says goes to the status bar or the banner, and the menus follow changes."""
        runner, exchange, sequence = self.runner, self.exchange, self.sequence
        readers = (self.filing.reader, sequence.reading, self.camera.reading)
        writers = (exchange.writer, self.keepsakes.writer)
        for job in (*readers, *writers, runner.aside, runner.job, runner.warming):
            job.busy_changed.connect(self._refresh)
            job.failed.connect(self._show_failure)
        tellers = (self.filing, exchange, self.modelling, sequence, self.making)
        for teller in tellers:
            teller.told.connect(self._show_failure)
        for speaker in (*tellers, self.reviewing, self.keepsakes):
            speaker.said.connect(self.status.activity.setText)
        self.session.labels_changed.connect(self._refresh)
        for change in (self.explorer.changed, self.pointer.tool_changed, self.looks.changed):
            change.connect(self._refresh)

    def _connect_the_parts(self) -> None:
        session, filing, modelling = self.session, self.filing, self.modelling
        sequence, reviewing, pointer = self.sequence, self.reviewing, self.pointer
        for change in (session.labels_changed, self.looks.changed, sequence.listed):
            change.connect(self._show_trajectories)
        session.scan_changed.connect(self._show_scan)
        session.merged.connect(partial(self.banner.tell, MERGED))
        elsewhere = ("Save in another folder…", filing.ask_and_save_elsewhere)
        session.save_failed.connect(lambda problem: self.banner.tell(problem, *elsewhere))
        filing.saved.connect(self.banner.hide)
        filing.folder_listed.connect(sequence.list_folder)
        filing.settled.connect(self._look_ahead)
        sequence.wanted.connect(partial(self.open, remember=False))
        sequence.listed.connect(lambda: self.panels["Scans"].setVisible(bool(sequence.scans)))
        modelling.progressed.connect(self.status.show_progress)
        modelling.device_known.connect(self.status.device.setText)
        modelling.suggested.connect(lambda text, take: self.banner.tell(text, "Apply", take))
        modelling.detected.connect(self.banner.hide)
        modelling.detected.connect(reviewing.take_detection)
        modelling.detected.connect(self.what_if.start_from)
        reviewing.went_to_box.connect(self.view.frame_selection)
        reviewing.compared.connect(self._show_comparison)
        pointer.clicked_object.connect(self.making.fit_at)
        pointer.drew_region.connect(self.making.fit_in)
        pointer.drew_box.connect(self.making.add_drawn)
        pointer.tool_changed.connect(self._show_hint)
        pointer.asked_why.connect(self.questioning.about_point)
        self.questioning.looked_at.connect(self.view.close_in)
        self.questioning.answered.connect(self.banner.tell)
        self.explorer.changed.connect(self._show_beside)
        self.camera.found.connect(self.panels["Camera"].setVisible)
        self.status.frame.clicked.connect(self.commands["scan-frame"].trigger)

    # Actions that involve several parts

    @property
    def folder(self) -> Path:
        scan = self.session.scan
        return self.sequence.folder or (scan.path.parent if scan else Path())

    @property
    def is_light(self) -> bool:
        return bool(preferences.recall("light", False))

    @property
    def is_learning(self) -> bool:
        return "learning" in vars(self) and self.learning.is_learning

    @cached_property
    def learning(self) -> "LearningDialog":
        from boxwright.gui.panels.learning import LearningDialog

        dialog = LearningDialog(self.runner, self)
        dialog.learnt.connect(self.chooser.list_again)
        dialog.chosen.connect(lambda path: self.modelling.try_weights(Choice(path)))
        return dialog

    @cached_property
    def stage_panel(self) -> "StagePanel":
        from boxwright.gui.panels.stage_panel import StagePanel

        self._beside.addWidget(panel := StagePanel(self.explorer, self.what_if, self.commands))
        panel.refresh()
        return panel

    @cached_property
    def side_by_side(self) -> "SideBySide":
        from boxwright.gui.panels.side_by_side import SideBySide

        return SideBySide(self.session, self.looks, self.runner, self)

    @cached_property
    def batch(self) -> "BatchDialog":
        from boxwright.gui.panels.batch import BatchDialog

        dialog = BatchDialog(self)
        dialog.reviewed.connect(self.open)
        dialog.advanced.connect(self.session.catch_up)
        dialog.finished_run.connect(self.sequence.read_documents)
        return dialog

    def offer_batch(self) -> None:
        self.batch.offer(self.folder, self.session.labels_folder(self.folder), self.chooser)

    def compare_models(self) -> None:
        self.side_by_side.start(self.chooser, self.view.camera)

    def open(self, path: Path, *, remember: bool = True) -> None:
        self.view.setFocus()  # which enters whatever is still being typed
        self.filing.open(path, remember=remember)

    def learn(self) -> None:
        self.learning.start(
            self.folder, self.session.labels_folder(self.folder), self.chooser.choice
        )

    def assist(self, model: Model) -> None:
        self.banner.hide()
        if model.task != "scene":
            self.view.frame_selection()
        self.modelling.assist(model)

    def toggle_ceiling(self) -> None:
        if self.session.scan is not None:
            self.looks.cut_ceiling(self.session.scan.cloud, not self.looks.now.cuts_ceiling)

    def toggle_comparison(self) -> None:
        is_off = self.reviewing.others is None
        imported = self.exchange.ask_and_read("Compare with other labels") if is_off else None
        self.reviewing.compare_with(imported.document.boxes() if imported else None)

    def toggle_panel(self, name: str) -> None:
        self.panels[name].setVisible(not self.panels[name].isVisible())

    def toggle_theme(self) -> None:
        preferences.remember("light", not self.is_light)
        theme.apply_theme(light=self.is_light)
        self.menus.paint_icons()
        self.timeline.refresh()

    # What the parts tell each other

    def _start_worker(self) -> None:
        self.modelling.prepare()
        self.making.prepare()

    def _show_scan(self) -> None:
        assert self.session.scan is not None
        self.banner.hide()
        self.setWindowTitle(f"{self.session.scan.path.name} — Boxwright")
        self.filing.read_classes(self.folder)
        if not self._warm_up.isActive():
            self.making.prepare()

    def _show_beside(self) -> None:
        """The stage's panel takes the place of the box views, so that nothing else moves."""
        if self.explorer.stage is not None:
            self._beside.setCurrentWidget(self.stage_panel)
        else:
            self._beside.setCurrentIndex(0)
            if self.explorer.trace is not None:  # made now, so that the first step is quick
                QTimer.singleShot(WORKER_DELAY, self, lambda: self.stage_panel)

    def _show_hint(self) -> None:
        tool = self.pointer.tool
        self.timeline.show_hint(HINTS[tool], over_captions=tool != "select")

    def _look_ahead(self) -> None:
        self.scans.mark()
        if scan := self.sequence.neighbour(1):
            self.filing.read_ahead(scan)

    def _show_trajectories(self) -> None:
        shown = self.looks.now.trajectories
        self.view.show_guides("trajectories", self.sequence.trajectories() if shown else Marks())

    def _show_comparison(self, missed: Marks, legend: str) -> None:
        self.view.show_guides("missed", missed)
        self.view.legend = legend

    def _show_failure(self, problem: str) -> None:
        self.status.activity.clear()
        self.banner.tell(problem)

    def _refresh(self) -> None:
        self.menus.refresh()
        # Learning has a bar of its own, and animating this one would slow it down.
        is_running = self.runner.job.is_busy and not self.is_learning
        self.status.set_busy(
            self.filing.reader.is_busy or self.exchange.writer.is_busy or is_running
        )

    # Qt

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
            layout.remember(self, self._views)
            self.hide()
            self._warm_up.stop()
            if "batch" in vars(self):
                self.batch.cancel()
            for job in self.findChildren(Background):
                job.abandon()
            self.runner.shut_down()
