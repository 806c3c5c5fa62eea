"""Mouse events in a view, sorted into hovers, clicks and drags."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent, QSinglePointEvent, QWheelEvent

from boxwright.gui.viewport.scan_view import ScanView
from boxwright_core.arrays import Floats

CLICK_SLACK = 4  # pixels
ZOOM_A_NOTCH = 0.85
LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


class Mouse(QObject):
    def __init__(self, view: Any) -> None:
        super().__init__(view)
        self._view = view
        self._pressed_at: Floats | None = None
        self._last: Floats = np.zeros(2)
        self._is_dragging = False
        view.setMouseTracking(True)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._view.zoom(ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), pixel_of(event))
        elif not isinstance(event, QMouseEvent):
            return False
        elif event.type() == QEvent.Type.MouseMove:
            self._move(pixel_of(event))
        elif event.type() == QEvent.Type.MouseButtonRelease:
            pressed_at, self._pressed_at = self._pressed_at, None
            if pressed_at is not None:
                self._release(pressed_at, event)
        elif self._pressed_at is None:
            self._view.setFocus()
            self._pressed_at = self._last = pixel_of(event)
            self._is_dragging = False
            self._press(event)
        return True

    def _move(self, pixel: Floats) -> None:
        if self._pressed_at is None:
            self._hover(pixel)
        elif self._is_dragging or np.linalg.norm(pixel - self._pressed_at) > CLICK_SLACK:
            self._is_dragging = True
            self._drag(pixel)
            self._last = pixel

    def _hover(self, pixel: Floats) -> None:
        raise NotImplementedError

    def _press(self, event: QMouseEvent) -> None:
        raise NotImplementedError

    def _drag(self, pixel: Floats) -> None:
        raise NotImplementedError

    def _release(self, pressed_at: Floats, event: QMouseEvent) -> None:
        raise NotImplementedError


class StageMouse(Mouse):
    """For a view with nothing to edit."""

    _view: ScanView

    def _hover(self, pixel: Floats) -> None:
        self._view.hover(pixel)

    def _press(self, event: QMouseEvent) -> None:
        point, self._pans = self._view.pick(self._last), not orbits(event)
        self._pivot = self._view.camera.target if point is None else point

    def _drag(self, pixel: Floats) -> None:
        self._view.steer(pixel - self._last, None if self._pans else self._pivot)

    def _release(self, pressed_at: Floats, event: QMouseEvent) -> None:
        if not self._is_dragging:
            self._view.light_at(pressed_at)


def orbits(event: QMouseEvent) -> bool:
    return event.button() == LEFT and not event.modifiers() & SHIFT


def pixel_of(event: QSinglePointEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
