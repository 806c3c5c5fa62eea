"""Folders of scans with labels, for scoring, training and converting."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from boxwright_core.annotation.store import is_only_predicted, read_document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import data_set_folder, read_limited
from boxwright_core.formats.labels import (
    KITTI,
    NATIVE,
    READABLE_FORMATS,
    Imported,
    LabelFile,
    LabelFormat,
    import_labels,
)
from boxwright_core.formats.labels.label_file import handling
from boxwright_core.formats.labels.recognition import candidates, format_of
from boxwright_core.formats.labels.table import variants
from boxwright_core.formats.scenes import find_scans, read_scene
from boxwright_core.scene import Scene

KITTI_FOLDER = "label_2"
LABEL_FOLDERS = ("labels", "label", KITTI_FOLDER, "ann")
# A table or a JSON file of the scan's name is often something else, so these are looked for last.
FIRST_CHOICES = [NATIVE, *variants("openpcdet"), *variants("votenet")]


@dataclass(frozen=True)
class LabelledScan:
    scan: Path
    labels: Path
    format: LabelFormat
    unchecked: int = 0
    """How many of its boxes are predictions that nobody has touched."""
    read: Callable[[Path], Scene] = read_scene

    def scene(self) -> Scene:
        return self.read(self.scan)

    def imported(self) -> Imported:
        return import_labels(LabelFile(self.labels, self.scan), self.format.id)

    def boxes(self) -> Boxes:
        return self.imported().document.boxes()


def find_labelled_scans(
    folder: Path,
    labels: Path | None = None,
    format_id: str | None = None,
    *,
    usual: bool = True,
    takes_first: bool = False,
    read: Callable[[Path], Scene] = read_scene,
) -> list[LabelledScan]:
    """Labels are in `labels`, or else beside each scan or in a sibling of the scan's folder.

    With `usual`, text that could be OpenPCDet's or mmdetection3d's is taken for OpenPCDet's.
    With `takes_first`, a scan may have several label files, and its document comes first.
    """
    if labels is not None and not labels.is_dir():
        raise BoxwrightError(f"cannot read {labels}: it is not a folder")
    scans = find_scans(folder)
    taken, found = set(scans), []
    named = FIRST_CHOICES if format_id is None else variants(format_id)
    for scan in scans:
        elsewhere = None if labels is None else labels / scan.parent.relative_to(folder)
        paths = _label_paths(scan, elsewhere, named, lambda path: path not in taken)
        if not paths and format_id is None:
            paths = _label_paths(
                scan,
                elsewhere,
                READABLE_FORMATS,
                lambda path: path not in taken and _has_labels(path),
            )
        choices = [one for path in paths if (one := _labelled(scan, path, format_id, usual))]
        if len(choices) > 1 and not takes_first:
            names = " and ".join(choice.labels.name for choice in choices)
            raise BoxwrightError(f"{scan} has both {names}; say which are its labels with --format")
        found += choices[:1]
    if not found:
        raise BoxwrightError(f"no scan in {folder} has labels that a person made or checked")
    return [replace(labelled, read=read) for labelled in found]


def _label_paths(
    scan: Path,
    elsewhere: Path | None,
    formats: Sequence[LabelFormat],
    admits: Callable[[Path], bool],
) -> list[Path]:
    """The nearest file of each name that these formats give the scan's labels."""
    siblings = [data_set_folder(scan) / name for name in LABEL_FOLDERS]
    paths: list[Path] = []
    for name, below in dict.fromkeys((entry.name_for(scan), entry.folder) for entry in formats):
        is_document = name == NATIVE.name_for(scan)
        places = [scan.parent, *siblings]
        if elsewhere is not None:
            # As in the window, a document that was not moved is still the scan's own.
            places = [elsewhere, elsewhere / below, *places[:is_document]]
        # Unlike pathlib, this takes a name that is too long for one that is not there.
        files = (place / name for place in places if os.path.isfile(place / name))  # noqa: PTH113
        if is_document and elsewhere is not None:
            files = (path for path in files if not is_only_predicted(path))
        paths += islice(filter(admits, files), 1)
    return list(dict.fromkeys(paths))


def _has_labels(path: Path) -> bool:
    with handling(path, "read"):
        return bool(candidates(LabelFile(path, data=read_limited(path))))


def _labelled(scan: Path, path: Path, format_id: str | None, usual: bool) -> LabelledScan | None:
    if path.name == NATIVE.name_for(scan):
        document = read_document(path)
        if not document.is_worked_on:
            return None  # a model's own predictions are not labels
        return LabelledScan(scan, path, NATIVE, document.unchecked)
    if format_id is None and path.absolute().parent.name == KITTI_FOLDER:
        format_id = KITTI.id
    with handling(path, "read"):
        file = LabelFile(path, scan, data=read_limited(path))
        return LabelledScan(scan, path, format_of(file, format_id, usual=usual))
