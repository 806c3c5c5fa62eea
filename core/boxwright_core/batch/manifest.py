"""The list that a run leaves beside its labels, for programs, and the review queue made of it."""

import json
import os
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from boxwright_core.annotation.store import SUFFIX, DocumentStore, document_path
from boxwright_core.batch.job import MANIFEST, Job, Summary
from boxwright_core.batch.ledger import Entry, Ledger
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, read_text, refusing, write_atomically
from boxwright_core.formats.labels import LabelFile, import_labels


class Done(msgspec.Struct):
    scan: str
    output: str
    format: str
    model: str
    doubt: float
    reading: dict[str, Any] = {}


class Queued(NamedTuple):
    document: Path
    reading: dict[str, Any]


def write_manifest(job: Job, ledger: Ledger, summary: Summary) -> Path:
    """It lists earlier runs' scans too, and holds no times, so the same work gives one result."""
    # One line a scan, and no object for each in memory.
    scans = ",\n  ".join(_line(output.relative_to(job.out), e) for output, e in ledger.entries())
    head = json.dumps(heading(job, summary), indent=1).removesuffix("\n}")
    text = f'{head},\n "scans": [\n  {scans}\n ]\n}}\n'
    write_atomically(path := job.out / MANIFEST, text.encode())
    return path


def heading(job: Job, summary: Summary) -> dict[str, Any]:
    """All but the list of scans."""
    recipe = asdict(job.recipe) | {"settings": dict(job.recipe.settings), "format": job.format}
    failures = summary.failures.items()
    return {
        "format": "boxwright-run",
        "version": 1,
        "boxwright": version("boxwright"),
        "recipe": recipe,
        "total": summary.total,
        "left": summary.left,
        "counts": dict(summary.counts.most_common()),
        "failures": [{"scan": str(scan.absolute()), "cause": cause} for scan, cause in failures],
    }


def read_manifest(path: Path) -> list[Done]:
    with refusing(path), parsing("manifest"):
        listed = msgspec.convert(json.loads(read_text(path))["scans"], list[Done])
        home = path.parent.resolve()
        if any(not (home / one.output).resolve().is_relative_to(home) for one in listed):
            raise BoxwrightError("it names labels outside its own folder")
    return listed


def review_queue(manifest: Path) -> dict[Path, Queued]:
    """By scan, the least certain first. What was exported gets a document now."""
    queue = {}
    for one in sorted(read_manifest(manifest), key=lambda one: -one.doubt):
        scan, output = Path(one.scan), manifest.parent / one.output
        if os.access(scan, os.F_OK) and output.is_file():
            queue[scan] = Queued(document_path(scan, output.parent), one.reading)
            if not one.output.endswith(SUFFIX):
                _catch_up(DocumentStore(queue[scan].document), LabelFile(output, scan), one)
    if not queue:
        raise BoxwrightError(f"none of the scans of {manifest} is done and still where it was")
    return queue


def _line(output: Path, entry: Entry) -> str:
    return json.dumps(
        {
            "scan": entry.scan,
            "output": output.as_posix(),
            "format": entry.format,
            "model": entry.origin,
            "reading": entry.reading,
            "frame": entry.frame,
            "counts": entry.counts,
            "doubt": entry.doubt,
        }
    )


def _catch_up(store: DocumentStore, export: LabelFile, one: Done) -> None:
    if not store.path.exists() or store.path.stat().st_mtime_ns < export.path.stat().st_mtime_ns:
        store.load()
        if not store.is_checked:
            store.predict(import_labels(export, one.format).document.boxes(), one.model)
