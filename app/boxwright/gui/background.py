"""Slow work on a thread, with its results brought back to the window's."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal

from boxwright_core.engine.worker import Report, Task
from boxwright_core.errors import BoxwrightError


class Background(QObject):
    """One job at a time: starting another, or `abandon`, silences the one before."""

    busy_changed = Signal()
    failed = Signal(str)
    _arrived = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: object | None = None
        self._arrived.connect(self._deliver)

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    def start[Result](
        self,
        task: Task[Result],
        on_done: Callable[[Result], None],
        on_progress: Report = lambda progress: None,
        on_failure: Callable[[BoxwrightError], None] | None = None,
    ) -> None:
        self._current = ticket = object()

        def post(receiver: Callable[[Any], None], value: object) -> None:
            if ticket is self._current:
                with suppress(RuntimeError):  # its owner has been deleted
                    self._arrived.emit(ticket, receiver, value)

        def last(receiver: Callable[[Any], None]) -> Callable[[Any], None]:
            def finish(value: object) -> None:
                self.abandon()
                receiver(value)

            return finish

        def work() -> None:
            try:
                post(last(on_done), task(lambda progress: post(on_progress, progress)))
            except BoxwrightError as error:
                post(last(on_failure or self._announce), error)
            except Exception as error:
                post(last(self.failed.emit), f"unexpected {type(error).__name__}: {error}")
                raise

        threading.Thread(target=work, daemon=True).start()
        self.busy_changed.emit()

    def _announce(self, error: BoxwrightError) -> None:
        self.failed.emit(str(error))

    def abandon(self) -> None:
        self._current = None
        self.busy_changed.emit()

    def _deliver(self, ticket: object, receiver: Callable[[Any], None], value: object) -> None:
        if ticket is self._current:
            receiver(value)
