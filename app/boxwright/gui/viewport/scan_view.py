"""A scan in perspective, with the stage of a trace on it."""

import time

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl import GLViewWidget
from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QMatrix4x4, QPainter, QResizeEvent

from boxwright.gui.explorer import Explorer
from boxwright.gui.session import Session
from boxwright.gui.viewport.canvas import QtCanvas
from boxwright.gui.viewport.cloud_painter import CloudPainter
from boxwright.gui.viewport.items import ON_TOP, SOLID, dot_item, fill, line_item
from boxwright.gui.viewport.look import Looks
from boxwright_core.arrays import Floats
from boxwright_core.pictures import hovering, insets
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.colours import CANVAS, VEIL, rgba
from boxwright_core.pictures.marks import BOX_LINES, Marks
from boxwright_core.trace import Segmentation

REST_MILLISECONDS, PROGRESS_SECONDS = 140, 0.5
MANY_BOXES = 120


class ScanView(GLViewWidget):  # type: ignore[misc]
    """It draws in the scene's working frame, where float32 is exact enough."""

    camera_moved = Signal()

    def __init__(self, session: Session, looks: Looks, explorer: Explorer, camera: Camera) -> None:
        super().__init__()
        self.camera, self.explorer = camera, explorer
        self.note: tuple[Floats, list[str]] | None = None
        """The values of the item under the cursor."""
        self._session, self._looks = session, looks
        self._painter: CloudPainter | None = None
        self._lines, self._dots = line_item(2), dot_item(6)
        for depth, item in enumerate((self._lines, self._dots), 2):
            item.setDepthValue(depth)
            self.addItem(item)
            fill(item, Marks())
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self.update)
        self._refining, self._painted_at = QTimer(self, singleShot=True, interval=1), 0.0
        self._refining.timeout.connect(self._refine)
        self.setMinimumSize(QSize(320, 200))
        explorer.changed.connect(self._show_marks)
        explorer.moved.connect(self._show_marks)
        looks.changed.connect(self.hurry)

    @property
    def is_at_rest(self) -> bool:
        is_drawn = self._painter is None or self._painter.is_complete
        return is_drawn and not self._rest.isActive() and not self.explorer.is_moving

    def pick(self, pixel: Floats) -> Floats | None:
        scan = self._session.scan
        return scan.cloud.pick(self.camera, pixel, self._looks.now.heights) if scan else None

    def hover(self, pixel: Floats | None) -> None:
        tableau, before = self.explorer.tableau, self.note
        item = (
            None
            if tableau is None or pixel is None
            else hovering.item_at(tableau, self.camera, pixel)
        )
        self.note = None if item is None or pixel is None else (pixel, hovering.described(*item))
        if self.note or before:
            self.update()

    def light_at(self, pixel: Floats) -> None:
        """What led to the item there, or with none there, everything."""
        item = self.explorer.tableau and hovering.item_at(self.explorer.tableau, self.camera, pixel)
        self.explorer.light(*((item[0].key, np.array([item[1]])) if item else (None, None)))

    def zoom(self, factor: float, pixel: Floats) -> None:
        point = self.pick(pixel)
        depth = None if point is None else float(self.camera.project(point[None])[1][0])
        self.camera.zoom(factor, pixel, depth)
        self.moved()

    def steer(self, pixels: Floats, pivot: Floats | None) -> None:
        """Orbit, or with no pivot, pan."""
        if pivot is None:
            self.camera.pan(pixels)
        else:
            self.camera.orbit(pixels, pivot)
        self.moved()

    def leaveEvent(self, event: object) -> None:
        self.hover(None)

    def moved(self) -> None:
        self.hurry()
        self.camera_moved.emit()

    def hurry(self) -> None:
        """Draw quickly now, and fully once things are still."""
        self.note = None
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
        self.camera.size, is_moving = (self.width(), self.height()), self._rest.isActive()
        if self._session.scan is None:
            GL.glClearColor(*rgba(CANVAS))
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        else:
            self._paint_scan(is_moving)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            # Smooth, wide lines are slow in software.
            ends = len(self._lines.pos) if self._lines.visible() else 0
            is_thin = (is_moving or self.explorer.key) and ends > len(BOX_LINES) * MANY_BOXES
            self._lines.setData(width=1 if is_thin else 2, antialias=not is_thin)
            self.setProjection(None, None)
            self.setModelview()
            self.drawItemTree()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_flat(painter, is_moving)

    def _paint_scan(self, is_moving: bool) -> None:
        assert self._session.scan is not None
        self._painter = painter = self._painter or CloudPainter()
        cloud, veil = self._session.scan.cloud, VEIL if self.explorer.key else 0
        ratio, target = self.devicePixelRatioF(), self.defaultFramebufferObject()
        painter.paint(cloud, self.camera, self._looks.now, ratio, target, refine=not is_moving)
        painter.veil(veil)
        if not is_moving and not painter.is_complete:
            self._refining.start()
        self._painted_at = time.perf_counter()

    def _refine(self) -> None:
        """Between frames, so that input has its turn after each chunk."""
        if self._painter is None or self._painter.is_complete or self._rest.isActive():
            return
        self.makeCurrent()
        self._painter.refine()
        self.doneCurrent()
        if self._painter.is_complete or time.perf_counter() > self._painted_at + PROGRESS_SECONDS:
            self.update()
        else:
            self._refining.start()

    def _paint_flat(self, painter: QPainter, is_moving: bool) -> None:
        if (tableau := self.explorer.tableau) is not None:
            canvas = QtCanvas(painter)
            insets.paint_tableau(canvas, tableau, self.camera, tags=self.explorer.progress == 1)
            if self.note:
                insets.paint_note(canvas, *self.note, self.camera.size)

    def _show_marks(self) -> None:
        tableau, self.note = self.explorer.tableau, None
        dots, lines = tableau.at(self.explorer.progress) if tableau else (Marks(), Marks())
        is_solid = tableau is not None and isinstance(tableau.stage.items, Segmentation)
        self._dots.setGLOptions(SOLID if is_solid else ON_TOP)
        self._dots.setData(size=dots.sizes)
        fill(self._dots, dots)
        fill(self._lines, lines)
        self.update()
