"""Datumaro's JSON, which is CVAT's "Datumaro 3D"."""

from typing import Any

import msgspec

from boxwright_core.annotation.document import TRACK, Annotation, Document
from boxwright_core.boxes import UNLABELLED
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile, by_name, scan_stem
from boxwright_core.formats.labels.records import (
    RX_RY_RZ,
    Triple,
    as_document,
    as_text,
    class_name,
    euler_rows,
    from_euler_rows,
    with_score,
)
from boxwright_core.words import counted

CUBOID = "cuboid_3d"
# CVAT's fork reads `info`. Datumaro itself reads the rest, where 6 stands for point clouds.
HEADER = {"info": {}, "infos": {}, "dm_format_version": "1.0", "media_type": 6}


class _Cuboid(msgspec.Struct):
    position: Triple
    rotation: Triple
    scale: Triple
    id: int = 0
    label_id: int | None = None
    attributes: dict[str, Any] = {}


class _Item(msgspec.Struct):
    id: str
    annotations: list[dict[str, Any]] = []


class _Label(msgspec.Struct):
    name: str


class _Labels(msgspec.Struct):
    labels: list[_Label] = []


class _Categories(msgspec.Struct):
    label: _Labels = msgspec.field(default_factory=_Labels)


class _Dataset(msgspec.Struct):
    categories: _Categories
    items: list[_Item]


def decode(file: LabelFile) -> Document:
    dataset = file.json(_Dataset)
    items = by_name([(item.id, item) for item in dataset.items])
    item = file.pick(items, lambda item: item.annotations)
    shapes = [shape for shape in item.annotations if shape.get("type") == CUBOID]
    if others := len(item.annotations) - len(shapes):
        file.notes.append(f"left out {counted(others, 'annotation')} of other kinds than cuboids")
    cuboids = msgspec.convert(shapes, list[_Cuboid], strict=False)
    names = [label.name for label in dataset.categories.label.labels]
    labels = [UNLABELLED if c.label_id is None else class_name(c.label_id, names) for c in cuboids]
    boxes = from_euler_rows([(c.position, c.rotation, c.scale) for c in cuboids], RX_RY_RZ, labels)
    return as_document(boxes, (c.attributes for c in cuboids), [c.id for c in cuboids])


def encode(document: Document, file: LabelFile) -> bytes:
    boxes = document.boxes()
    numbers = {name: number for number, name in enumerate(dict.fromkeys(boxes.labels))}
    annotations = [
        {
            "id": entry.id,
            "type": CUBOID,
            "attributes": _attributes(entry),
            "group": 0,
            "label_id": numbers[entry.label],
            "position": row[:3],
            "rotation": row[3:6],
            "scale": row[6:],
        }
        for entry, row in zip(document.visible, euler_rows(boxes, RX_RY_RZ), strict=True)
    ]
    used = sorted({name for entry in document.visible for name in with_score(entry)} - {TRACK})
    labels = [{"name": name, "parent": "", "attributes": used} for name in numbers]
    item = {
        "id": scan_stem(file.scan_name),
        "annotations": annotations,
        "attr": {"frame": 0},
        "point_cloud": {"path": file.scan_name},
    }
    categories = {"label": {"labels": labels, "attributes": []}}
    return as_json(HEADER | {"categories": categories, "items": [item]})


def _attributes(entry: Annotation) -> dict[str, object]:
    track = as_text(entry.attributes.get(TRACK, ""))
    # CVAT takes only whole numbers as track ids.
    return {**with_score(entry), **({TRACK: int(track)} if track.isdecimal() else {})}
