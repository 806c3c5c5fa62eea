"""ASAM OpenLABEL 1.0: cuboids in any of a tree of coordinate systems, moved into the lidar's."""

from typing import Any

import msgspec
import numpy as np
import scipy  # which loads its parts when they are used

from boxwright_core.annotation.document import TRACK, Annotation, Document
from boxwright_core.arrays import Floats
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile
from boxwright_core.formats.labels.records import (
    RZ_RY_RX,
    Triple,
    as_document,
    euler_rows,
    posed,
    with_score,
)
from boxwright_core.transforms import transform_points, translation
from boxwright_core.words import counted

SENSOR = "lidar"
# In a camera's axes a cuboid's own y points down. The columns are its front, left and top.
UPRIGHT_IN_CAMERA = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


class _Value(msgspec.Struct):
    val: Any
    name: str = ""


class _Values(msgspec.Struct):
    text: list[_Value] = []
    num: list[_Value] = []
    boolean: list[_Value] = []

    def by_name(self) -> dict[str, object]:
        return {value.name: value.val for value in self.text + self.num + self.boolean}


class _Cuboid(msgspec.Struct):
    val: list[float] | None = None
    coordinate_system: str = ""
    attributes: _Values = msgspec.field(default_factory=_Values)


class _Data(_Values):
    cuboid: list[_Cuboid] = []


class _Object(msgspec.Struct):
    type: str = ""
    coordinate_system: str = ""
    object_data: _Data = msgspec.field(default_factory=_Data)


class _Pose(msgspec.Struct):
    matrix4x4: list[float] | None = None
    quaternion: tuple[float, float, float, float] | None = None
    euler_angles: Triple = (0, 0, 0)
    sequence: str = "ZYX"
    translation: Triple = (0, 0, 0)

    def matrix(self) -> Floats:
        if self.matrix4x4:
            return np.reshape(self.matrix4x4, (4, 4))
        euler = scipy.spatial.transform.Rotation.from_euler(
            self.sequence.upper(), self.euler_angles
        )
        matrix = translation(self.translation)
        matrix[:3, :3] = (
            scipy.spatial.transform.Rotation.from_quat(self.quaternion)
            if self.quaternion
            else euler
        ).as_matrix()
        return matrix


class _System(msgspec.Struct):
    parent: str = ""
    pose_wrt_parent: _Pose | None = None


class _Transform(msgspec.Struct):
    src: str
    dst: str
    transform_src_to_dst: _Pose


class _Properties(msgspec.Struct):
    transforms: dict[str, _Transform] = {}


class _Frame(msgspec.Struct):
    objects: dict[str, _Object] = {}
    frame_properties: _Properties = msgspec.field(default_factory=_Properties)


class _Stream(msgspec.Struct):
    type: str = ""


class _Scene(msgspec.Struct):
    objects: dict[str, _Object] = {}
    frames: dict[str, _Frame] = {}
    coordinate_systems: dict[str, _System] = {}
    streams: dict[str, _Stream] = {}


class _File(msgspec.Struct):
    openlabel: _Scene


def decode(file: LabelFile) -> Document:
    scene = file.json(_File).openlabel
    frame = file.pick(scene.frames, lambda frame: frame.objects) if scene.frames else _Frame()
    found = [
        (uid, part, cuboid)
        for uid, part in (*scene.objects.items(), *frame.objects.items())
        for cuboid in part.object_data.cuboid
    ]
    # VCD gives negative ids to fillers and to the vehicle that carries the sensors.
    kept = [(uid, part, c) for uid, part, c in found if c.val and not uid.startswith("-")]
    if fillers := len(found) - len(kept):
        file.notes.append(f"left out {counted(fillers, 'cuboid')} with no value or a negative id")
    if not kept:
        return Document()
    if unlisted := {uid for uid, _, _ in kept} - scene.objects.keys():
        raise BoxwrightError(f"a frame has the object {min(unlisted)!r}, which is not listed")
    systems = [c.coordinate_system or scene.objects[uid].coordinate_system for uid, _, c in kept]
    scan_from = _routes(scene, frame, _scan_system(scene, systems, file))
    shapes = [
        _shape(cuboid.val or [], scene, system, scan_from)
        for (_, _, cuboid), system in zip(kept, systems, strict=True)
    ]
    centers, sizes, turns = zip(*shapes, strict=True)
    labels = [scene.objects[uid].type for uid, _, _ in kept]
    attributes = (
        ({TRACK: uid} if scene.frames else {})
        | scene.objects[uid].object_data.by_name()
        | part.object_data.by_name()
        | cuboid.attributes.by_name()
        for uid, part, cuboid in kept
    )
    boxes = posed(centers, sizes, scipy.spatial.transform.Rotation.from_matrix(turns), labels)
    return as_document(boxes, attributes, [uid for uid, _, _ in kept])


def encode(document: Document, file: LabelFile) -> bytes:
    rows = zip(document.visible, euler_rows(document.boxes(), RZ_RY_RX), strict=True)
    scene = {
        "metadata": {"schema_version": "1.0.0"},
        "coordinate_systems": {SENSOR: {"type": "sensor_cs", "parent": "", "children": []}},
        "streams": {SENSOR: {"type": "lidar", "uri": file.scan_name}},
        "objects": {str(entry.id): _object(entry, row) for entry, row in rows},
    }
    return as_json({"openlabel": scene})


def _object(entry: Annotation, row: list[float]) -> dict[str, object]:
    data: dict[str, list[object]] = {
        "cuboid": [{"name": "box3D", "coordinate_system": SENSOR, "val": row}]
    }
    for name, value in with_score(entry).items():
        kind = {str: "text", bool: "boolean"}.get(type(value), "num")
        data.setdefault(kind, []).append({"name": name, "val": value})
    return {"name": f"{entry.label}{entry.id}", "type": entry.label, "object_data": data}


def _scan_system(scene: _Scene, used: list[str], file: LabelFile) -> str:
    streams = scene.streams.items()
    lidars = [
        n for n, stream in streams if stream.type == "lidar" and n in scene.coordinate_systems
    ]
    if len(lidars) == 1:
        return lidars[0]
    if used[0]:
        file.notes.append(f"it names no single lidar, so the boxes are in {used[0]}")
    return used[0]


def _routes(scene: _Scene, frame: _Frame, target: str) -> dict[str, Floats]:
    """The transform into `target` from each system that is linked with it."""
    links: dict[str, dict[str, Floats]] = {}
    fixed = [(n, s.parent, s.pose_wrt_parent) for n, s in scene.coordinate_systems.items()]
    moving = [
        (t.src, t.dst, t.transform_src_to_dst) for t in frame.frame_properties.transforms.values()
    ]
    for child, parent, pose in fixed + moving:
        if parent and pose:
            links.setdefault(parent, {})[child] = pose.matrix()
            links.setdefault(child, {})[parent] = np.linalg.inv(pose.matrix())
    routes: dict[str, Floats] = {target: np.eye(4), "": np.eye(4)}
    for reached in (queue := [target]):
        for name, step in links.get(reached, {}).items():
            if name not in routes:
                routes[name] = routes[reached] @ step
                queue.append(name)
    return routes


def _shape(
    values: list[float], scene: _Scene, system: str, scan_from: dict[str, Floats]
) -> tuple[Floats, Floats, Floats]:
    if len(values) not in (9, 10):
        raise BoxwrightError(f"a cuboid has {len(values)} numbers, not 9 or 10")
    if system not in scan_from:
        raise BoxwrightError(f"nothing in it leads from the system {system!r} to the scan's")
    angles, size = values[3:-3], np.array(values[-3:])
    turn = (
        scipy.spatial.transform.Rotation.from_quat(angles)
        if len(angles) == 4
        else scipy.spatial.transform.Rotation.from_euler(RZ_RY_RX, angles)
    )
    axes = scan_from[system][:3, :3] @ turn.as_matrix()
    if not np.allclose(axes @ axes.T, np.eye(3), atol=0.02):
        raise BoxwrightError(f"the pose of the system {system!r} is not a rotation and a shift")
    if scene.streams.get(system, _Stream()).type == "camera":
        axes, size = axes @ UPRIGHT_IN_CAMERA, size[[0, 2, 1]]
    return transform_points(scan_from[system], np.array(values[:3])), size, axes
