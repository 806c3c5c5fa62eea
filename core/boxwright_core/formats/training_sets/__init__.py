"""Whole training sets, in the layouts that other projects train from."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from boxwright_core.errors import BoxwrightError, row_named
from boxwright_core.files import as_json, refusing, write_atomically
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.formats.labels import ExportReport
from boxwright_core.formats.labels.records import class_numbers
from boxwright_core.formats.labels.report import combined
from boxwright_core.formats.training_sets import kitti, lidar, votenet
from boxwright_core.formats.training_sets.sample import SPLITS, Sample
from boxwright_core.words import counted, unchecked_warning


@dataclass(frozen=True)
class Layout:
    id: str
    title: str
    write: Callable[[Sample, Path], ExportReport]
    finish: Callable[[Sequence[Sample], Path], None] = lambda samples, root: None


LAYOUTS = (
    Layout("kitti", "KITTI", kitti.write),
    Layout("openpcdet", "OpenPCDet custom data set", lidar.write_openpcdet),
    Layout("mmdet3d", "mmdetection3d custom data set", lidar.write_mmdet3d, lidar.write_infos),
    Layout("votenet", "VoteNet SUN RGB-D", votenet.write),
)


def export_training_set(
    scans: Sequence[LabelledScan],
    out: Path,
    layout_id: str,
    *,
    validation: float = 0.2,
    seed: int = 0,
    classes: Sequence[str] = (),
    track: Callable[[Sequence[Sample]], Iterable[Sample]] = iter,
) -> ExportReport:
    """`out` appears whole or not at all. `classes` come first in the numbering."""
    with refusing(out, "write"):
        layout = _layout(layout_id)
        if out.exists() and any(out.iterdir()):
            raise BoxwrightError("it is not empty, and old files would mix with the new splits")
        if not 0 <= validation <= 1:
            raise BoxwrightError("the share for validation must be from 0 to 1")
    samples, notes = _samples(scans, validation, seed, classes)
    with refusing(out, "write"):
        target = out.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        workplace = TemporaryDirectory(prefix=".", suffix=".part", dir=target.parent)
    with workplace as folder:
        root = Path(folder, target.name)
        reports = [layout.write(sample, root) for sample in track(samples)]
        layout.finish(samples, root)
        _write_lists(samples, root)
        with refusing(out, "write"):
            if target.exists():
                target.rmdir()
            root.rename(target)
    notes += [note for sample in samples for note in sample.notes]
    notes += [note for report in reports for note in report.notes]
    changes = combined(report.changes for report in reports)
    boxes = sum(report.boxes for report in reports)
    return ExportReport(out, layout.id, boxes, changes, _summed_up(notes))


def _layout(layout_id: str) -> Layout:
    return row_named(layout_id, {layout.id: layout for layout in LAYOUTS}, "training set layout")


def _samples(
    scans: Sequence[LabelledScan], validation: float, seed: int, classes: Sequence[str]
) -> tuple[list[Sample], list[str]]:
    imported = [scan.imported() for scan in scans]
    labels = sorted({e.label for one in imported for e in one.document.visible})
    _, names = class_numbers(labels, classes)
    ids = [scan.scan.stem for scan in scans]
    # KITTI's and VoteNet's loaders take only six digits for a name.
    if len(set(ids)) < len(ids) or not all(re.fullmatch("[0-9]{6}", name) for name in ids):
        ids = [f"{number:06d}" for number in range(len(scans))]
    count = round(validation * len(ids))
    if 0 < validation < 1:  # each split gets a scan, and training comes first
        count = min(max(count, 1), len(ids) - 1)
    held_out = set(random.Random(seed).sample(ids, count))
    samples = [
        Sample(name, SPLITS[name in held_out], scan, one.document, names, list(one.notes))
        for name, scan, one in zip(ids, scans, imported, strict=True)
    ]
    unchecked = sum(scan.unchecked for scan in scans)
    return samples, [unchecked_warning(unchecked)] if unchecked else []


def _write_lists(samples: Sequence[Sample], root: Path) -> None:
    for split in (*SPLITS, "trainval"):
        ids = "".join(f"{sample.id}\n" for sample in samples if sample.split in split)
        write_atomically(root / "ImageSets" / f"{split}.txt", ids.encode())
    sources = {s.id: {"scan": s.source.scan.as_posix(), "offset": s.offset} for s in samples}
    classes = samples[0].classes if samples else []
    write_atomically(root / "sources.json", as_json({"classes": classes, "scans": sources}))


def _summed_up(notes: list[str]) -> tuple[str, ...]:
    counts = Counter(notes)
    return tuple(note if n == 1 else f"{note} ({counted(n, 'scan')})" for note, n in counts.items())
