import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from boxwright.gui.theme import apply_theme
from boxwright.gui.window import MainWindow
from tests.gui.user import User

QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


@pytest.fixture
def scan(rooms, tmp_path):
    return shutil.copy(min(rooms.rglob("*.ply")), tmp_path / "room.ply")


@pytest.fixture
def user(qapp, qtbot, monkeypatch):
    """The worker starts only when a test needs it."""
    monkeypatch.setattr("boxwright.gui.window.WORKER_DELAY", 10**9)
    apply_theme()
    window = MainWindow()
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield User(window, qtbot)
    window.session.store = None  # nothing is left to ask about
    worker = window.runner._worker
    window.close()
    qtbot.waitUntil(lambda: not (worker and worker.is_alive))
