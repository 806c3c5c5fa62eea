"""Drives the window with keys and the mouse, and looks at its pixels."""

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeySequence
from PySide6.QtWidgets import QApplication

from boxwright.gui.background import Background
from boxwright_core.class_sets import class_colour

PATIENCE = 120_000  # milliseconds; the worker may have kernels to compile
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, window, qtbot):
        self.window, self.session, self.view = window, window.session, window.view
        self.qtbot = qtbot

    def wait(self):
        jobs = set(self.window.findChildren(Background)) - {self.window.runner.warming}
        self.qtbot.waitUntil(lambda: not any(job.is_busy for job in jobs), timeout=PATIENCE)

    def open(self, path):
        self.window.open(path)
        self.wait()

    def will_answer(self, fill_in):
        """The next dialog is filled in and confirmed."""

        def answer():
            if form := QApplication.activeModalWidget():
                timer.stop()
                fill_in(form)
                form.confirm.click()
                self.window.activateWindow()

        timer = QTimer(self.window, interval=10)
        timer.timeout.connect(answer)
        timer.start()

    def press(self, keys):
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.qtbot.keySequence(QApplication.focusWidget() or self.view, QKeySequence(keys))

    def type_into(self, field, text):
        self.qtbot.waitUntil(field.isVisible)
        field.setFocus()
        self.press("Ctrl+A")
        self.qtbot.keyClicks(field, text)
        self.press("Return")

    def pixel_of(self, point):
        return self.view.camera.project(np.array([point], float))[0][0]

    def click(self, pixel, modifier=PLAIN):
        self.qtbot.mouseClick(self.view, LEFT, modifier, _point(pixel))

    def double_click(self, pixel):
        self.click(pixel)
        self.qtbot.mouseDClick(self.view, LEFT, PLAIN, _point(pixel))
        self.qtbot.mouseRelease(self.view, LEFT, PLAIN, _point(pixel))

    def drag(self, start, end, button=LEFT, modifier=PLAIN, before_release=lambda: None, on=None):
        view = on or self.view
        self.qtbot.mousePress(view, button, modifier, _point(start))
        for pixel in np.linspace(start, end, 5)[1:]:
            self.qtbot.mouseMove(view, _point(pixel))
        before_release()
        self.qtbot.mouseRelease(view, button, modifier, _point(end))

    def look(self):
        """The 3D view as (height, width, 3) numbers."""
        self.view.grabFramebuffer()
        self.qtbot.waitUntil(lambda: self.view.grabFramebuffer() and self.view.is_at_rest)
        return self.pixels(self.view.grabFramebuffer())

    def pixels(self, image):
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)

    def corners_seen(self, box):
        """Beside how many of a box's corners the screen has the colour of its class."""
        corners = box.corners()[0]
        gaps = np.abs(self.look() - QColor(class_colour(box.labels[0])).getRgb()[:3]).max(axis=2)
        pixels = (
            self.view.camera.project(0.8 * corners + 0.2 * np.roll(corners, 4, axis=0))[0]
            .round()
            .astype(int)
        )
        return sum((gaps[y - 2 : y + 3, x - 2 : x + 3] < 40).any() for x, y in pixels)


def changed(before, after):
    """How many pixels clearly differ."""
    return (np.abs(before - after).max(axis=2) > 30).sum()


def _point(pixel):
    return QPoint(*np.round(pixel).astype(int).tolist())
