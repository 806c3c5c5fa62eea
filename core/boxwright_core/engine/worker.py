"""A process of its own for torch and Taichi, which can be stopped or can crash alone."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from boxwright_core.errors import BoxwrightError
from boxwright_core.garbage import collect_garbage_rarely

Report = Callable[[Any], None]
type Task[Result] = Callable[[Report], Result]
"""Anything that can be pickled, and that reports its progress as it runs."""

SECONDS_TO_EXIT = 3  # Taichi writes its cache of compiled kernels as it exits
# Not multiprocessing, which would run the user's script a second time.
START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Crashed(BoxwrightError):
    """The process ended without an answer."""


class Worker:
    """Starts at once, and serves one task at a time until it is stopped."""

    def __init__(self, threads: int | None = None) -> None:
        limits = {} if threads is None else {"OMP_NUM_THREADS": str(threads)}
        self._process = subprocess.Popen(
            [sys.executable, "-c", START, *filter(None, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.stderr else subprocess.DEVNULL,  # a windowed Python has none
            env=os.environ | limits,
        )
        self._turn = threading.Lock()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run[Result](self, task: Task[Result], report: Report = lambda progress: None) -> Result:
        """Blocks until the task is done, so call it from a thread that may wait."""
        assert self._process.stdin and self._process.stdout
        with self._turn:
            try:
                _send(self._process.stdin, task)
                while (message := pickle.load(self._process.stdout))[0] == "progress":
                    report(message[1])
            except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
                self._end()
                status = self._process.returncode
                how = signal.strsignal(-status) if status < 0 else f"status {status}"
                raise Crashed(f"the worker process ended unexpectedly ({how})") from error
        if message[0] == "failed":
            raise message[1]
        result: Result = message[1]
        return result

    def stop(self) -> None:
        """An idle process is let finish; a busy one is killed."""
        if self._turn.acquire(blocking=False):
            self._end()
            self._turn.release()
        else:
            self._process.kill()

    def _end(self) -> None:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_EXIT)
        self._process.kill()
        self._process.wait()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    collect_garbage_rarely()
    if hasattr(os, "nice"):
        os.nice(4)  # the window comes first
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    with suppress(EOFError, OSError):
        while True:
            _send(answers, _outcome(pickle.load(sys.stdin.buffer), answers))


def _outcome(task: Task[Any], answers: IO[bytes]) -> tuple[str, Any]:
    try:
        return "done", task(lambda progress: _send(answers, ("progress", progress)))
    except BoxwrightError as error:
        return "failed", error
    except Exception as error:
        return "failed", BoxwrightError(f"unexpected {type(error).__name__}: {error}")


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
