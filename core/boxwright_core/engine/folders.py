"""From scans, or from other label files, to label files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import DocumentStore
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.labels import (
    NATIVE,
    ExportReport,
    LabelFile,
    LabelFormat,
    export_labels,
    import_labels,
)
from boxwright_core.formats.labels.calibration import find_calibration
from boxwright_core.formats.scenes import find_scans
from boxwright_core.frame.finding import Frame


class Conversion(NamedTuple):
    source: LabelFile
    format_id: str | None
    output: Path


def plan_outputs(inputs: Iterable[Path], out: Path, label_format: LabelFormat) -> dict[Path, Path]:
    """Each scan's label file. A folder's tree is mirrored, and no two scans share a file."""
    outputs: dict[Path, Path] = {}
    for given in inputs:
        root, scans = (given, find_scans(given)) if given.is_dir() else (given.parent, [given])
        outputs |= {scan: _output(scan, root, out, label_format) for scan in scans}
    _refuse_clashes(outputs.items())
    return outputs


def plan_conversions(
    sources: Sequence[LabelFile],
    format_id: str | None,
    labels: Path | None,
    out: Path,
    target: LabelFormat,
) -> list[Conversion]:
    """A source is a label file, or a folder of scans. For one file, `out` may name the new one."""
    plan = []
    for source in sources:
        if source.path.is_dir():
            for found in find_labelled_scans(source.path, labels, format_id, usual=False):
                file = replace(source, path=found.labels, scan=found.scan)
                output = _output(found.scan, source.path, out, target)
                plan.append(Conversion(file, found.format.id, output))
        elif len(sources) == 1 and out.suffix and not out.is_dir():
            plan.append(Conversion(source, format_id, out))
        else:
            scan = Path(source.scan_name)
            plan.append(Conversion(source, format_id, _output(scan, scan.parent, out, target)))
    _refuse_clashes((conversion.source.path, conversion.output) for conversion in plan)
    return plan


def convert_file(conversion: Conversion, target: LabelFormat, overwrite: bool) -> ExportReport:
    source, format_id, output = conversion
    imported = import_labels(source, format_id)
    calibration = source.calibration or find_calibration(source)
    file = replace(source, path=output, calibration=calibration)
    report = export_labels(imported.document, file, target.id, overwrite=overwrite)
    return replace(report, notes=(*imported.notes, *report.notes))


def write_detections(
    boxes: Boxes,
    origin: str,
    frame: Frame,
    file: LabelFile,
    label_format: LabelFormat,
    overwrite: bool,
) -> tuple[Boxes, ExportReport | None]:
    """Returns what the file now holds. In a document, a person's work is kept.

    Only with `overwrite` are predictions added to one that is all checked.
    """
    if label_format is NATIVE:
        store = DocumentStore(file.path)
        store.load()
        if overwrite or not store.is_checked:
            store.predict(boxes, origin, frame.metre)
        return store.saved.boxes(), None
    # A leaning scan's boxes may be levelled for a format with no tilt, but not laid on their sides.
    lossy = label_format.has_headings and frame.up == "z"
    document = Document().adding(boxes, origin)
    return boxes, export_labels(document, file, label_format.id, overwrite=overwrite, lossy=lossy)


def _output(scan: Path, root: Path, out: Path, label_format: LabelFormat) -> Path:
    return out / scan.parent.relative_to(root) / label_format.folder / label_format.name_for(scan)


def _refuse_clashes(outputs: Iterable[tuple[Path, Path]]) -> None:
    writers: dict[str, Path] = {}
    for source, output in outputs:
        other = writers.setdefault(str(output).casefold(), source)  # some systems ignore case
        if other != source:
            raise BoxwrightError(f"{other} and {source} would both be written to {output}")
