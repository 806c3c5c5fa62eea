"""The 3D view of a session."""

import numpy as np
from pyqtgraph.opengl import GLViewWidget
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QMatrix4x4, QPainter, QResizeEvent

from boxwright.gui import theme
from boxwright.gui.session import Session
from boxwright.gui.viewport import overlay
from boxwright.gui.viewport.camera import Camera
from boxwright.gui.viewport.cloud import Coloring
from boxwright.gui.viewport.drawing import Marks, box_lines, stage_marks
from boxwright.gui.viewport.insets import paint_inset
from boxwright.gui.viewport.items import ON_TOP, SOLID, CloudItem, dot_item, line_item
from boxwright_core.annotation.document import Annotation, as_boxes
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.trace import Segmentation

MANY_DOTS = 4000
REST_MILLISECONDS = 180
BEHIND_BOXES, BEHIND_A_STAGE = 0.8, 0.35  # the scan's opacity


class Viewport(GLViewWidget):  # type: ignore[misc]
    """It draws in the scene's working frame, where float32 is exact enough."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.camera = Camera()
        self.hovered_handle: int | None = None
        self.working_from_file: Floats = np.eye(4)
        self._session = session
        self._cloud, self._dots = CloudItem(), dot_item(6)
        self._lines, self._selection = line_item(2), line_item(3.5)
        for depth, item in enumerate((self._cloud, self._lines, self._dots, self._selection)):
            item.setDepthValue(depth)
            self.addItem(item)
        self._tagged: tuple[Boxes, list[str]] = (Boxes([], []), [])
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self._come_to_rest)
        self.setBackgroundColor(theme.CANVAS)
        self.setMinimumSize(QSize(320, 240))
        session.scan_changed.connect(self._show_scan)
        session.labels_changed.connect(self._show_marks)
        session.stage_changed.connect(self._show_marks)

    def working_boxes(self, annotations: list[Annotation]) -> Boxes:
        return as_boxes(annotations).transformed(self.working_from_file)

    def selected_box(self) -> Boxes | None:
        """The box that has handles, in the working frame."""
        selected = self._session.selected
        return self.working_boxes([selected]) if selected and not self._session.stage else None

    def color_by(self, coloring: Coloring) -> None:
        if self._session.scan is not None:
            self._cloud.setData(color=self._session.scan.cloud.colors(coloring))

    def frame_scan(self) -> None:
        if self._session.scan is not None:
            self.camera.frame(self._session.scan.cloud.sample)
            self.moved()

    def frame_selection(self) -> None:
        if (box := self.selected_box()) is not None:
            self.camera.frame(box.corners()[0])
            self.camera.distance *= 2
            self.moved()

    def moved(self) -> None:
        """Draw quickly now, and fully once things are still."""
        self._cloud.is_moving = True
        self._rest.start()
        self.update()

    def viewMatrix(self) -> QMatrix4x4:
        return QMatrix4x4(self.camera.view_from_world().ravel().tolist())

    def projectionMatrix(self, region: object, viewport: object) -> QMatrix4x4:
        return QMatrix4x4(self.camera.clip_from_view().ravel().tolist())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.camera.size = (self.width(), self.height())
        super().resizeEvent(event)

    def paintGL(self) -> None:
        super().paintGL()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            overlay.paint_tags(painter, self.camera, *self._tagged)
            if (box := self.selected_box()) is not None:
                overlay.paint_handles(painter, self.camera, box, self.hovered_handle)
            if self._session.stage is not None:
                paint_inset(painter, self._session.stage)
            if self._session.scan is None:
                painter.setPen(theme.MUTED)
                hint = "Open a scan, or drop one here"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)

    def _come_to_rest(self) -> None:
        self._cloud.is_moving = False
        self.update()

    def _show_scan(self) -> None:
        assert self._session.scan is not None
        cloud = self._session.scan.cloud
        self.working_from_file = np.linalg.inv(self._session.scan.scene.file_from_working)
        self._cloud.setData(pos=cloud.points, color=cloud.colors(cloud.colorings[0]))
        self.frame_scan()

    def _show_marks(self) -> None:
        session, dots, selection = self._session, Marks(), Marks()
        if session.stage is not None and session.trace is not None and session.scan is not None:
            dots, lines = stage_marks(session.stage, session.trace, session.scan.scene.frame.up)
            self._dots.setData(size=6 if len(dots.positions) < MANY_DOTS else 3)
            is_surface = isinstance(session.stage.items, Segmentation)
            self._dots.setGLOptions(SOLID if is_surface else ON_TOP)
            entries = []
        else:
            entries = session.document.visible
            opacity = 0.9 if session.selected is None else 0.5
            lines = box_lines(as_boxes(entries), [opacity] * len(entries))
            if session.selected is not None:
                selection = box_lines(as_boxes([session.selected]), [1.0])
        self._tagged = self.working_boxes(entries), [_tag(entry) for entry in entries]
        self._cloud.opacity = BEHIND_A_STAGE if session.stage else BEHIND_BOXES
        for item, marks in ((self._dots, dots), (self._lines, lines), (self._selection, selection)):
            item.setVisible(len(marks.positions) > 0)
            item.setData(
                pos=marks.transformed(self.working_from_file).positions, color=marks.colors
            )
        self.moved()


def _tag(entry: Annotation) -> str:
    return f"{entry.label} {entry.score:.0%}" if entry.state == "predicted" else entry.label
