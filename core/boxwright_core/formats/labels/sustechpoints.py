"""SUSTechPOINTS: a JSON list of objects, each with a position, a scale and a rotation."""

import msgspec

from boxwright_core.annotation.document import TRACK, Document
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile
from boxwright_core.formats.labels.records import (
    RX_RY_RZ,
    Vector,
    as_document,
    as_text,
    euler_rows,
    from_euler_rows,
)

OWN_ATTRIBUTES = ("obj_attr", "annotator")


class _Pose(msgspec.Struct):
    position: Vector
    rotation: Vector
    scale: Vector


class _Object(msgspec.Struct, omit_defaults=True):
    obj_type: str
    psr: _Pose
    obj_id: str | int | None = None
    obj_attr: str | None = None
    annotator: str | None = None


def decode(file: LabelFile) -> Document:
    objects = file.json(list[_Object])
    rows = [(o.psr.position.row(), o.psr.rotation.row(), o.psr.scale.row()) for o in objects]
    attributes = (
        {name: getattr(o, name) or None for name in OWN_ATTRIBUTES}
        | {TRACK: None if o.obj_id == "" else o.obj_id}
        for o in objects
    )
    boxes = from_euler_rows(rows, RX_RY_RZ, [o.obj_type for o in objects])
    return as_document(boxes, attributes, [o.obj_id for o in objects])


def encode(document: Document, file: LabelFile) -> bytes:
    objects = []
    tracks = {as_text(e.attributes[TRACK]) for e in document.visible if TRACK in e.attributes}
    for entry, row in zip(document.visible, euler_rows(document.boxes(), RX_RY_RZ), strict=True):
        pose = _Pose(Vector(*row[:3]), Vector(*row[3:6]), Vector(*row[6:]))
        texts = {name: as_text(value) for name, value in entry.attributes.items()}
        # A box with no track goes by its id, unless that would put it into another's track.
        track = texts.get(TRACK, "" if str(entry.id) in tracks else str(entry.id))
        objects.append(_Object(entry.label, pose, track, *map(texts.get, OWN_ATTRIBUTES)))
    return as_json(objects)
