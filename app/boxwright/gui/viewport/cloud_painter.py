"""Draws a scan: a share of it while the camera moves, and all of it, bit by bit, at rest.

The points go into a picture that is kept. Shading and the tint of boxes are worked out from that
picture's depths, so neither they nor the dragging of a box cost more for a larger scan.
"""

import math
import time
from functools import cached_property

import numpy as np
from OpenGL import GL

from boxwright.gui.viewport import gl, shaders
from boxwright.gui.viewport.cloud import COLORINGS, Cloud
from boxwright.gui.viewport.look import Look
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.camera import FOCAL_LENGTH, Camera
from boxwright_core.pictures.colours import CANVAS, SCAN_RAMP, rgba

MOVING_SECONDS = 0.012
FEWEST_POINTS = 15_000
FINE_ENOUGH = 1_000_000
POINT_SIZES = {True: (0.002, 0.012), False: (0.003, 0.005)}
"""For surfaces, and for rings: the least and the most, in heights of the view."""
MARGIN = 0.015  # an object's points lie on the faces of its box
VERTEX: gl.Layout = {"position": (3, GL.GL_FLOAT, 0), "color": (4, GL.GL_UNSIGNED_BYTE, 12)}
CORNER: gl.Layout = {"position": (2, GL.GL_FLOAT, 0)}
TINTED: gl.Layout = CORNER | {
    name: (4, GL.GL_FLOAT, 8 + 16 * row)
    for row, name in enumerate(("color", "along", "across", "up"))
}
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]], np.float32)


class CloudPainter:
    """Make it and use it with the view's context current."""

    def __init__(self) -> None:
        self._points, self._shade, self._tint = map(
            gl.Program, (shaders.POINTS, shaders.SHADE, shaders.TINT)
        )
        self._screen = gl.Buffer(2 * SQUARE - 1)
        self._ramp = [rgba(stop)[:3] for stop in SCAN_RAMP]
        self._cloud: Cloud | None = None
        self._chunks: list[gl.Buffer] = []
        self._pictures: list[gl.Picture] = []
        """The quick one, the fine one, and whichever is shown with its shading."""
        self._shown_for: object = None
        self._wanted: tuple[Cloud, Floats, Look]
        self._fine_chunks = self._shaded_chunks = 0
        self._points_a_second = 3e6

    @property
    def is_complete(self) -> bool:
        return self._cloud is None or self._fine_chunks == self._cloud.chunks

    def paint(
        self, cloud: Cloud, camera: Camera, look: Look, ratio: float, target: int, *, refine: bool
    ) -> None:
        size = (round(camera.size[0] * ratio), round(camera.size[1] * ratio))
        self._prepare(cloud, size)
        quick, fine, shaded = self._pictures
        view = camera.clip_from_view() @ camera.view_from_world()
        if (view.tobytes(), look, size) != self._shown_for:
            self._shown_for, self._wanted = (view.tobytes(), look, size), (cloud, view, look)
            self._fine_chunks = self._shaded_chunks = 0
            if refine and cloud.chunks == 1:
                self.refine()
            else:
                self._draw_quickly(cloud, view, look)
        if self._source is fine and self._shaded_chunks != self._fine_chunks:
            self._shaded_chunks = self._fine_chunks
            fine.copy_to(shaded.id)
            self._add_shading(camera, look, ratio)
        (shaded if self._source is fine else quick).copy_to(target)
        GL.glUseProgram(0)

    def refine(self) -> None:
        """Add one more chunk to the last view that was painted. It shows at the next painting."""
        cloud, view, look = self._wanted
        self._begin(self._pictures[1], cloud, view, look, cloud.count, clear=self._fine_chunks == 0)
        self._points.draw(GL.GL_POINTS, self._chunk(cloud, self._fine_chunks), VERTEX)
        self._fine_chunks += 1
        GL.glFinish()

    def veil(self, opacity: float) -> None:
        """Dims what is drawn so far."""
        if opacity:
            self._blend()
            self._veil.use(color=(*rgba(CANVAS)[:3], opacity))
            self._veil.draw(GL.GL_TRIANGLES, self._screen, CORNER)
            GL.glUseProgram(0)

    @cached_property
    def _veil(self) -> gl.Program:
        return gl.Program(shaders.VEIL)

    def tint(self, boxes: Boxes, colors: Floats, camera: Camera) -> None:
        """The points in each box take on its (M, 4) colour."""
        if len(boxes) == 0 or not self._pictures:
            return
        seen = boxes.transformed(camera.view_from_world())
        rows = seen.rotations().mT / (seen.sizes / 2 + MARGIN)[..., None]
        rows = np.concatenate([rows, -rows @ seen.centers[..., None]], axis=2)
        corners = boxes.changed(sizes=boxes.sizes + 2 * MARGIN).corners().reshape(-1, 3)
        pixels, _ = camera.project(corners)
        places = (pixels / camera.size * [2, -2] + [-1, 1]).reshape(-1, 8, 2)
        behind = (pixels[:, 0] < -1e5).reshape(-1, 8)
        low, high = places.min(axis=1), places.max(axis=1)
        low[behind.any(axis=1)], high[behind.any(axis=1)] = -1, 1
        squares = low[:, None] + SQUARE * (high - low)[:, None]
        shared = np.repeat(np.hstack([colors, rows.reshape(-1, 12)])[:, None], len(SQUARE), axis=1)
        vertices = np.concatenate([squares, shared], axis=2, dtype=np.float32)[~behind.all(axis=1)]
        if len(vertices):
            buffer = gl.Buffer(vertices.reshape(-1, vertices.shape[2]))
            self._use_depths(self._tint, camera)
            self._tint.draw(GL.GL_TRIANGLES, buffer, TINTED)
            buffer.delete()
            GL.glUseProgram(0)

    @property
    def _source(self) -> gl.Picture:
        """The fine picture takes over once it has no more holes than the quick one."""
        drawn = sum(chunk.count for chunk in self._chunks[: self._fine_chunks])
        return self._pictures[self.is_complete or drawn >= FINE_ENOUGH]

    def _prepare(self, cloud: Cloud, size: tuple[int, int]) -> None:
        if cloud is not self._cloud:
            for chunk in self._chunks:
                chunk.delete()
            self._cloud, self._chunks, self._shown_for = cloud, [], None
        if not self._pictures or self._pictures[0].size != size:
            for picture in self._pictures:
                picture.delete()
            self._pictures = [gl.Picture(size) for _ in range(3)]

    def _draw_quickly(self, cloud: Cloud, view: Floats, look: Look) -> None:
        first = self._chunk(cloud, 0)
        budget = min(max(FEWEST_POINTS, int(self._points_a_second * MOVING_SECONDS)), cloud.count)
        chunks = self._chunks[: max(budget // first.count, 1)]
        count = min(budget, sum(chunk.count for chunk in chunks))
        self._begin(self._pictures[0], cloud, view, look, count, clear=True)
        start = time.perf_counter()
        for chunk in chunks:
            self._points.draw(GL.GL_POINTS, chunk, VERTEX, min(budget, chunk.count))
        GL.glFinish()
        rate = count / (time.perf_counter() - start)
        self._points_a_second = math.sqrt(self._points_a_second * rate)

    def _chunk(self, cloud: Cloud, number: int) -> gl.Buffer:
        if number == len(self._chunks):
            self._chunks.append(gl.Buffer(cloud.chunk(number)))
        return self._chunks[number]

    def _begin(
        self,
        picture: gl.Picture,
        cloud: Cloud,
        view: Floats,
        look: Look,
        count: int,
        *,
        clear: bool,
    ) -> None:
        picture.bind()
        GL.glViewport(0, 0, *picture.size)
        if clear:
            GL.glClearColor(*rgba(CANVAS))
            GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_PROGRAM_POINT_SIZE)
        GL.glDisable(GL.GL_BLEND)
        # Fewer points are drawn larger, so that surfaces look as solid.
        spacing, (low, high) = math.sqrt(cloud.area / count), cloud.heights[1:3]
        sizes = (
            np.array([spacing * FOCAL_LENGTH / 2, *POINT_SIZES[cloud.is_dense]]) * picture.size[1]
        )
        self._points.use(
            clip_from_world=view,
            heights=[low, max(min(high, look.heights[1]), low + 1e-3), *look.heights],
            coloring=[name == look.coloring for name in COLORINGS],
            ramp=self._ramp,
            size=np.maximum(sizes * look.point_scale, 1),
        )

    def _add_shading(self, camera: Camera, look: Look, ratio: float) -> None:
        if look.shading:
            self._use_depths(self._shade, camera, reach=1.5 * ratio)
            self._shade.draw(GL.GL_TRIANGLES, self._screen, CORNER)

    def _blend(self) -> None:
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)

    def _use_depths(self, program: gl.Program, camera: Camera, **others: float) -> None:
        self._blend()
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._source.depths)
        lens = camera.clip_from_view()[[0, 1, 2, 2], [0, 1, 2, 3]]
        program.use(pixel=1 / np.array(self._source.size), lens=lens, **others)
