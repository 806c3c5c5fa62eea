"""Suppressing the last detection's proposals in another way, with no network run."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from boxwright.gui.reviewing import Reviewing
from boxwright.gui.runner import Runner
from boxwright.gui.session import Session
from boxwright_core.engine import tasks
from boxwright_core.trace import Stage


class WhatIf(QObject):
    def __init__(
        self, session: Session, runner: Runner, reviewing: Reviewing, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.max_overlap = 0.25
        self._runner, self._reviewing = runner, reviewing
        self._traced: tasks.Traced | None = None
        self._wanted: tuple[float, bool] | None = None
        session.scan_changed.connect(partial(self.start_from, None))

    def start_from(self, traced: tasks.Traced | None) -> None:
        self._traced, self._wanted = traced, None
        self._runner.aside.abandon()
        if traced is not None:
            self.max_overlap = traced.card.suppression.max_overlap

    def try_overlap(self, max_overlap: float, *, keep: bool) -> None:
        """While one answer is awaited, only the latest wish is remembered."""
        self.max_overlap, self._wanted = max_overlap, (max_overlap, keep)
        self._ask()

    def _ask(self) -> None:
        traced = self._traced
        if traced and traced.request and self._wanted and not self._runner.aside.is_busy:
            (max_overlap, keep), self._wanted = self._wanted, None
            task = partial(tasks.suppress_again, traced.request, max_overlap)
            self._runner.ask_aside(task, partial(self._show, traced, keep))

    def _show(self, traced: tasks.Traced, keep: bool, last: Stage) -> None:
        self._reviewing.try_detection(
            replace(traced, trace=traced.trace.ending_in(last)), keep=keep
        )
        self._ask()
