"""New boxes from clicks and sketches, and tighter ones from old. The worker fits them."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from boxwright.gui.editing import Editing
from boxwright.gui.runner import Runner
from boxwright.gui.session import OpenScan, Session
from boxwright_core.annotation.document import Annotation, as_boxes
from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, Boxes
from boxwright_core.engine import tasks
from boxwright_core.errors import BoxwrightError
from boxwright_core.transforms import transform_points

Request = tuple[OpenScan, Callable[..., Any], Callable[[Any], None]]


class Making(QObject):
    said = Signal(str)

    def __init__(self, session: Session, editing: Editing, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._editing, self._runner = session, editing, runner
        self._waiting: deque[Request] = deque()
        """Clicks that come faster than their answers are all kept."""
        runner.fitting.busy_changed.connect(self._notice_a_stop)

    def prepare(self) -> None:
        """So that the first click on a scan is as quick as the others."""
        if self._session.scan is not None and not self._session.scan.scene.frame.problem:
            self.ask(tasks.prepare_fitting, lambda _: None)

    def fit_at(self, point: Floats) -> None:
        session, label = self._session, self._editing.new_label
        assert session.scan is not None
        boxes = session.working(session.shown)
        within = abs((point - boxes.centers)[:, None] @ boxes.rotations())[:, 0] <= boxes.sizes / 2
        if label is None and within.all(axis=1).any():
            self.said.emit(
                "That point is in a box already. Choose a class to put another one there."
            )
            return
        at = transform_points(session.scan.scene.file_from_working, point)
        size = None if label is None else session.book.find(label).size
        self.ask(partial(tasks.fit_at, at, label, size), self._add)

    def fit_in(self, region: Boxes) -> None:
        self.ask(
            partial(tasks.fit_in, self._session.in_file(region), self._editing.new_label), self._add
        )

    def add_drawn(self, box: Boxes) -> None:
        self._add(
            self._session.in_file(box).changed(labels=[self._editing.new_label or UNLABELLED])
        )

    def refit(self) -> None:
        entries = self._session.selection
        self.ask(partial(tasks.refit, as_boxes(entries), False), partial(self._replace, entries))

    def ask(self, task: Callable[..., Any], on_done: Callable[[Any], None]) -> None:
        """The task is given the scan's source. Its answer is dropped if another is open by then."""
        assert self._session.scan is not None
        self._waiting.append((self._session.scan, task, on_done))
        if len(self._waiting) == 1:
            self._start()

    def _start(self) -> None:
        while self._waiting and self._waiting[0][0] is not self._session.scan:
            self._waiting.popleft()
        if self._waiting:
            scan, task, _ = self._waiting[0]
            self._runner.fit(partial(task, scan.source), self._finish, self._finish)

    def _finish(self, answer: object) -> None:
        scan, _, on_done = self._waiting[0]
        if isinstance(answer, BoxwrightError):
            self.said.emit(f"No box: {answer}")
        elif scan is self._session.scan:
            on_done(answer)
        self._waiting.popleft()
        self._start()

    def _notice_a_stop(self) -> None:
        if not self._runner.has_worker:
            self._waiting.clear()

    def _add(self, box: Boxes) -> None:
        self._session.add(box)
        self.said.emit(f"Added: {box.labels[0]}")

    def _replace(self, entries: list[Annotation], fitted: list[Boxes | None]) -> None:
        """A box that has been changed or locked meanwhile is left as it is."""
        document = self._session.document
        for entry, box in zip(entries, fitted, strict=True):
            if (
                box is not None
                and document.find(entry.id) == entry
                and entry.id not in self._session.locked
            ):
                document = document.reshaping([entry.id], box)
        self._session.commit(document)
