"""pyqtgraph's items, set up for large clouds and for marks that show through them."""

import time
from enum import Flag

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl import GLLinePlotItem, GLScatterPlotItem
from pyqtgraph.opengl.GLGraphicsItem import GLOptions

from boxwright_core.arrays import Floats

MOVING_SECONDS, RESTING_SECONDS = 0.025, 0.15
FEWEST_POINTS = 40_000
ON_TOP = GLOptions["translucent"] | {GL.GL_DEPTH_TEST: False}
SOLID = GLOptions["opaque"] | {"glClear": (GL.GL_DEPTH_BUFFER_BIT,)}  # over the scan, not itself


class CloudItem(GLScatterPlotItem):  # type: ignore[misc]
    """Uploads its points once, and draws as many of them as a frame has time for."""

    pos: Floats | None
    dirty_bits: Flag

    def __init__(self) -> None:
        super().__init__(glOptions="translucent")
        self.is_moving = False
        self.opacity = 1.0
        self._points_a_second = 2e6

    def paint(self) -> None:
        everything = self.pos
        if everything is None:
            return
        if self.dirty_bits:
            self.upload_vbo(self.m_vbo_position, everything)
            self.upload_vbo(self.m_vbo_color, self.color)
            self.dirty_bits = type(self.dirty_bits)(0)
        seconds = MOVING_SECONDS if self.is_moving else RESTING_SECONDS
        self.pos = everything[: max(FEWEST_POINTS, int(self._points_a_second * seconds))]
        # Fewer points are drawn larger, so that surfaces look as solid.
        size = np.clip(1.8 * self.view().height() / np.sqrt(len(self.pos)), 2.0, 5.0)
        self.size = float(size * self.view().devicePixelRatioF())
        start = time.perf_counter()
        super().paint()
        GL.glFinish()
        rate = len(self.pos) / (time.perf_counter() - start)
        self._points_a_second = (self._points_a_second + rate) / 2
        self.pos = everything

    def setupGLState(self) -> None:
        super().setupGLState()
        GL.glBlendColor(0, 0, 0, self.opacity)
        GL.glBlendFuncSeparate(
            GL.GL_CONSTANT_ALPHA, GL.GL_ONE_MINUS_CONSTANT_ALPHA, GL.GL_ONE, GL.GL_ONE
        )


def line_item(width: float) -> GLLinePlotItem:
    return GLLinePlotItem(mode="lines", width=width, antialias=True, glOptions=ON_TOP)


def dot_item(size: float) -> GLScatterPlotItem:
    return GLScatterPlotItem(size=size, glOptions=ON_TOP)
