"""The page that a run leaves beside its labels, for people."""

import base64
import heapq
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.batch import work
from boxwright_core.batch.job import MANIFEST, REPORT, Job, Summary
from boxwright_core.batch.ledger import Entry, Ledger
from boxwright_core.batch.manifest import heading, read_manifest
from boxwright_core.batch.pools import Pool
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import class_colour
from boxwright_core.engine.tally import Tally
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import write_atomically
from boxwright_core.formats.datasets import LabelledScan, find_labelled_scans
from boxwright_core.formats.labels import NATIVE

MOST_THUMBNAILS, SCORE_BINS, CURVE_POINTS, TALLIED_AT_ONCE = 120, 20, 51, 100


def write_report(
    job: Job, outputs: Mapping[Path, Path], ledger: Ledger, summary: Summary, pool: Pool
) -> Path:
    """It covers earlier runs' scans too, and holds no times, so the same work gives one result."""
    done, histograms = 0, dict[str, list[int]]()
    for _, entry in ledger.entries():
        done += 1
        for label, score in zip(entry.labels, entry.scores, strict=True):
            bins = histograms.setdefault(label, [0] * SCORE_BINS)
            bins[min(int(score * SCORE_BINS), SCORE_BINS - 1)] += 1
    doubtful = heapq.nlargest(MOST_THUMBNAILS, ledger.entries(), key=lambda pair: pair[1].doubt)
    page = _page(
        run=heading(job, summary),
        done=done,
        histograms=histograms,
        cards=[_card(job, output, entry, ledger) for output, entry in doubtful],
        curves=[] if summary.left else _curves(job, outputs, ledger, pool),
    )
    write_atomically(path := job.out / REPORT, page.encode(errors="replace"))
    return path


def _card(job: Job, output: Path, entry: Entry, ledger: Ledger) -> dict[str, Any]:
    name = (output.parent.relative_to(job.out) / Path(entry.scan).name).as_posix()
    picture = base64.b64encode(ledger.thumbnail(output)).decode()
    return {"name": name, "entry": entry, "picture": picture}


def _curves(job: Job, outputs: Mapping[Path, Path], ledger: Ledger, pool: Pool) -> list[Any]:
    total = None
    for some in batched(_labelled(job, outputs, ledger), TALLIED_AT_ONCE, strict=False):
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

    def is_export(labels: Path) -> bool:
        return any(labels in exports(home) for home in labels.parents)

    for folder in filter(Path.is_dir, job.inputs):
        found: list[LabelledScan] = []
        with suppress(BoxwrightError):
            found = find_labelled_scans(folder, takes_first=True)
        for one in (one for one in found if one.scan in outputs and not one.unchecked):
            entry = ledger.entry(output := outputs[one.scan])
            if entry and (one.format is NATIVE or not is_export(one.labels.resolve())):
                boxes, frame = ledger.candidates(output).boxes(), np.array(entry.file_from_working)
                with suppress(BoxwrightError):
                    yield boxes, one.boxes(), frame, one.format.has_headings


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
