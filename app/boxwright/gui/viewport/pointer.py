"""What the mouse does in the 3D view."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent, QSinglePointEvent, QWheelEvent

from boxwright.gui.session import Session
from boxwright.gui.tools import gestures
from boxwright.gui.tools.placing import new_box
from boxwright.gui.viewport.view import Viewport
from boxwright_core.arrays import Floats

CLICK_SLACK = 4  # pixels
ZOOM_A_NOTCH = 0.85


class Pointer(QObject):
    placing_changed = Signal()

    def __init__(self, view: Viewport, session: Session) -> None:
        super().__init__(view)
        self.is_placing = False
        self._view, self._session = view, session
        self._pressed_at: Floats | None = None
        self._last: Floats = np.zeros(2)
        self._is_dragging = False
        self._box_drag: gestures.Drag | None = None
        self._camera_drag: Callable[[Floats], None] = view.camera.orbit
        view.setMouseTracking(True)
        view.installEventFilter(self)
        session.scan_changed.connect(self._drop_gesture)
        session.stage_changed.connect(self._drop_gesture)

    def set_placing(self, is_placing: bool) -> None:
        """While placing, the next click on the scan adds a box."""
        self.is_placing = is_placing
        self._view.setCursor(
            Qt.CursorShape.CrossCursor if is_placing else Qt.CursorShape.ArrowCursor
        )
        self.placing_changed.emit()

    def back_out(self) -> None:
        """Of the drag under way, else of placing, else of the selection."""
        if self._box_drag is not None:
            self._drop_gesture()
        elif self.is_placing:
            self.set_placing(False)
        else:
            self._session.select(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._zoom(event)
        elif not isinstance(event, QMouseEvent):
            return False
        elif event.type() == QEvent.Type.MouseMove:
            self._move(_pixel(event))
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._release(event)
        elif self._pressed_at is None:
            self._press(event)
        return True

    def _press(self, event: QMouseEvent) -> None:
        camera, pixel = self._view.camera, _pixel(event)
        self._pressed_at, self._last, self._is_dragging = pixel, pixel, False
        is_left = event.button() == Qt.MouseButton.LeftButton
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._camera_drag = camera.orbit if is_left and not shifted else camera.pan
        if is_left and not self.is_placing and (box := self._view.selected_box()) is not None:
            if (handle := gestures.pick_handle(box, camera, pixel)) is not None:
                self._box_drag = gestures.drag_handle(box, handle, camera.ray(pixel))
            else:
                self._box_drag = gestures.drag_body(box, camera.ray(pixel), vertically=shifted)

    def _move(self, pixel: Floats) -> None:
        view = self._view
        if self._pressed_at is None:
            self._hover(pixel)
        elif self._is_dragging or np.linalg.norm(pixel - self._pressed_at) > CLICK_SLACK:
            self._is_dragging = True
            if self._box_drag is None:
                self._camera_drag(pixel - self._last)
                view.moved()
            elif (selected := self._session.selected) is not None:
                box = self._box_drag(view.camera.ray(pixel))
                box = box.transformed(np.linalg.inv(view.working_from_file))
                self._session.preview(self._session.history.document.reshaping(selected.id, box))
            self._last = pixel

    def _hover(self, pixel: Floats) -> None:
        view, box = self._view, self._view.selected_box()
        handle = None if box is None else gestures.pick_handle(box, view.camera, pixel)
        if handle != view.hovered_handle:
            view.hovered_handle = handle
            view.moved()

    def _release(self, event: QMouseEvent) -> None:
        pressed_at, drag = self._pressed_at, self._box_drag
        self._pressed_at = self._box_drag = None
        if pressed_at is None:
            return
        if self._is_dragging:
            if drag is not None:
                self._session.commit(self._session.document)
        elif event.button() == Qt.MouseButton.LeftButton:
            (self._place if self.is_placing else self._select)(pressed_at)

    def _select(self, pixel: Floats) -> None:
        if self._session.stage is None and self._view.hovered_handle is None:
            entries = self._session.document.visible
            hit = gestures.pick_box(self._view.working_boxes(entries), self._view.camera.ray(pixel))
            self._session.select(None if hit is None else entries[hit].id)

    def _place(self, pixel: Floats) -> None:
        session, scan = self._session, self._session.scan
        if scan and (point := scan.cloud.pick(self._view.camera, pixel)) is not None:
            others = self._view.working_boxes(session.document.visible)
            box = new_box(point, scan.cloud.sample, session.last_label, others)
            session.add(box.transformed(scan.scene.file_from_working))
            self.set_placing(False)

    def _zoom(self, event: QWheelEvent) -> None:
        camera, pixel, scan = self._view.camera, _pixel(event), self._session.scan
        point = scan.cloud.pick(camera, pixel) if scan else None
        depth = None if point is None else float(camera.project(point[None])[1][0])
        camera.zoom(ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), pixel, depth)
        self._view.moved()

    def _drop_gesture(self) -> None:
        if self._box_drag is not None:
            self._pressed_at = self._box_drag = None
            self._session.preview(None)


def _pixel(event: QSinglePointEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
