"""VoteNet's `*_bbox.npy`: 8 columns as for SUN RGB-D, or 7 with no heading as for ScanNet."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from boxwright_core.annotation.document import Document
from boxwright_core.arrays import Array
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import SCANNET, SCANNET_BY_NYU40_ID, SUNRGBD
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile, read_companion
from boxwright_core.formats.labels.records import as_document, class_name, class_numbers

CLASSES_FILE = "votenet_classes.json"
STORED_PER_OWN = np.array([1, 1, 1, 0.5, 0.5, 0.5, -1])  # half sizes, and a clockwise heading


def load_table(file: LabelFile) -> Array:
    table = np.lib.format.read_array(io.BytesIO(file.data), allow_pickle=False)
    if table.ndim != 2 or table.shape[1] not in (7, 8) or table.dtype.kind not in "fiu":
        raise BoxwrightError(f"VoteNet's boxes are rows of 7 or 8 numbers, not {table.shape}")
    return table


def as_npy(array: Array) -> bytes:
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def decode(file: LabelFile) -> Document:
    table, names = _table_of(file, 8), _classes(file)
    labels = [class_name(number, names) for number in table[:, 7].tolist()]
    return as_document(Boxes.from_rows(table[:, :7] / STORED_PER_OWN, labels))


def encode(document: Document, file: LabelFile) -> bytes:
    boxes = document.boxes()
    numbers, _ = class_numbers(boxes.labels, _classes(file))
    return as_npy(np.column_stack([boxes.rows() * STORED_PER_OWN, numbers]))


def names_after(document: Document, file: LabelFile) -> list[str]:
    """New classes go at the end, so the numbers in the folder's other files keep their meaning."""
    return class_numbers(document.boxes().labels, _classes(file))[1]


def companions(document: Document, file: LabelFile) -> dict[Path, bytes]:
    names, stored = names_after(document, file), _stored_classes(file)
    path = file.path.with_name(CLASSES_FILE)
    if path.exists() and names[: len(stored)] != list(stored):
        raise BoxwrightError(f"{path} numbers the classes of its folder differently")
    return {} if names == list(stored) else {path: as_json(names)}


def decode_scannet(file: LabelFile) -> Document:
    table = _table_of(file, 7)
    ids = table[:, 6].tolist()
    if unknown := set(ids) - SCANNET_BY_NYU40_ID.keys():
        raise BoxwrightError(f"{min(unknown):g} is not the id of one of ScanNet's 18 classes")
    labels = [SCANNET_BY_NYU40_ID[number] for number in ids]
    return as_document(Boxes(table[:, :3], table[:, 3:6], labels=labels))


def encode_scannet(document: Document, file: LabelFile) -> bytes:
    boxes = document.boxes().axis_aligned()
    numbers, names = class_numbers(boxes.labels, SCANNET)
    if others := names[len(SCANNET) :]:
        raise BoxwrightError(f"{others[0]!r} is not one of ScanNet's 18 classes")
    ids = np.array(list(SCANNET_BY_NYU40_ID))[numbers]
    return as_npy(np.column_stack([boxes.centers, boxes.sizes, ids]))


def _table_of(file: LabelFile, columns: int) -> Array:
    table = load_table(file)
    if table.shape[1] != columns:
        raise BoxwrightError(f"its rows have {table.shape[1]} numbers, not {columns}")
    return table


def _classes(file: LabelFile) -> Sequence[str]:
    return file.classes or _stored_classes(file)


def _stored_classes(file: LabelFile) -> Sequence[str]:
    path = file.path.with_name(CLASSES_FILE)
    return read_companion(path, list[str]) if path.exists() else SUNRGBD
