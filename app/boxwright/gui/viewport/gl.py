"""Small wrappers round OpenGL's programs, buffers and pictures. They need a current context."""

import ctypes
from typing import Any

import numpy as np
from OpenGL import GL
from OpenGL.GL import shaders

from boxwright_core.arrays import Array

SETTERS = (GL.glUniform1fv, GL.glUniform2fv, GL.glUniform3fv, GL.glUniform4fv)
Layout = dict[str, tuple[int, Any, int]]
"""For each attribute, its count of numbers, their type and their offset in a vertex."""


class Program:
    def __init__(self, sources: tuple[str, str]) -> None:
        kinds = (GL.GL_VERTEX_SHADER, GL.GL_FRAGMENT_SHADER)
        compiled = (shaders.compileShader(*pair) for pair in zip(sources, kinds, strict=True))
        self._id = shaders.compileProgram(*compiled, validate=False)

    def use(self, **uniforms: object) -> None:
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            place = GL.glGetUniformLocation(self._id, name)
            numbers = np.array(value, np.float32, ndmin=2)
            if numbers.shape == (4, 4):
                GL.glUniformMatrix4fv(place, 1, True, numbers)
            else:
                SETTERS[numbers.shape[1] - 1](place, len(numbers), numbers)

    def draw(self, shape: Any, buffer: "Buffer", layout: Layout, count: int | None = None) -> None:
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer.id)
        places = [GL.glGetAttribLocation(self._id, name) for name in layout]
        for place, (width, kind, offset) in zip(places, layout.values(), strict=True):
            GL.glEnableVertexAttribArray(place)
            GL.glVertexAttribPointer(
                place, width, kind, True, buffer.stride, ctypes.c_void_p(offset)
            )
        GL.glDrawArrays(shape, 0, buffer.count if count is None else count)
        for place in places:
            GL.glDisableVertexAttribArray(place)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)


class Buffer:
    def __init__(self, vertices: Array) -> None:
        self.id, self.count, self.stride = GL.glGenBuffers(1), len(vertices), vertices.strides[0]
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.id)
        GL.glBufferData(
            GL.GL_ARRAY_BUFFER, vertices.nbytes, vertices.view(np.uint8), GL.GL_STATIC_DRAW
        )
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)

    def delete(self) -> None:
        GL.glDeleteBuffers(1, [self.id])


class Picture:
    """Colours and depths that outlast a frame."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.id = size, GL.glGenFramebuffers(1)
        self.colors, self.depths = GL.glGenTextures(2)
        self.bind()
        for texture, attachment, stored, given in (
            (self.colors, GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA8, GL.GL_RGBA),
            (self.depths, GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_COMPONENT),
        ):
            GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, stored, *size, 0, given, GL.GL_UNSIGNED_BYTE, None)
            for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_NEAREST)
            for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_CLAMP_TO_EDGE)
            GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, attachment, GL.GL_TEXTURE_2D, texture, 0)

    def bind(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)

    def copy_to(self, target: int) -> None:
        """Its colours. The target is left bound."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.id)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target)
        GL.glBlitFramebuffer(
            0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
        )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)

    def delete(self) -> None:
        GL.glDeleteFramebuffers(1, [self.id])
        GL.glDeleteTextures([self.colors, self.depths])
