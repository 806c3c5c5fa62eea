"""What the mouse does in the views."""

from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent

from boxwright.gui.session import Session
from boxwright.gui.tools import gestures, placing
from boxwright.gui.viewport.look import Looks
from boxwright.gui.viewport.mouse import LEFT, SHIFT, Mouse, orbits, pixel_of
from boxwright.gui.viewport.side_view import SideView
from boxwright.gui.viewport.sketches import outline, rectangle, ruler
from boxwright.gui.viewport.view import Viewport
from boxwright_core.arrays import Floats

Tool = Literal["select", "click", "rectangle", "corners", "ruler", "why"]
HINTS: dict[Tool, str] = {
    "select": "Double-click an object to box it. Click a box, and drag it or its dots. "
    "Space: next. A: accept. X: reject. F1: all keys.",
    "click": "Click each object. Esc ends this.",
    "rectangle": "Drag a rectangle round each object. Esc ends this.",
    "corners": "Click a back corner, the front corner on that side, and the other front corner.",
    "ruler": "Click two points. Esc ends this.",
    "why": "Click an object that the detector missed. Esc ends this.",
}
CONTROL = Qt.KeyboardModifier.ControlModifier


class Pointer(Mouse):
    """Drags the selection and its handles, in any view."""

    _view: Viewport | SideView

    def __init__(self, view: Viewport | SideView, session: Session, looks: Looks) -> None:
        super().__init__(view)
        self._session, self._looks = session, looks
        self._box_drag: gestures.Drag | None = None
        session.labels_changed.connect(self._notice_a_dropped_drag)

    def _press(self, event: QMouseEvent) -> None:
        if event.button() == LEFT:
            self._grab("across")

    def _grab(self, way: str) -> None:
        ray, handle = self._view.camera.ray(self._last), self._handle_at(self._last)
        if handle is not None and (box := self._session.handled_box) is not None:
            self._box_drag = gestures.drag_handle(box, handle, ray)
        elif self._session.stage is None and self._session.may_edit:
            self._box_drag = gestures.drag_body(self._session.selected_boxes, ray, way)

    def _drag(self, pixel: Floats) -> None:
        if self._box_drag is None:
            self._drag_freely(pixel)
        else:
            self._session.drag(self._box_drag(self._view.camera.ray(pixel)))

    def _release(self, pressed_at: Floats, event: QMouseEvent) -> None:
        drag, self._box_drag = self._box_drag, None
        if self._is_dragging and drag is not None:
            self._session.reshape(self._session.selected_boxes)
        elif event.button() == LEFT:
            self._finish(pressed_at, event)

    def _hover(self, pixel: Floats) -> None:
        if (handle := self._handle_at(pixel)) != self._view.hovered_handle:
            self._view.hovered_handle = handle
            self._view.update()

    def _handle_at(self, pixel: Floats) -> int | None:
        box, tilting = self._session.handled_box, self._looks.now.tilting
        if box is None:
            return None
        return gestures.pick_handle(box, self._view.camera, pixel, tilting)

    def _notice_a_dropped_drag(self) -> None:
        if self._box_drag is not None and self._is_dragging and not self._session.is_dragging:
            self._pressed_at = self._box_drag = None

    def _drag_freely(self, pixel: Floats) -> None:
        """With no box in hand."""

    def _finish(self, pressed_at: Floats, event: QMouseEvent) -> None:
        """A click, or a drag with no box in hand."""


class MainPointer(Pointer):
    """Also moves the camera, selects, and works the tools."""

    tool_changed = Signal()
    clicked_object = Signal(object)
    asked_why = Signal(object)
    drew_region = Signal(object)
    drew_box = Signal(object)
    _view: Viewport

    def __init__(self, view: Viewport, session: Session, looks: Looks) -> None:
        super().__init__(view, session, looks)
        self.tool: Tool = "select"
        self._points: list[Floats] = []
        self._way: Literal["orbit", "pan", "frame"] = "orbit"
        self._pivot: Floats | None = None
        self._is_double = False
        session.scan_changed.connect(self._start_afresh)

    def use(self, tool: Tool) -> None:
        self.tool, self._points, self._view.sketch = tool, [], None
        self._view.setCursor(
            Qt.CursorShape.ArrowCursor if tool == "select" else Qt.CursorShape.CrossCursor
        )
        self._view.update()
        self.tool_changed.emit()

    def _start_afresh(self) -> None:
        self.use("select" if self.tool == "why" else self.tool)

    def toggle(self, tool: Tool) -> None:
        self.use("select" if tool == self.tool else tool)

    def back_out(self) -> None:
        """Of the drag under way, else of the tool, else of a stage, else of the selection."""
        if self._session.is_dragging:
            self._session.drag(None)
        elif self.tool != "select":
            self.use("select")
        elif self._session.stage is not None:
            self._session.explorer.show(None)
        else:
            self._session.select()

    def _press(self, event: QMouseEvent) -> None:
        is_left, held = event.button() == LEFT, event.modifiers()
        self._is_double, self._pivot = event.type() == QEvent.Type.MouseButtonDblClick, None
        self._way = "orbit" if orbits(event) else "pan"
        if is_left and (self.tool == "rectangle" or held & CONTROL):
            self._way = "frame"
        elif is_left and self.tool == "select":
            self._grab("up" if held & SHIFT else "floor")

    def _drag_freely(self, pixel: Floats) -> None:
        view, step = self._view, pixel - self._last
        assert self._pressed_at is not None
        if self._way == "frame":
            view.sketch = rectangle(self._pressed_at, pixel)
            view.hurry()
            return
        if self._way == "orbit" and self._pivot is None:
            self._pivot = self._pivot_for(self._pressed_at)
        view.steer(step, self._pivot)

    def _pivot_for(self, pixel: Floats) -> Floats:
        """The selection if it is in view, else the point under the cursor."""
        camera, centers = self._view.camera, self._session.selected_boxes.centers
        if len(centers):
            place = camera.project(centers.mean(axis=0)[None])[0][0]
            if ((place > 0) & (place < camera.size)).all():
                return np.asarray(centers.mean(axis=0))
        return camera.target if (point := self._view.pick(pixel)) is None else point

    def _finish(self, pressed_at: Floats, event: QMouseEvent) -> None:
        if self._is_dragging:
            if self._way == "frame":
                self._frame(np.array([pressed_at, pixel_of(event)]))
        elif self.tool in ("corners", "ruler"):
            self._add_point(pressed_at)
        elif self.tool == "why":
            if (point := self._view.pick(pressed_at)) is not None:
                self.use("select")
                self.asked_why.emit(point)
        elif self.tool == "select" and self._session.stage is not None:
            self._view.light_at(pressed_at)
        elif self.tool == "click" and self._is_double:
            return  # its first click has made the box
        elif self.tool == "click" or self._is_double:
            if (point := self._view.pick(pressed_at)) is not None:
                self.clicked_object.emit(point)
        elif self._handle_at(pressed_at) is None:
            self._select(pressed_at, bool(event.modifiers() & (SHIFT | CONTROL)))

    def _select(self, pixel: Floats, adds: bool) -> None:
        session = self._session
        hit = gestures.pick_box(session.working(session.shown), self._view.camera.ray(pixel))
        ids = [] if hit is None else [session.shown[hit].id]
        before = session.selected_ids if adds else ()
        session.select(*(key for key in (*before, *ids) if (key in before) != (key in ids)))

    def _frame(self, corners: Floats) -> None:
        self._view.sketch, (low, high) = None, self._looks.now.heights
        if (scan := self._session.scan) is not None:
            sample = scan.cloud.sample
            points = sample[(sample[:, 2] >= low) & (sample[:, 2] <= high)]
            if (region := placing.region_in(self._view.camera, corners, points)) is not None:
                self.drew_region.emit(region)

    def _add_point(self, pixel: Floats) -> None:
        if self.tool == "ruler" and len(self._points) == 2:
            self._points = []
        if (point := self._point_at(pixel)) is not None and self._session.scan is not None:
            self._points.append(point)
            if len(self._points) == 3:
                self.drew_box.emit(
                    placing.box_on_corners(np.array(self._points), self._session.scan.cloud.index)
                )
                self._points = []
        self._show_points(self._points)

    def _point_at(self, pixel: Floats) -> Floats | None:
        """A box's later corners are level with its first, whether or not a point is there."""
        if self.tool == "corners" and self._points:
            return gestures.on_plane(self._view.camera.ray(pixel), self._points[0], gestures.UP)
        return self._view.pick(pixel)

    def _hover(self, pixel: Floats) -> None:
        if len(self._points) == 1 or (self._points and self.tool == "corners"):
            point = self._point_at(pixel)
            self._show_points(self._points if point is None else [*self._points, point])
        else:
            self._view.hover(pixel)
            super()._hover(pixel)

    def _show_points(self, points: list[Floats]) -> None:
        self._view.sketch = (
            (ruler if self.tool == "ruler" else outline)(np.array(points)) if points else None
        )
        self._view.update()
