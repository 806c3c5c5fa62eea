"""Supervisely's point cloud annotations. Its unturned box faces +y; in CVAT's copy it faces +x."""

import uuid
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from boxwright_core.annotation.document import TRACK, Document
from boxwright_core.arrays import Floats
from boxwright_core.class_sets import class_colour
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile, read_companion
from boxwright_core.formats.labels.records import (
    RX_RY_RZ,
    Vector,
    as_document,
    as_text,
    euler_rows,
    from_euler_rows,
    from_text,
    with_score,
)
from boxwright_core.transforms import wrap_angle
from boxwright_core.words import counted

CUBOID = "cuboid_3d"


class _Tag(msgspec.Struct):
    name: str
    value: Any = None


class _Object(msgspec.Struct, rename="camel"):
    key: str
    class_title: str
    tags: list[_Tag] = []


class _Geometry(msgspec.Struct):
    position: Vector
    rotation: Vector
    dimensions: Vector


class _Figure(msgspec.Struct, rename="camel"):
    object_key: str
    geometry_type: str
    geometry: Any
    key: str = ""


class _Annotation(msgspec.Struct):
    objects: list[_Object]
    figures: list[_Figure]
    key: str = ""
    description: str = ""
    tags: list[Any] = []


def decode(file: LabelFile, faces_y: bool) -> Document:
    content = file.json(_Annotation)
    figures = [figure for figure in content.figures if figure.geometry_type == CUBOID]
    if others := len(content.figures) - len(figures):
        file.notes.append(f"left out {counted(others, 'figure')} of other kinds than cuboids")
    by_key = {entry.key: entry for entry in content.objects}
    if any(figure.object_key not in by_key for figure in figures):
        raise BoxwrightError("a figure belongs to an object that is not listed")
    objects = [by_key[figure.object_key] for figure in figures]
    shapes = msgspec.convert([figure.geometry for figure in figures], list[_Geometry], strict=False)
    rows = np.reshape(
        [(s.position.row(), s.rotation.row(), s.dimensions.row()) for s in shapes], (-1, 9)
    )
    boxes = from_euler_rows(
        _quarter_turned(rows, 1) if faces_y else rows, RX_RY_RZ, [o.class_title for o in objects]
    )
    return as_document(boxes, ({TRACK: o.key} | dict(map(_attribute, o.tags)) for o in objects))


def encode(document: Document, file: LabelFile, faces_y: bool) -> bytes:
    rows = np.reshape(euler_rows(document.boxes(), RX_RY_RZ), (-1, 9))
    rows = _quarter_turned(rows, -1) if faces_y else rows
    objects, figures = [], []
    for entry, row in zip(document.visible, rows.tolist(), strict=True):
        tags = [_Tag(name, as_text(value)) for name, value in with_score(entry).items()]
        objects.append(_Object(key := _key(file, "objects", entry.id), entry.label, tags))
        shape = _Geometry(Vector(*row[:3]), Vector(*row[3:6]), Vector(*row[6:]))
        figures.append(_Figure(key, CUBOID, shape, _key(file, "figures", entry.id)))
    return as_json(_Annotation(objects, figures, _key(file, "videos", 0)))


def companions(document: Document, file: LabelFile) -> dict[Path, bytes]:
    """In `<project>/<dataset>/ann/`, the project's lists gain the classes, tags and keys."""
    path = file.path.absolute()
    if path.parent.name != "ann":
        file.notes.append("a project's meta.json is written only for a file in <dataset>/ann/")
        return {}
    meta_path, keys_path = (path.parent.parent.parent / n for n in ("meta.json", "key_id_map.json"))
    meta, keys = (
        read_companion(p, dict[str, Any]) if p.exists() else {} for p in (meta_path, keys_path)
    )
    meta.setdefault("projectType", "point_clouds")
    tags = [name for entry in document.visible for name in with_score(entry)]
    _list(meta, "classes", "title", document.boxes().labels, shape=CUBOID, geometry_config={})
    _list(meta, "tags", "name", tags, value_type="any_string", applicable_type="all", classes=[])
    ids = [entry.id for entry in document.visible]
    for kind, numbers in {"tags": [], "objects": ids, "figures": ids, "videos": [0]}.items():
        known = keys.setdefault(kind, {})
        for free, number in enumerate(numbers, max(known.values(), default=-1) + 1):
            known.setdefault(_key(file, kind, number), free)
    return {meta_path: as_json(meta), keys_path: as_json(keys)}


def _list(meta: dict[str, Any], kind: str, field: str, names: list[str], **rest: object) -> None:
    listed = {entry[field] for entry in meta.setdefault(kind, [])}
    new = (name for name in dict.fromkeys(names) if name not in listed)
    meta[kind] += ({field: name, "color": class_colour(name), **rest} for name in new)


def _attribute(tag: _Tag) -> tuple[str, object]:
    if isinstance(tag.value, str) and tag.name != TRACK:
        return tag.name, from_text(tag.value)
    return tag.name, True if tag.value is None else tag.value


def _quarter_turned(rows: Floats, quarters: int) -> Floats:
    turned = rows[:, [0, 1, 2, 3, 4, 5, 7, 6, 8]]
    turned[:, 5] = wrap_angle(turned[:, 5] + quarters * np.pi / 2)
    return turned


def _key(file: LabelFile, kind: str, number: int) -> str:
    """Not random, so that the same labels give the same file."""
    path = file.path.absolute()
    return uuid.uuid5(uuid.NAMESPACE_OID, ascii((path.parts[-3:], kind, number))).hex
