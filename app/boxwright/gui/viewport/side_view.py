"""The selected box from its top, its side or its front, with only the points round it."""

import numpy as np
from PySide6.QtCore import QLineF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from boxwright.gui.session import Session
from boxwright.gui.viewport import overlay
from boxwright.gui.viewport.look import Looks
from boxwright_core.arrays import Floats
from boxwright_core.boxes import EDGES, Boxes
from boxwright_core.pictures.camera import FlatCamera
from boxwright_core.pictures.colours import CANVAS, ON_CANVAS

SIDES = {
    "Top": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "Side": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "Front": ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
}
"""Right, up and towards the viewer, along the box's own axes."""
SPAN, DEPTH_MARGIN = 1.75, 0.15
MOST_LOOKED_AT, MOST_POINTS, FEW_POINTS = 150_000, 12_000, 1500
OUTSIDE = "#78818f"


class SideView(QWidget):
    def __init__(self, title: str, session: Session, looks: Looks) -> None:
        super().__init__()
        self.title, self.camera = title, FlatCamera()
        self.hovered_handle: int | None = None
        self._session, self._looks, self._zoom = session, looks, 1.0
        self._points: Floats | None = None
        self.setMinimumSize(QSize(120, 110))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (session.labels_changed, session.explorer.changed, looks.changed):
            signal.connect(self._follow)
        session.dragged.connect(self.update)

    @property
    def _box(self) -> Boxes | None:
        return self._session.selected_boxes if len(self._session.selection) == 1 else None

    def zoom(self, factor: float, pixel: Floats) -> None:
        self._zoom = min(max(self._zoom * factor, 0.5), 6)
        self._follow()

    def resizeEvent(self, event: object) -> None:
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        session, box = self._session, self._box
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), CANVAS)
            painter.setPen(ON_CANVAS)
            if box is None or session.selected is None:
                hint = "" if self.title != "Side" else "Select a box to see it from three sides"
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, hint
                )
            else:
                color = session.color_of(session.selected)
                painter.drawImage(self.rect(), self._picture(box, color))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(color), 1.5))
                ends = self.camera.project(box.corners()[0, EDGES])[0].reshape(-1, 4)
                painter.drawLines([QLineF(*line) for line in ends])
                if session.handled_box is not None:
                    overlay.paint_handles(
                        painter, self.camera, box, self._looks.now.tilting, self.hovered_handle
                    )
                painter.setPen(ON_CANVAS)
            painter.drawText(self.rect().adjusted(6, 3, 0, 0), self.title)

    def _follow(self) -> None:
        """The camera stays still during a drag, so that the box moves under the cursor."""
        if (box := self._box) is not None:
            own, size = np.array(SIDES[self.title], float), (self.width(), self.height())
            spans = (np.abs(own[:2]) @ box.sizes[0]).clip(0.3) * SPAN * self._zoom
            self.camera = FlatCamera(
                box.centers[0], own @ box.rotations()[0].T, min(size / spans), size
            )
        self._points = None
        self.update()

    def _near(self, box: Boxes) -> Floats:
        """Those that lie, along the line of sight, within the box or just outside it."""
        assert self._session.scan is not None
        camera, depth = self.camera, np.abs(SIDES[self.title][2]) @ box.sizes[0] / 2
        halves = np.array([*np.divide(camera.size, 2 * camera.scale), depth + DEPTH_MARGIN])
        reach = float(np.linalg.norm(halves))
        points = self._session.scan.cloud.index.near(camera.target, reach, MOST_LOOKED_AT)
        seen = np.einsum(
            "ni,ji->nj", points - camera.target.astype(np.float32), camera.axes.astype(np.float32)
        )
        points = points.compress((np.abs(seen) < halves).all(axis=1), axis=0)
        return np.asarray(points[:: len(points) // MOST_POINTS + 1])

    def _picture(self, box: Boxes, color: str) -> QImage:
        if self._points is None:
            self._points = self._near(box)
        width, height = self.camera.size
        picture = np.full((height + 2, width + 2), QColor(CANVAS).rgb(), np.uint32)
        own = np.abs((self._points - box.centers[0]) @ box.rotations()[0]) - box.sizes[0] / 2
        inside = np.maximum(np.maximum(own[:, 0], own[:, 1]), own[:, 2]) <= 1e-3
        x, y = self.camera.project(self._points)[0].clip(0, [width - 1, height - 1]).astype(int).T
        side = 3 if len(x) < FEW_POINTS else 2 if len(x) < MOST_POINTS / 2 else 1
        for chosen, shade in ((~inside, OUTSIDE), (inside, color)):
            for down, right in np.ndindex(side, side):
                picture[y[chosen] + down, x[chosen] + right] = QColor(shade).lighter(115).rgb()
        start = side // 2
        cut = np.ascontiguousarray(picture[start : start + height, start : start + width])
        return QImage(cut.data, width, height, QImage.Format.Format_RGB32).copy()
