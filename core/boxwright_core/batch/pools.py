"""Where a batch run's tasks go: this process, a process for each core, or a Ray cluster."""

import os
import socket
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, LifoQueue
from typing import Any, Protocol

from boxwright_core.engine.worker import Crashed, Task, Worker
from boxwright_core.errors import BoxwrightError

MOST_WORKERS, SECONDS_TO_CONNECT = 8, 10
NO_RAY = "a cluster needs Ray; install Boxwright's ray extra, or: pip install ray"


class Pool(Protocol):
    width: int
    """How many tasks run at once."""

    def submit[Result](self, task: Task[Result]) -> Future[Result]:
        """If its process dies, the result is `Crashed`."""

    def close(self) -> None:
        """Whatever is still running is stopped."""


class Inline:
    """For one scan, which is not worth the start of a process."""

    width = 1

    def submit[Result](self, task: Task[Result]) -> Future[Result]:
        future = Future[Result]()
        future.set_result(_call(task))
        return future

    def close(self) -> None:
        pass


class Processes:
    """Each reads while another infers. One thread each gets more from the cores than sharing."""

    def __init__(self, most: int) -> None:
        cores = os.process_cpu_count() or 1
        self.width = max(min(most, cores, MOST_WORKERS), 1)
        self._threads, self._is_closed = max(cores // self.width, 1), False
        self._executor, self._idle = ThreadPoolExecutor(self.width), LifoQueue[Worker]()
        self._workers: list[Worker] = []

    def submit[Result](self, task: Task[Result]) -> Future[Result]:
        return self._executor.submit(self._run, task)

    def close(self) -> None:
        self._is_closed = True
        self._executor.shutdown(wait=False, cancel_futures=True)
        with ThreadPoolExecutor(self.width) as stoppers:
            list(stoppers.map(Worker.stop, self._workers))

    def _run[Result](self, task: Task[Result]) -> Result:
        try:
            worker = self._idle.get_nowait()
        except Empty:
            self._workers.append(worker := Worker(self._threads))
        if self._is_closed:
            worker.stop()
        try:
            return worker.run(task)
        finally:
            if worker.is_alive:
                self._idle.put(worker)


class Cluster:
    """Ray schedules, and retries the tasks of a worker or a node that is lost."""

    def __init__(self, address: str, device: str) -> None:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        try:
            import ray
        except ImportError as error:
            raise BoxwrightError(NO_RAY) from error
        self._ray, self._is_ours = ray, not ray.is_initialized()
        if self._is_ours:
            _connect(ray, address)
        resources = ray.cluster_resources()
        gpus = 0 if device.lower() == "cpu" else int(resources.get("GPU", 0))
        self.width = 2 * gpus or int(resources.get("CPU", 1))
        # Two to a GPU, so that one reads while the other infers. They stay, with their models.
        self._remote = ray.remote(num_cpus=1, num_gpus=0.5 * bool(gpus), max_calls=0)(_call)
        self._waiting = ThreadPoolExecutor(4 * self.width)
        if device.lower() == "cuda" and not gpus:
            self.close()
            raise BoxwrightError(f"cuda was asked for, but the cluster at {address} has no GPU")

    def submit[Result](self, task: Task[Result]) -> Future[Result]:
        return self._waiting.submit(self._fetch, self._remote.remote(task))

    def close(self) -> None:
        self._waiting.shutdown(wait=False, cancel_futures=True)
        if self._is_ours:
            self._ray.shutdown()

    def _fetch(self, reference: Any) -> Any:
        try:
            return self._ray.get(reference)
        except self._ray.exceptions.RayTaskError as error:
            raise BoxwrightError(str(error.cause)) from error
        except self._ray.exceptions.RayError as error:
            raise Crashed(f"its worker was lost ({type(error).__name__})") from error


def _connect(ray: Any, address: str) -> None:
    """Ray itself would try a wrong address for minutes, or take `local` to start a cluster."""
    try:
        if address != "auto":
            host, _, port = address.removeprefix("ray://").rpartition(":")
            socket.create_connection((host, int(port)), SECONDS_TO_CONNECT).close()
        ray.init(address, logging_level="error", log_to_driver=False)
    except (OSError, ValueError, OverflowError) as error:
        raise BoxwrightError(f"no Ray cluster answers at {address}; give HOST:PORT") from error


def _call[Result](task: Task[Result]) -> Result:
    return task(lambda progress: None)
