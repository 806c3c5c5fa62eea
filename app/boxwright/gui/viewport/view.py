"""The main view: the scan with its labels, or with a stage in their place."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from boxwright.gui.session import Session
from boxwright.gui.viewport import drawing, overlay
from boxwright.gui.viewport.canvas import QtCanvas
from boxwright.gui.viewport.items import fill, line_item
from boxwright.gui.viewport.look import Looks
from boxwright.gui.viewport.scan_view import MANY_BOXES, ScanView
from boxwright_core.boxes import Boxes
from boxwright_core.pictures import insets
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.colours import ON_CANVAS
from boxwright_core.pictures.framing import FIRST_VIEWS
from boxwright_core.pictures.marks import Marks

TINTS = {"Class": (0.85, 0.95)}
USUAL_TINT = (0.2, 0.35)
"""Of other boxes' points, and of selected ones'."""


class Viewport(ScanView):
    def __init__(self, session: Session, looks: Looks) -> None:
        super().__init__(session, looks, session.explorer, Camera())
        self.hovered_handle: int | None = None
        self.sketch: Callable[[QPainter, Camera], None] | None = None
        """Paints what a tool has so far."""
        self.legend = ""
        self._grid, self._guides, self._selection = line_item(1), line_item(2), line_item(3)
        for depth, item in ((0, self._grid), (1, self._guides), (4, self._selection)):
            item.setDepthValue(depth)
            self.addItem(item)
        self._guide_marks: dict[str, Marks] = {}
        session.scan_changed.connect(self._show_scan)
        session.labels_changed.connect(self._show_marks)
        session.dragged.connect(self._show_selection)
        looks.changed.connect(self._show_grid)

    def frame_scan(self) -> None:
        if self._session.scan is not None:
            self.camera.frame(self._session.scan.cloud.sample)
            self.moved()

    def frame_selection(self) -> None:
        if len(boxes := self._session.selected_boxes):
            self.close_in(boxes)

    def close_in(self, boxes: Boxes) -> None:
        self.camera.close_in(boxes.corners().reshape(-1, 3))
        self.moved()

    def look_from(self, azimuth: float, elevation: float) -> None:
        self.camera.azimuth, self.camera.elevation = np.radians([azimuth, elevation])
        (self.frame_selection if self._session.selected else self.frame_scan)()

    def show_guides(self, name: str, marks: Marks) -> None:
        """Lines that are no labels, such as trajectories."""
        self._guide_marks[name] = marks
        fill(self._guides, Marks.joined(self._guide_marks.values()))
        self.update()

    def _paint_scan(self, is_moving: bool) -> None:
        super()._paint_scan(is_moving)
        session, look, painter = self._session, self._looks.now, self._painter
        if session.stage is None and painter is not None:
            others, selected = session.unselected, session.selection
            faint, strong = TINTS.get(look.coloring, USUAL_TINT)
            if not is_moving or (look.coloring in TINTS and len(others) < MANY_BOXES):
                painter.tint(session.unselected_boxes, session.colors(others, faint), self.camera)
            painter.tint(session.selected_boxes, session.colors(selected, strong), self.camera)

    def _paint_flat(self, painter: QPainter, is_moving: bool) -> None:
        super()._paint_flat(painter, is_moving)
        session, canvas = self._session, QtCanvas(painter)
        if session.scan is None:
            painter.setPen(ON_CANVAS)
            hint = "Open a scan or a folder (Ctrl+O), or drop one here"
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)
        elif session.stage is None:
            tagged = [(session.selection, session.selected_boxes)]
            if not is_moving or len(session.unselected) < 30:
                tagged.append((session.unselected, session.unselected_boxes))
            tags = overlay.name_tags(self.camera, tagged, session.color_of)
            insets.paint_tags(canvas, self.camera, tags)
            if (box := session.handled_box) is not None:
                tilting = self._looks.now.tilting
                overlay.paint_handles(painter, self.camera, box, tilting, self.hovered_handle)
        if self.legend:
            insets.paint_tag(canvas, (self.width() / 2, 18), self.legend, ON_CANVAS)
        if self.sketch is not None:
            self.sketch(painter, self.camera)

    def _show_scan(self) -> None:
        assert self._session.scan is not None
        fill(self._grid, drawing.ground_grid(self._session.scan.cloud))
        self._show_grid()
        self.hurry()
        if not self._session.follows_on:
            place = self._session.scan.scene.frame.place
            self.camera.azimuth, self.camera.elevation = FIRST_VIEWS[place]
            self.frame_scan()

    def _show_grid(self) -> None:
        self._grid.setVisible(self._looks.now.grid and self._session.scan is not None)

    def _show_marks(self) -> None:
        super()._show_marks()
        session = self._session
        if session.stage is None:
            others, opacity = session.unselected, 0.55 if session.selection else 0.95
            colors = session.colors(others, opacity)
            fill(self._lines, drawing.label_lines(others, session.unselected_boxes, colors))
        self._show_selection()

    def _show_selection(self) -> None:
        session = self._session
        colors = session.colors(session.selection, 0.5 if session.stage else 1.0)
        lines = drawing.label_lines(session.selection, session.selected_boxes, colors)
        has_own_boxes = session.stage is not None and isinstance(session.stage.items, Boxes)
        fill(self._selection, Marks() if has_own_boxes else lines)
        is_slow = session.stage is None and len(session.unselected) > MANY_BOXES
        (self.hurry if session.is_dragging or is_slow else self.update)()
