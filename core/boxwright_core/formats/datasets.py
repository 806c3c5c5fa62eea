"""Folders of scans with labels, for scoring and for training."""

from dataclasses import dataclass
from pathlib import Path

from boxwright_core.annotation.store import read_document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import LABEL_FORMATS, NATIVE, LabelFormat, read_labels
from boxwright_core.formats.scenes import find_scans


@dataclass(frozen=True)
class LabelledScan:
    scan: Path
    labels: Path
    format: LabelFormat

    def boxes(self) -> Boxes:
        return read_labels(self.labels, self.format.id)


def find_labelled_scans(folder: Path, labels: Path | None = None) -> list[LabelledScan]:
    """Labels are looked for in `labels`, beside each scan, and in a sibling folder `labels`."""
    found = []
    for scan in find_scans(folder):
        places = [scan.parent, scan.absolute().parent.parent / "labels"]
        if labels is not None:
            places = [labels / scan.parent.relative_to(folder), labels]
        if labelled := _labels_of(scan, places):
            found.append(labelled)
    if not found:
        raise BoxwrightError(f"no scan in {folder} has labels that a person made or checked")
    return found


def _labels_of(scan: Path, places: list[Path]) -> LabelledScan | None:
    for entry in LABEL_FORMATS:
        for place in places:
            path = place / entry.name_for(scan)
            # A model's untouched predictions are not labels.
            if path.is_file() and (entry is not NATIVE or read_document(path).is_reviewed):
                return LabelledScan(scan, path, entry)
    return None
