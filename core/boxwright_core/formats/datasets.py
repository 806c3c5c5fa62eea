"""Folders of scans with labels, for scoring and for training."""

from dataclasses import dataclass
from pathlib import Path

from boxwright_core.annotation.store import read_document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import (
    KITTI,
    LABEL_FORMATS,
    NATIVE,
    LabelFormat,
    label_format,
    read_labels,
)
from boxwright_core.formats.scenes import find_scans


@dataclass(frozen=True)
class LabelledScan:
    scan: Path
    labels: Path
    format: LabelFormat
    unchecked: int = 0
    """How many of its boxes are predictions that nobody has touched."""

    def boxes(self) -> Boxes:
        return read_labels(self.labels, self.format.id)


def find_labelled_scans(
    folder: Path, labels: Path | None = None, format_id: str | None = None
) -> list[LabelledScan]:
    """Labels are in `labels`, or else beside each scan or in a sibling folder called `labels`."""
    if labels is not None and not labels.is_dir():
        raise BoxwrightError(f"cannot read {labels}: it is not a folder")
    formats = LABEL_FORMATS if format_id is None else (label_format(format_id),)
    found = []
    for scan in find_scans(folder):
        files = [_labels_of(scan, folder, labels, entry) for entry in formats]
        candidates = [candidate for candidate in files if candidate is not None]
        if len(candidates) > 1:
            names = " and ".join(candidate.labels.name for candidate in candidates)
            raise BoxwrightError(f"{scan} has both {names}; say which are its labels with --format")
        found += candidates
    if not found:
        raise BoxwrightError(f"no scan in {folder} has labels that a person made or checked")
    return found


def _labels_of(
    scan: Path, folder: Path, labels: Path | None, entry: LabelFormat
) -> LabelledScan | None:
    places = [
        scan.parent,
        scan.absolute().parent.parent / ("label_2" if entry is KITTI else "labels"),
    ]
    if labels is not None:
        # As in the window, a document that was not moved is still the scan's own.
        places = [labels / scan.parent.relative_to(folder), *places[: entry is NATIVE]]
    path = next(filter(Path.is_file, (place / entry.name_for(scan) for place in places)), None)
    if path is None or (
        entry.suffix == ".txt" and (entry is KITTI) != (path.parent.name == "label_2")
    ):
        return None
    if entry is not NATIVE:
        return LabelledScan(scan, path, entry)
    document = read_document(path)
    if document.unchecked == len(document.annotations):
        return None  # a model's own predictions are not labels
    return LabelledScan(scan, path, entry, document.unchecked)
