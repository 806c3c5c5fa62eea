"""What a run leaves beside its labels: a manifest for programs, and a report for people."""

import base64
import heapq
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.batch import work
from boxwright_core.batch.job import MANIFEST, REPORT, Job, Summary
from boxwright_core.batch.ledger import Entry, Ledger
from boxwright_core.batch.manifest import read_manifest
from boxwright_core.batch.pools import Pool
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import class_colour
from boxwright_core.engine.tally import Tally
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import write_atomically
from boxwright_core.formats.datasets import LabelledScan, find_labelled_scans
from boxwright_core.formats.labels import NATIVE

MOST_THUMBNAILS, SCORE_BINS, CURVE_POINTS, TALLIED_AT_ONCE = 120, 20, 51, 100


def write_records(
    job: Job, outputs: Mapping[Path, Path], ledger: Ledger, summary: Summary, pool: Pool
) -> None:
    """They list earlier runs' scans too. They hold no times, so the same work gives one result."""
    lines, doubts, histograms = list[str](), dict[Path, float](), dict[str, Any]()
    for output in ledger.outputs():
        entry = _entry(ledger, output)
        summary.counts.update(entry.counts)
        doubts[output] = entry.doubt
        for label, score in zip(entry.labels, entry.scores, strict=True):
            bins = histograms.setdefault(label, [0] * SCORE_BINS)
            bins[min(int(score * SCORE_BINS), SCORE_BINS - 1)] += 1
        facts = {"format": entry.format, "model": entry.origin, "reading": entry.reading}
        place = {"scan": entry.scan, "output": output.relative_to(job.out).as_posix()}
        lines.append(
            json.dumps(
                place | facts | {"frame": entry.frame, "counts": entry.counts, "doubt": entry.doubt}
            )
        )
    failures = [
        {"scan": str(s.absolute()), "cause": cause} for s, cause in summary.failures.items()
    ]
    head = {
        "format": "boxwright-run",
        "version": 1,
        "boxwright": version("boxwright"),
        "recipe": asdict(job.recipe)
        | {"settings": dict(job.recipe.settings), "format": job.format},
        "total": summary.total,
        "left": summary.left,
        "counts": dict(summary.counts.most_common()),
        "failures": failures,
    }
    # One line a scan, and no object for each in memory.
    scans = ",\n  ".join(lines)
    text = f'{json.dumps(head, indent=1)[:-2]},\n "scans": [\n  {scans}\n ]\n}}\n'
    summary.manifest, summary.report = job.out / MANIFEST, job.out / REPORT
    write_atomically(summary.manifest, text.encode())
    doubtful = heapq.nlargest(MOST_THUMBNAILS, doubts, key=doubts.__getitem__)
    cards = [_card(job, output, ledger) for output in doubtful]
    curves = [] if summary.left else _curves(job, outputs, ledger, pool)
    page = _page(run=head, done=len(lines), histograms=histograms, cards=cards, curves=curves)
    write_atomically(summary.report, page.encode(errors="replace"))


def _entry(ledger: Ledger, output: Path) -> Entry:
    entry = ledger.entry(output)
    assert entry is not None
    return entry


def _card(job: Job, output: Path, ledger: Ledger) -> dict[str, Any]:
    entry, picture = _entry(ledger, output), base64.b64encode(ledger.thumbnail(output)).decode()
    name = (output.parent.relative_to(job.out) / Path(entry.scan).name).as_posix()
    return {"name": name, "entry": entry, "picture": picture}


def _curves(job: Job, outputs: Mapping[Path, Path], ledger: Ledger, pool: Pool) -> list[Any]:
    labelled, total = _labelled(job, outputs, ledger), None
    while some := list(islice(labelled, TALLIED_AT_ONCE)):
        part: Tally = pool.submit(partial(work.tally, some)).result()
        total = total or Tally(part.thresholds)
        total.absorb(part)
    return [_curve(total, key) for key in sorted(total.names)] if total else []


def _labelled(
    job: Job, outputs: Mapping[Path, Path], ledger: Ledger
) -> Iterator[tuple[Boxes, Boxes, Floats, bool]]:
    """With the scans' own labels, not any run's exports. `boxwright eval` names unclear ones."""

    @cache
    def exports(out: Path) -> set[Path]:
        with suppress(BoxwrightError):
            return {out / one.output for one in read_manifest(out / MANIFEST)}
        return set()

    for folder in filter(Path.is_dir, job.inputs):
        found: list[LabelledScan] = []
        with suppress(BoxwrightError):
            found = find_labelled_scans(folder, takes_first=True)
        for one in (one for one in found if one.scan in outputs and not one.unchecked):
            output = outputs[one.scan]
            is_export = any(
                one.labels.resolve() in exports(home) for home in one.labels.resolve().parents
            )
            if ledger.entry(output) and (one.format is NATIVE or not is_export):
                boxes, entry = ledger.candidates(output).boxes(), _entry(ledger, output)
                with suppress(BoxwrightError):
                    yield (
                        boxes,
                        one.boxes(),
                        np.array(entry.file_from_working),
                        one.format.has_headings,
                    )


def _curve(tally: Tally, key: str) -> dict[str, Any]:
    (recall, precision), steps = tally.curve(key), np.linspace(0, 1, CURVE_POINTS)
    lines = []
    for column, area in enumerate(tally.average_precision(key)):
        heights = np.append(precision[:, column], 0)[np.searchsorted(recall[:, column], steps)]
        points = " ".join(
            f"{100 * x:.0f},{100 - 100 * y:.1f}" for x, y in zip(steps, heights, strict=True)
        )
        lines.append({"threshold": tally.thresholds[column], "area": area, "points": points})
    return {"name": tally.names[key], "objects": tally.objects[key], "lines": lines}


def _page(**facts: Any) -> str:
    import jinja2  # slow to import

    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return pages.get_template("report.html").render(facts, colour=class_colour)
