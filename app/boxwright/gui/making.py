"""New boxes from clicks and sketches, and tighter ones from old. The worker fits them."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from boxwright.gui.editing import Editing
from boxwright.gui.runner import Runner
from boxwright.gui.session import OpenScan, Session
from boxwright_core.annotation.document import Annotation, as_boxes
from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, Boxes
from boxwright_core.engine import tasks
from boxwright_core.errors import BoxwrightError

Request = tuple[OpenScan, Callable[..., Any], Callable[[Any], None]]
RETRY_MILLISECONDS = 50


class Making(QObject):
    said = Signal(str)
    told = Signal(str)

    def __init__(self, session: Session, editing: Editing, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._editing, self._runner = session, editing, runner
        self._waiting: deque[Request] = deque()
        """Clicks that come faster than their answers are all kept."""
        self._selected_then: tuple[int, ...] = ()
        runner.fitting.failed.connect(lambda problem: self._finish(BoxwrightError(problem)))
        runner.fitting.busy_changed.connect(self._notice_a_stop)

    def prepare(self) -> None:
        """So that the first click on a scan is as quick as the others."""
        if self._session.scan is not None and not self._session.scan.scene.frame.problem:
            self.ask(tasks.prepare_fitting, lambda _: None)

    def fit_at(self, point: Floats) -> None:
        session, label = self._session, self._editing.new_label
        assert session.scan is not None
        if label is None and session.working(session.shown).holds(point).any():
            self.said.emit(
                "That point is in a box already. Choose a class to put another one there."
            )
            return
        at = session.point_in_file(point)
        size = None if label is None else session.book.find(label).size
        self.ask(partial(tasks.fit_at, at, label, size), self._add)

    def fit_in(self, region: Boxes) -> None:
        self.ask(
            partial(tasks.fit_in, self._session.in_file(region), self._editing.new_label), self._add
        )

    def add_drawn(self, box: Boxes) -> None:
        self._selected_then = self._session.selected_ids
        self._add(
            self._session.in_file(box).changed(labels=[self._editing.new_label or UNLABELLED])
        )

    def refit(self) -> None:
        entries = self._session.selection
        self.ask(partial(tasks.refit, as_boxes(entries)), partial(self._replace, entries))

    def ask(self, task: Callable[..., Any], on_done: Callable[[Any], None]) -> None:
        """The task is given the scan's source. Its answer is dropped if another is open by then."""
        assert self._session.scan is not None
        self._selected_then = self._session.selected_ids
        self._waiting.append((self._session.scan, task, on_done))
        if len(self._waiting) == 1:
            self._start()
        if task is not tasks.prepare_fitting:
            self.said.emit(
                "Fitting, once the model is free…" if self._runner.job.is_busy else "Fitting…"
            )

    def _start(self) -> None:
        while self._waiting and self._waiting[0][0] is not self._session.scan:
            self._drop(self._waiting.popleft())
        if self._waiting:
            scan, task, _ = self._waiting[0]
            self._runner.fit(partial(task, scan.source), self._finish, self._finish)

    def _finish(self, answer: object) -> None:
        if self._session.is_dragging:
            QTimer.singleShot(RETRY_MILLISECONDS, self, partial(self._finish, answer))
        elif self._waiting:
            scan, _, on_done = request = self._waiting[0]
            try:
                if isinstance(answer, BoxwrightError):
                    self.said.emit(f"No box: {answer}")
                elif scan is self._session.scan:
                    on_done(answer)
                else:
                    self._drop(request)
            finally:
                self._waiting.popleft()
                self._start()

    def _notice_a_stop(self) -> None:
        while self._waiting and not self._runner.has_worker:
            self._drop(self._waiting.popleft())

    def _drop(self, request: Request) -> None:
        scan, task, _ = request
        if task is not tasks.prepare_fitting:
            self.told.emit(f"a box for {scan.path.name} was not fitted in time, and was not added")

    def _add(self, box: Boxes) -> None:
        """It is selected, unless the user has gone on to another box."""
        session, before = self._session, self._session.selected_ids
        session.add(box)
        if before != self._selected_then:
            session.select(*before)
        else:
            self._selected_then = session.selected_ids
        self.said.emit(f"Added: {box.labels[0]}")

    def _replace(self, entries: list[Annotation], fitted: list[Boxes | None]) -> None:
        document = self._session.document
        for entry, box in zip(entries, fitted, strict=True):
            if box is not None and self._session.is_as_it_was(entry):
                document = document.reshaping([entry.id], box)
        self._session.commit(document)
        self.said.emit("" if all(fitted) else "A box with no object in it is left as it is.")
