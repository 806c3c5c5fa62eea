"""pyqtgraph's items, set up as marks that show through the scan."""

from OpenGL import GL
from pyqtgraph.opengl import GLLinePlotItem, GLScatterPlotItem
from pyqtgraph.opengl.GLGraphicsItem import GLOptions

from boxwright_core.pictures.marks import Marks

ON_TOP = GLOptions["translucent"] | {GL.GL_DEPTH_TEST: False}
SOLID = GLOptions["opaque"]


def line_item(width: float) -> GLLinePlotItem:
    return GLLinePlotItem(mode="lines", width=width, antialias=True, glOptions=ON_TOP)


def dot_item(size: float) -> GLScatterPlotItem:
    return GLScatterPlotItem(size=size, glOptions=ON_TOP)


def fill(item: GLLinePlotItem | GLScatterPlotItem, marks: Marks) -> None:
    item.setVisible(len(marks) > 0)
    item.setData(pos=marks.positions, color=marks.colors)
