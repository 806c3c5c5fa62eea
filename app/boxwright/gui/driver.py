"""Whether there is an OpenGL that the views can use."""

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

from boxwright_core.errors import BoxwrightError

RENDERER = 0x1F01


def has_opengl(context: QOpenGLContext) -> bool:
    return context.create() and not context.isOpenGLES() and context.format().version() >= (2, 1)


def describe_driver() -> str:
    application = QGuiApplication(["boxwright"])
    context, surface = QOpenGLContext(application), QOffscreenSurface()
    surface.create()
    if not has_opengl(context) or not context.makeCurrent(surface):
        raise BoxwrightError("no driver for OpenGL 2.1 was found")
    version = f"{context.format().majorVersion()}.{context.format().minorVersion()}"
    return f"OpenGL {version} by {context.functions().glGetString(RENDERER)!s}"
