"""labelCloud's JSON, and the `_classes.json` that says which variant a folder holds."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from boxwright_core.annotation.document import Document
from boxwright_core.class_sets import class_colour
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile, read_companion
from boxwright_core.formats.labels.lines import as_word
from boxwright_core.formats.labels.records import (
    RZ_RY_RX,
    Triple,
    Vector,
    as_document,
    euler_rows,
    from_corners,
    from_euler_rows,
)

CLASSES_FILE = "_classes.json"
CORNER_ORDER = [2, 3, 0, 1, 6, 7, 4, 5]  # from labelCloud's to ours, and back
Corners = tuple[Triple, Triple, Triple, Triple, Triple, Triple, Triple, Triple]


class _Dimensions(msgspec.Struct):
    length: float
    width: float
    height: float


class _Centroid(msgspec.Struct):
    name: str
    centroid: Vector
    dimensions: _Dimensions
    rotations: Vector


class _Centroids(msgspec.Struct):
    objects: list[_Centroid]


class _Vertices(msgspec.Struct):
    name: str
    vertices: Corners


class _AllVertices(msgspec.Struct):
    objects: list[_Vertices]


def decode_centroids(file: LabelFile, degrees: bool) -> Document:
    objects = file.json(_Centroids).objects
    unit = np.pi / 180 if degrees else 1
    rows = [
        (
            *o.centroid.row(),
            *np.multiply(o.rotations.row(), unit),
            *msgspec.structs.astuple(o.dimensions),
        )
        for o in objects
    ]
    return as_document(from_euler_rows(rows, RZ_RY_RX, [o.name for o in objects]))


def encode_centroids(document: Document, file: LabelFile, degrees: bool) -> bytes:
    boxes, objects = document.boxes(), []
    for label, row in zip(boxes.labels, euler_rows(boxes, RZ_RY_RX), strict=True):
        angles = (np.degrees(row[3:6]) % 360).round(9).tolist() if degrees else row[3:6]
        objects.append(_Centroid(label, Vector(*row[:3]), _Dimensions(*row[6:]), Vector(*angles)))
    return _with_header(objects, file)


def decode_vertices(file: LabelFile) -> Document:
    objects = file.json(_AllVertices).objects
    corners = np.reshape([o.vertices for o in objects], (-1, 8, 3))[:, CORNER_ORDER]
    return as_document(from_corners(corners, [o.name for o in objects]))


def encode_vertices(document: Document, file: LabelFile) -> bytes:
    boxes = document.boxes()
    corners = boxes.corners()[:, CORNER_ORDER].round(8).tolist()
    return _with_header(list(map(_Vertices, boxes.labels, corners)), file)


def centroid_variants(file: LabelFile) -> list[str]:
    """Degrees run from 0 to 360 and radians from -pi to pi, so only some angles tell which."""
    angles = np.array([o.rotations.row() for o in file.json(_Centroids).objects])
    if (np.abs(angles) > 2 * np.pi).any() or not angles.any():
        return ["centroid_abs"]
    both = ["centroid_abs", "centroid_rel"]
    if (angles < 0).any():
        return both[1:]
    if (declared := declared_variant(file)) in both:
        return [declared]
    return both[:1] if (angles > np.pi + 1e-3).any() else both


def declared_variant(file: LabelFile) -> str:
    return str(_settings(file).get("format", ""))


def companions(document: Document, file: LabelFile, variant: str) -> dict[Path, bytes]:
    """labelCloud opens only labels whose classes are listed, and reads a folder in one variant."""
    settings = {
        "classes": [],
        "default": 0,
        "type": "object_detection",
        "format": variant,
        "created_with": {"name": "Boxwright"},
    } | _settings(file)
    if settings["format"] != variant:
        raise BoxwrightError(f"the {CLASSES_FILE} beside it says that all are {settings['format']}")
    classes = msgspec.convert(settings["classes"], list[dict[str, Any]])
    labels = document.boxes().labels
    listed = {entry["name"] for entry in classes}
    names = dict.fromkeys(map(as_word, labels) if variant.startswith("kitti") else labels)
    new = [name for name in names if name not in listed]
    for number, name in enumerate(new, max((entry["id"] for entry in classes), default=-1) + 1):
        classes.append({"name": name, "id": number, "color": class_colour(name)})
    content = as_json(settings | {"classes": classes})
    return {file.path.with_name(CLASSES_FILE): content} if new else {}


def _settings(file: LabelFile) -> dict[str, Any]:
    path = file.path.with_name(CLASSES_FILE)
    return read_companion(path, dict[str, Any]) if path.exists() else {}


def _with_header(objects: object, file: LabelFile) -> bytes:
    folder, name = file.scan.parent.name if file.scan else "pointclouds", file.scan_name
    header = {"folder": folder, "filename": name, "path": f"{folder}/{name}"}
    return as_json(header | {"objects": objects})
