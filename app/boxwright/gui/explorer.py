"""A trace that is being looked through: the stage, how far it has played, and what is lit."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QAbstractAnimation, QObject, QTimer, QVariantAnimation, Signal

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.explaining.ancestry import Ancestry, ancestry
from boxwright_core.pictures.styling import Style
from boxwright_core.pictures.tableau import Showing, Tableau
from boxwright_core.scene import Scene
from boxwright_core.trace import Stage, Trace

MOVE_MILLISECONDS, PAUSE_MILLISECONDS = 700, 1100


class Explorer(QObject):
    """Its traces are in the working frame."""

    changed = Signal()
    moved = Signal()
    """Only `progress` changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.whole: Trace | None = None
        """With the boxes below the least score too."""
        self.trace: Trace | None = None
        self._sure: Trace | None = None
        self.key: str | None = None
        self.overlays: tuple[str, ...] = ()
        self.styles: dict[str, Style] = {}
        self.ancestry: Ancestry | None = None
        self.target: Boxes | None = None
        self.progress, self.least_score = 1.0, 0.0
        self._points: Floats = np.empty((0, 3))
        self._motion = QVariantAnimation(self)
        self._motion.setStartValue(0.0)
        self._motion.setEndValue(1.0)
        self._motion.setDuration(MOVE_MILLISECONDS)
        self._motion.valueChanged.connect(self._advance)
        self._player = QTimer(self, interval=MOVE_MILLISECONDS + PAUSE_MILLISECONDS)
        self._player.timeout.connect(self._play_on)

    @property
    def keys(self) -> list[str]:
        return [stage.key for stage in self.trace.stages] if self.trace else []

    @property
    def stage(self) -> Stage | None:
        return self.trace[self.key] if self.trace and self.key else None

    @property
    def is_moving(self) -> bool:
        return self._motion.state() == QAbstractAnimation.State.Running

    @property
    def is_playing(self) -> bool:
        return self._player.isActive()

    @property
    def has_detections(self) -> bool:
        last = self.trace.stages[-1] if self.trace else None
        return last is not None and isinstance(last.items, Boxes) and bool(last.links)

    @property
    def showing(self) -> Showing | None:
        if self.trace is None or self.key is None:
            return None
        lit, styles = self.ancestry, dict(self.styles)
        return Showing(self.trace, self.key, self.overlays, styles, lit, self.target)

    @cached_property
    def tableau(self) -> Tableau | None:
        return Tableau(showing, self._points) if (showing := self.showing) else None

    # What there is to see

    def clear(self) -> None:
        self.whole = self.trace = self._sure = None
        self.overlays, self.styles, self.ancestry, self.target = (), {}, None, None
        self.show(None)

    def take(self, trace: Trace, scene: Scene, least_score: float = 0) -> None:
        """From the file's coordinates. A stage that the new trace has too stays in view."""
        self.whole = self.trace = trace.transformed(np.linalg.inv(scene.file_from_working))
        self._points = scene.surface.working_points
        self.key = self.key if self.key in self.keys else None
        self.overlays = tuple(key for key in self.overlays if key in self.keys)
        self.styles = {key: replace(style, limits=None) for key, style in self.styles.items()}
        self.set_least_score(least_score)

    def set_least_score(self, least: float) -> None:
        self.least_score, self._sure = least, self.whole
        if self.whole is not None and self.has_detections:
            count = int((self.whole.boxes.scores >= least).sum())
            self._sure = self.whole.ending_in(self.whole.stages[-1].first(count))
        self.light(None)

    def light(self, key: str | None, rows: Ints | None = None, target: Boxes | None = None) -> None:
        """Only what led to these items, or with none, everything."""
        self.trace, self.ancestry, self.target = self._sure, None, target
        if self.whole and self._sure and key and rows is not None and len(rows):
            if rows.max() >= len(self._sure[key].items):  # a box below the least score
                self.trace = self.whole
            self.ancestry = ancestry(self.trace or self.whole, key, rows)
        self._announce()

    def restyle(self, style: Style) -> None:
        if self.key is not None:
            self.styles[self.key] = style
            self._announce()

    def toggle_overlay(self, key: str) -> None:
        self.overlays = tuple(k for k in self.keys if (k in self.overlays) != (k == key))
        self._announce()

    # Moving through the stages

    def show(self, key: str | None, progress: float | None = 1.0) -> None:
        """With no `progress`, its items move into place."""
        is_news = key != self.key or key is None or self.is_playing
        self._player.stop()
        self._go_to(key, progress)
        if is_news:
            self._announce()
        else:
            self.moved.emit()

    def step(self, by: int) -> None:
        """The labels come after the last stage, and before the first."""
        keys = [*self.keys, None]
        self.show(keys[(keys.index(self.key) + by) % len(keys)], None if by > 0 else 1.0)

    def toggle_playing(self) -> None:
        if self.is_playing:
            self.show(self.key)
        elif self.keys:
            self.key = None if self.key == self.keys[-1] else self.key
            self._player.start()
            self._play_on()

    def _play_on(self) -> None:
        if self.key == self.keys[-1]:
            self.show(self.key)
        else:
            self._go_to(self.keys[self.keys.index(self.key) + 1 if self.key else 0], None)
            self._announce()

    def _go_to(self, key: str | None, progress: float | None) -> None:
        self._motion.stop()
        self.key, self.progress = key, progress or 0.0
        if progress is None and key is not None:
            self._motion.start()

    def _advance(self, progress: float) -> None:
        if self.is_moving and progress != self.progress:
            self.progress = progress
            self.moved.emit()

    def _announce(self) -> None:
        vars(self).pop("tableau", None)
        self.changed.emit()
