"""Saving what the stage explorer shows: pictures, animations, the trace and a stage."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from boxwright.gui import dialogs
from boxwright.gui.background import Background
from boxwright.gui.session import Session
from boxwright.gui.viewport.look import Looks
from boxwright_core.engine.worker import Report
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.traces import write_stage, write_trace
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.tableau import Showing
from boxwright_core.scene import Scene


class Keepsakes(QObject):
    said = Signal(str)

    def __init__(self, session: Session, looks: Looks, window: QWidget) -> None:
        super().__init__(window)
        self.writer = Background(self)
        self._session, self._looks, self._window = session, looks, window

    def save_picture(self, camera: Camera) -> None:
        if key := self._session.explorer.key:
            self._draw("Picture (*.png *.jpg)", f"{key}.png", [key], camera)

    def save_film(self, camera: Camera) -> None:
        keys = self._session.explorer.keys
        titles = {key: self._showing().trace[key].title for key in keys}
        if chosen := dialogs.ask_for_stages(self._window, titles):
            self._draw("Animation (*.gif *.webp)", "stages.gif", chosen, camera)

    def save_trace(self) -> None:
        trace = self._showing().trace.transformed(self._scene.file_from_working)
        self._save("NumPy archive (*.npz)", "trace.npz", lambda path, _: write_trace(trace, path))

    def save_stage(self) -> None:
        showing = self._showing()
        stage = showing.trace[showing.key].transformed(self._scene.file_from_working)
        self._save("PLY (*.ply)", f"{stage.key}.ply", lambda path, _: write_stage(stage, path))

    @property
    def _scene(self) -> Scene:
        assert self._session.scan is not None
        return self._session.scan.scene.surface

    def _showing(self) -> Showing:
        explorer = self._session.explorer
        assert explorer.trace is not None
        return explorer.showing or Showing(
            explorer.trace, explorer.keys[-1], ancestry=explorer.ancestry
        )

    def _draw(self, kind: str, ending: str, keys: list[str], camera: Camera) -> None:
        from boxwright_core.pictures.films import write_picture  # Pillow is slow to import

        scene, showing, heights = self._scene, self._showing(), self._looks.now.heights
        still = replace(camera)
        self._save(
            kind,
            ending,
            lambda path, report: write_picture(path, scene, showing, keys, still, heights, report),
        )

    def _save(self, kind: str, ending: str, write: Callable[[Path, Report], None]) -> None:
        assert self._session.scan is not None
        scan = self._session.scan.path
        if path := dialogs.ask_to_save(self._window, scan.with_name(f"{scan.stem}-{ending}"), kind):

            def write_unless_the_scan(report: Report) -> None:
                if path.exists() and path.samefile(scan):
                    raise BoxwrightError(f"cannot write {path}: it is the scan itself")
                write(path, report)

            self.writer.start(
                write_unless_the_scan,
                lambda _: self.said.emit(f"Saved {path}"),
                lambda share: self.said.emit(f"Drawing: {share:.0%}"),
            )
