"""The window's end of the worker process."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from boxwright.gui.background import Background
from boxwright_core.engine import tasks
from boxwright_core.engine.worker import Report, Task, Worker
from boxwright_core.errors import BoxwrightError


class Runner(QObject):
    loaded = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Background(self)
        self.warming = Background(self)
        self.fitting = Background(self)
        self.aside = Background(self)
        self._worker: Worker | None = None
        self._choice: tasks.Choice | None = None

    def prepare(self, choice: tasks.Choice) -> None:
        """Have the worker load these weights now, so that they are ready when wanted."""
        self._choice = choice
        run = self.in_worker(partial(tasks.warm_up, choice))
        self.warming.start(run, self.loaded.emit)

    def start[Result](
        self,
        task: Task[Result],
        on_done: Callable[[Result], None],
        on_progress: Report = lambda progress: None,
        on_failure: Callable[[BoxwrightError], None] | None = None,
    ) -> None:
        self.job.start(self.in_worker(task), on_done, on_progress, on_failure)

    def fit[Result](
        self,
        task: Task[Result],
        on_done: Callable[[Result], None],
        on_failure: Callable[[BoxwrightError], None],
    ) -> None:
        """Beside a job, whose turn it waits for."""
        self.fitting.start(self.in_worker(task), on_done, on_failure=on_failure)

    def ask_aside[Result](self, task: Task[Result], on_done: Callable[[Result], None]) -> None:
        """Something so quick that the window does not count as busy."""
        self.aside.start(self.in_worker(task), on_done)

    def in_worker[Result](self, task: Task[Result]) -> Task[Result]:
        return partial(self._living_worker().run, task)

    @property
    def has_worker(self) -> bool:
        return self._worker is not None

    def cancel(self) -> None:
        if self.job.is_busy:
            self._restart()

    def drop_abandoned_work(self) -> None:
        """Only killing the worker stops it, so it runs on if another answer is awaited."""
        if not any(job.is_busy for job in (self.job, self.fitting, self.aside)):
            self._restart()

    def shut_down(self) -> None:
        self.job.abandon()
        self.warming.abandon()
        self.aside.abandon()
        if self._worker is not None:
            self._worker.stop()
            self._worker = None
        self.fitting.abandon()

    def _restart(self) -> None:
        self.shut_down()
        if self._choice is not None:
            self.prepare(self._choice)

    def _living_worker(self) -> Worker:
        if self._worker is None or not self._worker.is_alive:
            self._worker = Worker()
        return self._worker
