"""Suppressing the last detection's proposals in another way, with no network run."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from boxwright.gui.reviewing import Reviewing
from boxwright.gui.runner import Runner
from boxwright.gui.session import Session
from boxwright_core.annotation.document import Document
from boxwright_core.engine import tasks
from boxwright_core.trace import Stage, Trace


class WhatIf(QObject):
    def __init__(
        self, session: Session, runner: Runner, reviewing: Reviewing, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.max_overlap, self._is_trying = 0.25, False
        self._runner, self._reviewing = runner, reviewing
        self._traced: tasks.Traced | None = None
        self._wanted: tuple[float, bool] | None = None
        self._session, self._kept = session, list[tuple[Document, float, Trace]]()
        session.scan_changed.connect(partial(self.start_from, None))
        session.labels_changed.connect(self._follow_undo)

    def start_from(self, traced: tasks.Traced | None) -> None:
        self._traced, self._wanted, self._kept = traced, None, []
        self._runner.aside.abandon()
        if traced is not None:
            self.max_overlap = traced.card.suppression.max_overlap
            self._kept.append((self._session.history.document, self.max_overlap, traced.trace))

    def try_overlap(self, max_overlap: float, *, keep: bool) -> None:
        """While one answer is awaited, only the latest wish is remembered."""
        self.max_overlap, self._wanted = max_overlap, (max_overlap, keep)
        self._ask()

    def _ask(self) -> None:
        traced = self._traced
        if traced and traced.request and self._wanted and not self._runner.aside.is_busy:
            (max_overlap, keep), self._wanted = self._wanted, None
            task = partial(tasks.suppress_again, traced.request, max_overlap)
            self._runner.ask_aside(task, partial(self._show, traced, max_overlap, keep))

    def _show(self, traced: tasks.Traced, max_overlap: float, keep: bool, last: Stage) -> None:
        traced, self._is_trying = replace(traced, trace=traced.trace.ending_in(last)), True
        self._reviewing.try_detection(traced, keep=keep)
        if keep:
            self._kept.append((self._session.history.document, max_overlap, traced.trace))
        self._is_trying = not keep
        self._ask()

    def _follow_undo(self) -> None:
        """The stages and the slider go back and forth with the labels."""
        session, is_idle = self._session, not (self._is_trying or self._runner.aside.is_busy)
        steps = [step for step in self._kept if step[0] is session.history.document]
        if is_idle and steps and session.scan and steps[-1][1] != self.max_overlap:
            _, self.max_overlap, trace = steps[-1]
            session.explorer.take(trace, session.scan.scene, session.explorer.least_score)
