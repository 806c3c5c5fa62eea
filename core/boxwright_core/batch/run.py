"""A batch run. Workers only read and detect, and all writing is done here, in the scans' order."""

import hashlib
import os
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import read_document
from boxwright_core.batch import pools, work
from boxwright_core.batch.job import Job, Progress, Summary
from boxwright_core.batch.ledger import Entry, Ledger, has_ledger, ledger_of
from boxwright_core.batch.manifest import write_manifest
from boxwright_core.batch.report import write_report
from boxwright_core.engine.folders import plan_outputs, write_detections
from boxwright_core.engine.tasks import Source
from boxwright_core.engine.worker import Crashed
from boxwright_core.errors import BoxwrightError, check_share
from boxwright_core.files import remove_drafts
from boxwright_core.formats.labels import NATIVE, LabelFile, label_format

Findings = list[work.Finding | str]
SCANS_A_WORKER, BYTES_A_WORKER = 8, 2**25  # less does not repay its start
AHEAD = 3
LARGE_FILE = 2**28  # such scans are read one at a time


def run_batch(
    job: Job,
    report: Callable[[Progress], None] = lambda progress: None,
    cancelled: threading.Event | None = None,
) -> Summary:
    """One file starts no records in a folder. A cancelled one leaves those of what it did."""
    check_share(job.recipe.min_score, "the least score")
    if not job.inputs:
        raise BoxwrightError("there is nothing to detect in")
    outputs = plan_outputs(job.inputs, job.out, label_format(job.format))
    is_alone, start = list(outputs) == list(job.inputs[:1]) and not has_ledger(job.out), time.time()
    fingerprint = job.recipe.fingerprint()
    with ledger_of(job.out, is_kept=not is_alone) as ledger:
        run = _Run(
            job, outputs, ledger, fingerprint, is_alone, report, cancelled or threading.Event()
        )
        with closing(run.pool):
            run.detect_all()
            if not is_alone:
                run.write_records()
    if not is_alone:
        remove_drafts({job.out, *(output.parent for output in outputs.values())}, before=start)
    return run.summary


class _Run:
    def __init__(
        self,
        job: Job,
        outputs: dict[Path, Path],
        ledger: Ledger,
        fingerprint: str,
        is_alone: bool,
        report: Callable[[Progress], None],
        cancelled: threading.Event,
    ) -> None:
        self.summary = Summary(len(outputs))
        self._job, self._outputs, self._ledger = job, outputs, ledger
        self._fingerprint, self._is_alone = fingerprint, is_alone
        self._report, self._cancelled = report, cancelled
        self._times: deque[float] = deque(maxlen=200)
        self._stamps = {scan: self._stamp(scan) for scan in outputs}  # before they are read
        self._due = [scan for scan in outputs if self._is_due(scan)]
        sizes = [scan.stat().st_size for scan in self._due if scan.is_file()]
        self._has_large = max(sizes, default=0) > LARGE_FILE
        workers = min(max(len(sizes) // SCANS_A_WORKER, sum(sizes) // BYTES_A_WORKER), len(sizes))
        self.pool: pools.Pool = pools.Inline()
        if job.cluster:
            self.pool = pools.Cluster(job.cluster, job.recipe.device)
        elif not is_alone:
            self.pool = pools.Processes(1 if self._has_large else workers)

    def detect_all(self) -> None:
        due = set(self._due)
        for scan in (scan for scan in self._outputs if scan not in due):
            self.summary.skipped += 1
            self._tell(scan, is_skipped=True)
        for scan, found in self._findings() if due else ():
            self._times.append(time.perf_counter())
            try:
                if isinstance(found, str):
                    raise BoxwrightError(found)
                self._write(scan, found)
            except BoxwrightError as error:
                self.summary.failures[scan] = str(error)
                self._tell(scan, problem=str(error))

    def write_records(self) -> None:
        job, ledger, summary = self._job, self._ledger, self.summary
        for _, entry in ledger.entries():
            summary.counts.update(entry.counts)
        summary.manifest = write_manifest(job, ledger, summary)
        summary.report = write_report(job, self._outputs, ledger, summary, self.pool)

    def _findings(self) -> Iterator[tuple[Path, work.Finding | str]]:
        check = partial(work.batch_size, self._job.recipe, self._fingerprint)
        first, *_ = [self.pool.submit(check) for _ in range(self.pool.width)]  # starts them all
        if not self._wait_for(first):
            return
        size, due = 1 if self._has_large else first.result(), iter(self._due)
        running: deque[tuple[list[Path], Future[Findings]]] = deque()
        while True:
            while len(running) < AHEAD * self.pool.width and (scans := list(islice(due, size))):
                running.append((scans, self._submit(scans)))
            if not running or not self._wait_for(running[0][1]):
                return
            scans, future = running.popleft()
            if future.exception() is None:
                yield from zip(scans, future.result(), strict=True)
            else:  # one of them is to blame, or the process was killed from outside
                for scan in scans:
                    if self._wait_for(again := self._submit([scan])):
                        yield scan, _only_finding(scan, again)

    def _submit(self, paths: Sequence[Path]) -> Future[Findings]:
        place = Path.absolute if self._job.cluster else Path
        scans = [Source(place(path), tuple(self._reading(path).items())) for path in paths]
        recipe = self._job.recipe
        return self.pool.submit(
            partial(work.detect, recipe, self._fingerprint, scans, self._is_alone)
        )

    def _wait_for(self, future: Future[Any]) -> bool:
        while not self._cancelled.is_set() and not wait([future], timeout=0.1).done:
            pass
        return not self._cancelled.is_set()

    def _reading(self, scan: Path) -> dict[str, Any]:
        return {name: value for name, value in self._job.reading(scan).items() if value is not None}

    def _stamp(self, scan: Path) -> str:
        """Changes with whatever the output depends on."""
        facts = scan.stat() if scan.is_file() else None
        of_file = facts and (facts.st_size, facts.st_mtime_ns)
        reading = sorted(self._reading(scan).items())
        words = repr((self._fingerprint, self._job.format, of_file, reading))
        return hashlib.sha256(words.encode()).hexdigest()[:24]

    def _is_due(self, scan: Path) -> bool:
        output, entry = self._outputs[scan], self._ledger.entry(self._outputs[scan])
        if entry is None or not os.access(output, os.F_OK):
            return True
        if (earlier := Path(entry.scan)).exists() and scan.exists() and not scan.samefile(earlier):
            raise BoxwrightError(f"{output} is of {earlier}; choose another folder for {scan}")
        is_changed = entry.fingerprint != self._stamps[scan] or earlier != scan.absolute()
        return is_changed or (self._job.overwrite and entry.written != _digest(output))

    def _write(self, scan: Path, found: work.Finding) -> None:
        output, boxes, target = self._outputs[scan], found.boxes, label_format(self._job.format)
        earlier, before = self._ledger.entry(output), _digest(output)
        is_untouched = earlier is not None and earlier.written == before
        may_replace = self._job.overwrite or (is_untouched and target is not NATIVE)
        file = LabelFile(output, scan)
        held, export = write_detections(boxes, found.origin, found.frame, file, target, may_replace)
        after = _digest(output)
        entry = self._entry(scan, found, after if is_untouched or after != before else "")
        candidates = Document().adding(found.candidates, found.origin)
        self._ledger.note(output, entry, candidates, found.thumbnail)
        self.summary.detected += 1
        notes = [f"{scan}: {found.assumed}"]
        if export and (export.changes.shift or export.changes.renamed):
            notes.append(str(export))
        is_spared = target is NATIVE and not may_replace and after == before
        if is_spared and len(boxes) and read_document(output).is_checked:
            notes.append(f"{output} is checked, and is left as it is; --overwrite adds predictions")
        counts = dict(Counter(held.labels).most_common())
        running = f"{found.origin} on {found.device}"
        self._tell(scan, counts=counts, running=running, notes=notes, why_empty=found.why_empty)

    def _entry(self, scan: Path, found: work.Finding, written: str) -> Entry:
        boxes = found.boxes
        return Entry(
            scan=str(scan.absolute()),
            fingerprint=self._stamps[scan],
            written=written,
            format=label_format(self._job.format).id,
            reading=self._reading(scan),
            origin=found.origin,
            frame=str(found.frame),
            file_from_working=found.frame.file_from_working.tolist(),
            labels=boxes.labels,
            scores=boxes.scores.round(3).tolist(),
            doubt=found.doubt,
        )

    def _tell(self, scan: Path, **facts: Any) -> None:
        summary, times = self.summary, self._times
        rate = (len(times) - 1) / (times[-1] - times[0] + 1e-9) if times else 0.0
        done = summary.total - summary.left
        self._report(Progress(scan, self._outputs[scan], done, summary.total, rate, **facts))


def _only_finding(scan: Path, future: Future[Findings]) -> work.Finding | str:
    try:
        return future.result()[0]
    except Crashed as error:
        return f"cannot read {scan}: it crashes its reader or the model, and {error}"
    except BoxwrightError as error:
        return f"cannot detect in {scan}: {error}"


def _digest(path: Path) -> str:
    with suppress(OSError):  # one that cannot be read says so when it is written
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return ""
