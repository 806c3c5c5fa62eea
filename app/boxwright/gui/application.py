"""Starting the window."""

import signal
from pathlib import Path

import platformdirs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from boxwright.gui.theme import apply_theme
from boxwright.gui.window import MainWindow
from boxwright_core.files import write_atomically
from boxwright_resources import SAMPLE_ROOM, SAMPLE_ROOM_BOXES


def run(path: Path | None) -> int:
    path = path or sample_room()
    # pyqtgraph keeps one shader program for all its views.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["boxwright"])
    apply_theme(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is on disk already
    window = MainWindow()
    window.show()
    window.open(path)
    return application.exec()


def sample_room() -> Path:
    """The user's own copy of the sample, so that edits to it are kept like any others."""
    folder = platformdirs.user_data_path("boxwright") / "sample"
    if not (folder / SAMPLE_ROOM.name).exists():
        for source in (SAMPLE_ROOM_BOXES, SAMPLE_ROOM):
            if not (folder / source.name).exists():
                write_atomically(folder / source.name, source.read_bytes())
    return folder / SAMPLE_ROOM.name
