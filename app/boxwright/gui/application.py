"""Starting the window."""

import gc
import itertools
import signal
from pathlib import Path

import platformdirs
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QApplication, QMessageBox

from boxwright.gui import preferences
from boxwright.gui.driver import has_opengl
from boxwright.gui.panels.banner import sentence
from boxwright.gui.theme import apply_theme
from boxwright.gui.window import MainWindow
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import write_atomically
from boxwright_resources import SAMPLE_ROOM, SAMPLE_ROOM_BOXES

NO_OPENGL = (
    "the window needs OpenGL 2.1, and no driver for it was found; install the graphics card's, or "
    "on Linux Mesa's (apt install libgl1-mesa-dri). The other commands work without it"
)
ADVICE_MILLISECONDS, COLLECTION_MILLISECONDS, FULL_EVERY = 60_000, 1000, 30


def run(path: Path | None) -> int:
    # pyqtgraph keeps one shader program for all its views.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["boxwright"])
    application.setDesktopFileName("boxwright")
    apply_theme(light=preferences.recall("light", False))
    if not has_opengl(QOpenGLContext()):
        QTimer.singleShot(ADVICE_MILLISECONDS, application.closeAllWindows)
        QMessageBox.critical(None, "Boxwright", sentence(NO_OPENGL))
        raise BoxwrightError(NO_OPENGL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is on disk already
    collect_garbage_here(application)
    window = MainWindow()
    window.show()
    window.open(path or sample_room(), remember=path is not None)
    return application.exec()


def collect_garbage_here(application: QApplication) -> None:
    """Python collects on whichever thread is running, but a Qt object must die on its own."""
    gc.disable()
    timer, turns = QTimer(application, interval=COLLECTION_MILLISECONDS), itertools.count(1)
    timer.timeout.connect(lambda: gc.collect(2 if next(turns) % FULL_EVERY == 0 else 1))
    timer.start()
    QTimer.singleShot(0, gc.freeze)  # what the window is made of need not be searched


def sample_room() -> Path:
    """The user's own copy of the sample, so that edits to it are kept like any others."""
    folder = platformdirs.user_data_path("boxwright") / "sample"
    if not (folder / SAMPLE_ROOM.name).exists():
        for source in (SAMPLE_ROOM_BOXES, SAMPLE_ROOM):
            if not (folder / source.name).exists():
                write_atomically(folder / source.name, source.read_bytes())
    return folder / SAMPLE_ROOM.name
