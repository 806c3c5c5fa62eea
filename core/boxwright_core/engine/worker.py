"""A process of its own for torch and Taichi, which can be stopped or can crash alone."""

import contextlib
import multiprocessing
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from boxwright_core.errors import BoxwrightError

Result = TypeVar("Result")
Report = Callable[[Any], None]
Task = Callable[[Report], Result]
"""Anything that can be pickled, and that reports its progress as it runs."""

SECONDS_TO_EXIT = 3  # Taichi writes its cache of compiled kernels as it exits


class Worker:
    """Starts at once, and serves one task at a time until it is stopped."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self._turn = threading.Lock()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, task: Task[Result], report: Report) -> Result:
        """Blocks until the task is done, so call it from a thread that may wait."""
        with self._turn:
            try:
                self._pipe.send(task)
                while (message := self._pipe.recv())[0] == "progress":
                    report(message[1])
            except (EOFError, OSError) as error:
                self._process.join(SECONDS_TO_EXIT)
                raise BoxwrightError("the model's process ended unexpectedly") from error
        if message[0] == "failed":
            raise message[1]
        result: Result = message[1]
        return result

    def stop(self) -> None:
        """An idle process is let finish; a busy one is killed."""
        if self._turn.acquire(blocking=False):
            self._pipe.close()
            self._turn.release()
            self._process.join(SECONDS_TO_EXIT)
        self._process.kill()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    with contextlib.suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                pipe.send(("done", task(lambda progress: pipe.send(("progress", progress)))))
            except BoxwrightError as error:
                pipe.send(("failed", error))
            except Exception as error:
                pipe.send(
                    (
                        "failed",
                        BoxwrightError(f"the model failed with {type(error).__name__}: {error}"),
                    )
                )
