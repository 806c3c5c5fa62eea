"""Label files out. Each is read back and compared before anything on disk changes."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from boxwright_core.annotation import store
from boxwright_core.annotation.document import Document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import StrPath, read_limited, write_atomically
from boxwright_core.formats.labels import votenet
from boxwright_core.formats.labels.label_file import LabelFile, UnclearFrameError, handling
from boxwright_core.formats.labels.reading import LabelWarning, described
from boxwright_core.formats.labels.report import Changes, ExportReport, compare
from boxwright_core.formats.labels.table import NATIVE, USUAL_BY_SUFFIX, LabelFormat, label_format

SLIGHT_TURN = 2.0
"""In degrees. A car's sensors lean against each other by less, so KITTI's boxes stay within it."""


@dataclass(frozen=True)
class _Export:
    files: dict[Path, bytes]
    """Those that have to change."""
    report: ExportReport


def export_labels(
    document: Document,
    file: LabelFile,
    format: str | None = None,
    *,
    overwrite: bool = True,
    lossy: bool = True,
) -> ExportReport:
    """Without `overwrite`, other labels are not replaced. Without `lossy`, no box is turned."""
    with handling(file.path, "write"):
        entry = label_format(format or _format_by_ending(file.path))
        export = _prepare(document, file, entry)
        if not lossy and (changes := export.report.changes).turn > SLIGHT_TURN:
            what = "heading" if "headings" in changes.lost else "pitch or roll"
            raise BoxwrightError(f"the format {entry.id} cannot hold a box's {what}")
        if not overwrite and file.path in export.files and file.path.exists():
            raise BoxwrightError("it holds other labels; choose another folder, or --overwrite")
    for path, data in export.files.items():
        write_atomically(path, data)
    return export.report


def write_labels(
    boxes: Boxes,
    path: StrPath,
    format: str | None = None,
    *,
    scan: StrPath | None = None,
    calibration: StrPath | None = None,
    classes: Sequence[str] = (),
    lossy: bool = False,
) -> ExportReport:
    """Write `boxes` to `path`, replacing it in one step. By default its ending says how."""
    if not isinstance(boxes, Boxes):
        raise TypeError(f"write_labels takes Boxes first, not {type(boxes).__name__}")
    file = described(path, scan, None, calibration, classes)
    report = export_labels(Document().adding(boxes), file, format, lossy=lossy)
    if report.changes.shift or report.changes.renamed:
        warnings.warn(str(report), LabelWarning, stacklevel=2)
    return report


def _prepare(document: Document, file: LabelFile, entry: LabelFormat) -> _Export:
    if file.scan is not None and file.path.resolve() == file.scan.resolve():
        raise BoxwrightError("it is the scan itself")
    if entry is not NATIVE and file.path.name.lower().endswith(store.SUFFIX):
        raise BoxwrightError("that name is for a scan's own document")
    exists = file.path.exists()
    file = replace(file, data=read_limited(file.path) if exists else b"", notes=[])
    data = entry.encode(document, file)
    # A list of class names is on disk only afterwards.
    classes = votenet.names_after(document, file) if entry.family == "votenet" else file.classes
    scan = file.scan or Path(file.scan_name)
    back = entry.decode(LabelFile(file.path, scan, None, file.calibration, classes, data))
    if len(back.visible) != len(document.visible):
        raise BoxwrightError(f"some of the boxes would not read back from {entry.id}")
    files = entry.companions(document, file)  # first, so that no file has a class that is unlisted
    if not exists or (data != file.data and not _holds_already(file, entry, back)):
        files[file.path] = data
    changes = compare(document, back)
    return _Export(
        files, ExportReport(file.path, entry.id, len(back.visible), changes, tuple(file.notes))
    )


def _holds_already(file: LabelFile, entry: LabelFormat, document: Document) -> bool:
    """Whether the file says the same in other bytes. If so it stays, with all else that it has."""
    if entry is NATIVE or not entry.readable:
        return False
    try:
        with handling(file.path, "read"):
            earlier = entry.decode(replace(file, scan=None, frame=None, notes=[]))
    except UnclearFrameError:
        raise BoxwrightError("it holds the labels of several scans, which would be lost") from None
    except BoxwrightError:
        return False
    return len(earlier.visible) == len(document.visible) and (
        compare(earlier, document) == compare(document, earlier) == Changes()
    )


def _format_by_ending(path: Path) -> str:
    if path.suffix.lower() not in USUAL_BY_SUFFIX:
        raise BoxwrightError("its ending does not settle the format, so name one")
    return USUAL_BY_SUFFIX[path.suffix.lower()]
