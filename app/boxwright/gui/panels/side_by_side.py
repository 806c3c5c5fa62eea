"""Two models on one scan, seen by one camera, with where they disagree."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHeaderView,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from boxwright.gui import theme
from boxwright.gui.background import Background
from boxwright.gui.explorer import Explorer
from boxwright.gui.panels.banner import sentence
from boxwright.gui.panels.chooser import ModelChooser
from boxwright.gui.panels.timeline import Timeline
from boxwright.gui.runner import Runner
from boxwright.gui.session import Session
from boxwright.gui.viewport.look import Looks
from boxwright.gui.viewport.mouse import StageMouse
from boxwright.gui.viewport.scan_view import ScanView
from boxwright_core.engine import tasks
from boxwright_core.explaining.disagreements import Disagreement, disagreements
from boxwright_core.models.table import models_for
from boxwright_core.pictures.camera import Camera
from boxwright_core.words import counted


class Side:
    def __init__(self, session: Session, looks: Looks, camera: Camera, parent: QWidget) -> None:
        self.explorer, self.job, self.chooser = Explorer(parent), Background(parent), ModelChooser()
        self.view = ScanView(session, looks, self.explorer, camera)
        self.timeline = Timeline(self.explorer, has_labels=False)
        self.problem = ""
        StageMouse(self.view)


class SideBySide(QDialog):
    """It changes no labels."""

    def __init__(self, session: Session, looks: Looks, runner: Runner, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare two models")
        self.resize(parent.size() * 0.96)
        self._session, self._runner, self._camera = session, runner, Camera()
        self._found: list[Disagreement] = []
        self.sides = [Side(session, looks, self._camera, self) for _ in range(2)]
        self.rows, self.status = QTreeWidget(columnCount=2), theme.plain_label(style="heading")
        self.leave = QPushButton("Close", autoDefault=False)
        self.rows.setRootIsDecorated(False)
        self.rows.setHeaderHidden(True)
        self.rows.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.rows.currentItemChanged.connect(self._go_to)
        grid = QGridLayout(self)
        grid.setSpacing(4)
        for column, (side, other) in enumerate(zip(self.sides, self.sides[::-1], strict=True)):
            grid.addWidget(side.chooser, 0, column, Qt.AlignmentFlag.AlignLeft)
            grid.addWidget(side.view, 1, column)
            grid.addWidget(side.timeline, 2, column)
            grid.setColumnStretch(column, 1)
            side.view.camera_moved.connect(other.view.hurry)
            side.chooser.changed.connect(partial(self._detect, side))
            side.job.busy_changed.connect(self._name_the_way_out)
            side.job.failed.connect(partial(self._fail, side))
        grid.addWidget(self.leave, 0, 1, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(self.status, 3, 0, 1, 2)
        grid.addWidget(self.rows, 4, 0, 1, 2)
        grid.setRowStretch(1, 1)
        self.rows.setFixedHeight(7 * self.fontMetrics().height())
        self.leave.clicked.connect(self.close)
        self.finished.connect(self._cancel)
        session.scan_changed.connect(self.close)

    def start(self, chooser: ModelChooser, camera: Camera) -> None:
        """With the window's detector, beside the next that suits the same scans."""
        self.hide()
        vars(self._camera).update(vars(replace(camera, distance=1.15 * camera.distance)))
        peers = [m for m in models_for("detect") if m.place == chooser.model.place]
        for side in self.sides:
            side.chooser.follow(chooser)
        self.sides[1].chooser.show_model(peers[(peers.index(chooser.model) + 1) % len(peers)])
        self.show()
        for side in self.sides:
            self._detect(side)

    @property
    def _is_busy(self) -> bool:
        return any(side.job.is_busy for side in self.sides)

    def _name_the_way_out(self) -> None:
        self.leave.setText("Cancel" if self._is_busy else "Close")

    def _cancel(self) -> None:
        if self._is_busy:
            for side in self.sides:
                side.job.abandon()
            self._runner.drop_abandoned_work()

    def _detect(self, side: Side) -> None:
        if self.isVisible() and (scan := self._session.scan) is not None:
            side.explorer.clear()
            side.problem = ""
            self._list()
            near = self._session.point_in_file(self._camera.target)
            request = tasks.Request(side.chooser.choice, scan.source, near)
            side.job.start(
                self._runner.in_worker(partial(tasks.detect, request)), partial(self._show, side)
            )

    def _show(self, side: Side, traced: tasks.Traced) -> None:
        if (scan := self._session.scan) and traced.request and traced.request.source == scan.source:
            side.explorer.take(traced.trace, scan.scene, traced.card.suppression.min_score)
            side.explorer.show(side.explorer.keys[-1])
            self._list()

    def _fail(self, side: Side, problem: str) -> None:
        side.problem = sentence(problem)
        self._list()

    def _list(self) -> None:
        left, right = (side.explorer.trace for side in self.sides)
        self.rows.clear()
        self._found = disagreements(left.boxes, right.boxes) if left and right else []
        self.rows.addTopLevelItems([QTreeWidgetItem([one.left, one.right]) for one in self._found])
        words = f"{counted(len(self._found), 'disagreement')}. Click one to go there."
        words = words if self._found else "They agree on every box."
        problems = " ".join(side.problem for side in self.sides).strip()
        self.status.setText(problems or (words if left and right else "Detecting…"))

    def _go_to(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            box = self._found[self.rows.indexOfTopLevelItem(item)].box
            self._camera.close_in(box.corners()[0], 1.8)
            for side in self.sides:
                side.explorer.light(None, target=box)
                side.view.hurry()
