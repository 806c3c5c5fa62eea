"""The perspective view of a session."""

from collections.abc import Callable

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl import GLLinePlotItem, GLScatterPlotItem, GLViewWidget
from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QMatrix4x4, QPainter, QResizeEvent

from boxwright.gui import theme
from boxwright.gui.session import Session
from boxwright.gui.viewport import drawing, overlay
from boxwright.gui.viewport.camera import Camera
from boxwright.gui.viewport.cloud_painter import CloudPainter
from boxwright.gui.viewport.drawing import Marks
from boxwright.gui.viewport.insets import paint_inset
from boxwright.gui.viewport.items import ON_TOP, SOLID, dot_item, line_item
from boxwright.gui.viewport.look import Looks
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.trace import Segmentation

REST_MILLISECONDS = 140
MANY_DOTS, MANY_BOXES = 4000, 120
TINTS = {"Class": (0.85, 0.95)}
USUAL_TINT = (0.2, 0.35)
"""Of other boxes' points, and of selected ones'."""
VEIL = 0.6  # over the scan, behind a stage


class Viewport(GLViewWidget):  # type: ignore[misc]
    """It draws in the scene's working frame, where float32 is exact enough."""

    def __init__(self, session: Session, looks: Looks) -> None:
        super().__init__()
        self.camera = Camera()
        self.hovered_handle: int | None = None
        self.sketch: Callable[[QPainter, Camera], None] | None = None
        """Paints what a tool has so far."""
        self.legend = ""
        self._session, self._looks = session, looks
        self._painter: CloudPainter | None = None
        self._grid, self._guides, self._lines = line_item(1), line_item(2), line_item(2)
        self._dots, self._selection = dot_item(6), line_item(3)
        for depth, item in enumerate(
            (self._grid, self._guides, self._lines, self._dots, self._selection)
        ):
            item.setDepthValue(depth)
            self.addItem(item)
        self._guide_marks: dict[str, Marks] = {}
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self.update)
        self.setMinimumSize(QSize(320, 200))
        session.scan_changed.connect(self._show_scan)
        session.labels_changed.connect(self._show_marks)
        session.stage_changed.connect(self._show_marks)
        session.dragged.connect(self._show_selection)
        looks.changed.connect(self._show_look)

    @property
    def is_at_rest(self) -> bool:
        return not self._rest.isActive() and (self._painter is None or self._painter.is_complete)

    def pick(self, pixel: Floats) -> Floats | None:
        scan = self._session.scan
        return scan.cloud.pick(self.camera, pixel, self._looks.now.heights) if scan else None

    def frame_scan(self) -> None:
        if self._session.scan is not None:
            self.camera.frame(self._session.scan.cloud.sample)
            self.moved()

    def frame_selection(self) -> None:
        if len(boxes := self._session.selected_boxes):
            self.camera.frame(boxes.corners().reshape(-1, 3))
            self.camera.distance = max(2.2 * self.camera.distance, 4)
            self.moved()

    def look_from(self, azimuth: float, elevation: float) -> None:
        self.camera.azimuth, self.camera.elevation = np.radians([azimuth, elevation])
        (self.frame_selection if self._session.selected else self.frame_scan)()

    def show_guides(self, name: str, marks: Marks) -> None:
        """Lines that are no labels, such as trajectories."""
        self._guide_marks[name] = marks
        _fill(self._guides, Marks.joined(self._guide_marks.values()))
        self.update()

    def moved(self) -> None:
        """Draw quickly now, and fully once things are still."""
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
        session, is_moving = self._session, self._rest.isActive()
        GL.glClearColor(*theme.rgba(theme.CANVAS))
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        if session.scan is not None:
            self._paint_scan(is_moving)
            if session.stage is not None:
                with QPainter(self) as painter:
                    painter.setOpacity(VEIL)
                    painter.fillRect(self.rect(), theme.CANVAS)
            # Smooth, wide lines are slow in software.
            is_crowded = (
                is_moving
                and len(self._lines.pos if self._lines.visible() else ()) > 28 * MANY_BOXES
            )
            self._lines.setData(width=1 if is_crowded else 2, antialias=not is_crowded)
            self.setProjection(None, None)
            self.setModelview()
            self.drawItemTree()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_flat(painter, is_moving)

    def _paint_scan(self, is_moving: bool) -> None:
        session, look = self._session, self._looks.now
        assert session.scan is not None
        self._painter = painter = self._painter or CloudPainter()
        ratio, target = self.devicePixelRatioF(), self.defaultFramebufferObject()
        painter.paint(session.scan.cloud, self.camera, look, ratio, target, refine=not is_moving)
        if not is_moving and not painter.is_complete:
            QTimer.singleShot(1, self, self.update)  # input has its turn first
        if session.stage is None:
            others, selected = session.unselected, session.selection
            faint, strong = TINTS.get(look.coloring, USUAL_TINT)
            if not is_moving or (look.coloring in TINTS and len(others) < MANY_BOXES):
                painter.tint(session.unselected_boxes, session.colors(others, faint), self.camera)
            painter.tint(session.selected_boxes, session.colors(selected, strong), self.camera)

    def _paint_flat(self, painter: QPainter, is_moving: bool) -> None:
        session = self._session
        if session.scan is None:
            painter.setPen(theme.ON_CANVAS)
            hint = "Open a scan or a folder (Ctrl+O), or drop one here"
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)
        elif session.stage is not None:
            paint_inset(painter, session.stage)
        else:
            tagged = [(session.selection, session.selected_boxes)]
            if not is_moving or len(session.unselected) < 30:
                tagged.append((session.unselected, session.unselected_boxes))
            overlay.paint_tags(painter, self.camera, tagged, session.color_of)
            if (box := session.handled_box) is not None:
                overlay.paint_handles(
                    painter, self.camera, box, self._looks.now.tilting, self.hovered_handle
                )
        if self.legend:
            overlay.paint_tag(
                painter, QPointF(self.width() / 2, 18), self.legend, theme.ON_CANVAS, [], 600
            )
        if self.sketch is not None:
            self.sketch(painter, self.camera)

    def _show_scan(self) -> None:
        assert self._session.scan is not None
        _fill(self._grid, drawing.ground_grid(self._session.scan.cloud))
        self._show_look()
        if not self._session.follows_on:
            self.camera.azimuth, self.camera.elevation = drawing.FIRST_VIEWS[
                self._session.scan.scene.frame.place
            ]
            self.frame_scan()

    def _show_look(self) -> None:
        self._grid.setVisible(self._looks.now.grid and self._session.scan is not None)
        self.moved()

    def _show_marks(self) -> None:
        session, dots = self._session, Marks()
        if session.stage is not None and session.trace is not None and session.scan is not None:
            marks = drawing.stage_marks(session.stage, session.trace, session.scan.scene.frame.up)
            dots, lines = (part.transformed(session.working_from_file) for part in marks)
            self._dots.setData(size=6 if len(dots.positions) < MANY_DOTS else 3.5)
            self._dots.setGLOptions(
                SOLID if isinstance(session.stage.items, Segmentation) else ON_TOP
            )
        else:
            others, opacity = session.unselected, 0.55 if session.selection else 0.95
            lines = drawing.label_lines(
                others, session.unselected_boxes, session.colors(others, opacity)
            )
        _fill(self._dots, dots)
        _fill(self._lines, lines)
        self._show_selection()

    def _show_selection(self) -> None:
        session = self._session
        colors = session.colors(session.selection, 1.0)
        lines = drawing.label_lines(session.selection, session.selected_boxes, colors)
        has_own_boxes = session.stage is not None and isinstance(session.stage.items, Boxes)
        _fill(self._selection, Marks() if has_own_boxes else lines)
        (self.moved if session.is_dragging else self.update)()


def _fill(item: GLLinePlotItem | GLScatterPlotItem, marks: Marks) -> None:
    item.setVisible(len(marks.positions) > 0)
    item.setData(pos=marks.positions, color=marks.colors)
