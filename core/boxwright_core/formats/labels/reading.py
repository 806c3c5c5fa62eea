"""Label files in."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from boxwright_core.annotation.document import Document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import StrPath, read_limited
from boxwright_core.formats.labels.label_file import LabelFile, handling
from boxwright_core.formats.labels.recognition import format_of
from boxwright_core.formats.labels.table import LabelFormat


@dataclass(frozen=True)
class Imported:
    document: Document
    format: LabelFormat
    notes: tuple[str, ...]
    """What was left out or assumed."""

    def added_to(self, document: Document) -> Document:
        """The boxes keep their ids, unless the document has given some of those out."""
        entries = self.document.visible
        if any(entry.id < document.next_id for entry in entries):
            return document.including(entries)
        next_id = max([document.next_id, *(entry.id + 1 for entry in entries)])
        return Document((*document.annotations, *entries), next_id)


def import_labels(file: LabelFile, format: str | None = None, *, usual: bool = False) -> Imported:
    """Raises `Unsettled` where the format or the frame has to be named."""
    with handling(file.path, "read"):
        file = replace(file, data=read_limited(file.path), notes=[])
        entry = format_of(file, format, usual=usual)
    with handling(file.path, "read", f"{entry.id} file"):
        if not entry.readable:
            raise BoxwrightError(f"{entry.id} labels can be written but not read")
        return Imported(entry.decode(file), entry, tuple(file.notes))


def read_labels(
    path: StrPath,
    format: str | None = None,
    *,
    scan: StrPath | None = None,
    frame: str | int | None = None,
    calibration: StrPath | None = None,
    classes: Sequence[str] = (),
) -> Boxes:
    """The boxes of a label file, in its scan's own coordinates. By default the file says how."""
    imported = import_labels(described(path, scan, frame, calibration, classes), format, usual=True)
    for note in imported.notes:
        warnings.warn(f"{path}: {note}", LabelWarning, stacklevel=2)
    return imported.document.boxes()


class LabelWarning(UserWarning):
    """Something in a label file was left out, assumed or changed."""


def described(
    path: StrPath,
    scan: StrPath | None,
    frame: str | int | None,
    calibration: StrPath | None,
    classes: Sequence[str],
) -> LabelFile:
    return LabelFile(
        Path(path),
        None if scan is None else Path(scan),
        None if frame is None else str(frame),
        None if calibration is None else Path(calibration),
        classes,
    )
