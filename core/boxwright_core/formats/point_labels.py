"""The class or the part of each point of a labelled scan, for the segmenters."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from boxwright_core.arrays import Ints
from boxwright_core.boxes import class_indices
from boxwright_core.class_sets import OTHER, SCANNET_BY_NYU40_ID
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import data_set_folder, parsing, read_text, refusing
from boxwright_core.formats.scenes.ply import read_point_fields

Kind = Literal["class", "part"]
LISTS: dict[Kind, str] = {"class": "classes.txt", "part": "parts.txt"}


class PointLabels(NamedTuple):
    labels: Ints
    """(N,) into `names`, or -1 where nothing is known."""
    names: tuple[str, ...]

    def among(self, classes: tuple[str, ...]) -> Ints:
        """As indices into other classes, or -1 for a name that they lack."""
        return np.asarray(np.append(class_indices(self.names, classes), -1)[self.labels])


def listed_names(scan: Path, kind: Kind) -> tuple[str, ...] | None:
    """The names that a scan's own labels count, if it has such labels."""
    if kind == "class" and _scannet_labels(scan).is_file():
        return (*SCANNET_BY_NYU40_ID.values(), OTHER)
    path = data_set_folder(scan) / LISTS[kind]
    if scan.suffix.lower() != ".ply" or not path.is_file():
        return None
    with refusing(path):
        names = tuple(filter(None, map(str.strip, read_text(path).splitlines())))
    return (*names, OTHER) if kind == "class" else names


def read_point_labels(scan: Path, kind: Kind, points: int) -> PointLabels | None:
    """From a PLY's `class` or `part` property, or from ScanNet's file beside the scan."""
    if (names := listed_names(scan, kind)) is None:
        return None
    if scan.suffix.lower() == ".ply":
        labels = read_point_fields(scan, [kind])[kind].astype(np.int64)
        labels[labels < 0] = len(names) - 1 if kind == "class" else -1
    else:
        with refusing(_scannet_labels(scan)), parsing("NumPy file"):
            ids = np.load(_scannet_labels(scan))
        labels = np.where(ids == 0, -1, len(names) - 1)  # nobody labelled those of id 0
        for index, nyu40_id in enumerate(SCANNET_BY_NYU40_ID):
            labels[ids == nyu40_id] = index
    if labels.shape != (points,) or labels.max() >= len(names):
        raise BoxwrightError(f"the {kind} labels of {scan} do not fit its points and its names")
    return PointLabels(labels, names)


def _scannet_labels(scan: Path) -> Path:
    return scan.with_name(f"{scan.stem.removesuffix('_vert')}_sem_label.npy")
