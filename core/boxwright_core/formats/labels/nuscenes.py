"""nuScenes and Lyft: results files, bare lists of boxes, and a data set's own tables.

Their boxes are in the map's frame. The poses that lead to a scan's are in the tables.
"""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import scipy  # which loads its parts when they are used

from boxwright_core.annotation.document import TRACK, Document
from boxwright_core.arrays import Floats
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json
from boxwright_core.formats.labels.label_file import LabelFile, read_companion, scan_stem
from boxwright_core.formats.labels.records import (
    SCORE,
    Triple,
    as_document,
    as_text,
    posed,
)
from boxwright_core.transforms import translation

WIDTH_FIRST = [1, 0, 2]
Quaternion = tuple[float, float, float, float]
META = {f"use_{n}": n == "lidar" for n in ("camera", "lidar", "radar", "map", "external")}


class _Pose(msgspec.Struct):
    translation: Triple
    rotation: Quaternion
    token: str = ""

    def matrix(self) -> Floats:
        matrix = translation(self.translation)
        matrix[:3, :3] = scipy.spatial.transform.Rotation.from_quat(
            self.rotation, scalar_first=True
        ).as_matrix()
        return matrix


class _Box(msgspec.Struct):
    translation: Triple
    size: Triple
    rotation: Quaternion
    sample_token: str = ""
    instance_token: str | None = None
    name: str | None = None
    detection_name: str | None = None
    tracking_name: str | None = None
    tracking_id: str | int | None = None
    score: float | None = None
    detection_score: float | None = None
    tracking_score: float | None = None
    attribute_name: str = ""


class _Results(msgspec.Struct):
    results: dict[str, list[_Box]] | None = None
    boxes: list[_Box] | None = None
    ego_pose: _Pose | None = None
    calibrated_sensor: _Pose | None = None


class _SampleData(msgspec.Struct):
    sample_token: str
    ego_pose_token: str
    calibrated_sensor_token: str
    filename: str
    is_key_frame: bool


class _Instance(msgspec.Struct):
    token: str
    category_token: str


class _Category(msgspec.Struct):
    token: str
    name: str


class _Sweep(NamedTuple):
    sample_token: str
    map_from_scan: Floats


def decode(file: LabelFile) -> Document:
    # Python's json writes an unknown velocity as NaN, which JSON does not have.
    text = re.sub(r"\[\s*NaN,\s*NaN\s*\]", "null", file.text)
    content: _Results | list[_Box] = msgspec.json.decode(text, type=_Results | list[_Box])
    results = _Results(boxes=content) if isinstance(content, list) else content
    if results.results is None and results.boxes is None:
        raise BoxwrightError("it has neither results nor a list of boxes")
    samples = results.results or {}
    for box in results.boxes or []:
        samples.setdefault(box.sample_token, []).append(box)
    is_table = any(box.instance_token and not _name(box) for box in results.boxes or [])
    tables = file.path.parent if is_table else _tables(file)
    map_from_scan: Floats = np.eye(4)
    if tables is not None:
        token, map_from_scan = _sweep(tables, file, samples)
        found = samples.get(token, [])
    elif results.ego_pose and results.calibrated_sensor:
        map_from_scan = results.ego_pose.matrix() @ results.calibrated_sensor.matrix()
        found = file.pick(samples, bool) if samples else []
    else:
        file.notes.append("it has no poses, so the boxes stay in the frame that it has them in")
        whole = not samples or (results.boxes and file.frame is None and file.scan is None)
        found = (results.boxes or []) if whole else file.pick(samples, bool)
    names = _classes_of_tracks(file.path.parent) if is_table else {}
    labels = [_name(box) or names.get(box.instance_token or "") for box in found]
    if None in labels:
        raise BoxwrightError("a box has no class name")
    turns = scipy.spatial.transform.Rotation.from_quat(
        np.reshape([b.rotation for b in found], (-1, 4)), scalar_first=True
    )
    sizes = np.reshape([box.size for box in found], (-1, 3))[:, WIDTH_FIRST]
    boxes = posed([box.translation for box in found], sizes, turns, map(str, labels))
    return as_document(boxes.transformed(np.linalg.inv(map_from_scan)), map(_attributes, found))


def encode(document: Document, file: LabelFile) -> bytes:
    sweep = _Sweep(file.frame or scan_stem(file.scan_name), np.eye(4))
    if (tables := _tables(file)) is not None:
        sweep = _sweep(tables, file, {})
    else:
        file.notes.append("with no tables to give the poses, the scan's frame stands for the map's")
    boxes = document.boxes().transformed(sweep.map_from_scan)
    turns = scipy.spatial.transform.Rotation.from_matrix(boxes.rotations()).as_quat(
        canonical=True, scalar_first=True
    )
    results = [
        {
            "sample_token": sweep.sample_token,
            "translation": boxes.centers[at].tolist(),
            "size": boxes.sizes[at, WIDTH_FIRST].tolist(),
            "rotation": turns[at].round(12).tolist(),
            "velocity": [0.0, 0.0],
            "detection_name": entry.label,
            "detection_score": entry.score,
            "attribute_name": as_text(entry.attributes.get("attribute_name", "")),
        }
        | ({"tracking_id": as_text(entry.attributes[TRACK])} if TRACK in entry.attributes else {})
        for at, entry in enumerate(document.visible)
    ]
    return as_json({"meta": META, "results": {sweep.sample_token: results}})


def _name(box: _Box) -> str | None:
    names = (box.detection_name, box.tracking_name, box.name)
    return next((name for name in names if name is not None), None) or None


def _attributes(box: _Box) -> dict[str, object]:
    scores = (box.detection_score, box.tracking_score, box.score)
    return {
        SCORE: next((score for score in scores if score is not None), None),
        TRACK: box.instance_token or box.tracking_id,
        "attribute_name": box.attribute_name or None,
    }


def _tables(file: LabelFile) -> Path | None:
    given = file.calibration
    return given if given is not None and (given / "sample_data.json").is_file() else None


def _sweep(tables: Path, file: LabelFile, samples: dict[str, list[_Box]]) -> _Sweep:
    scans = {
        scan_stem(row.filename): row
        for row in read_companion(tables / "sample_data.json", list[_SampleData])
        if row.is_key_frame and row.filename.endswith(".bin")
    }
    row = file.pick(scans, lambda row: not samples or row.sample_token in samples)
    ego, sensor = (
        {pose.token: pose for pose in read_companion(tables / name, list[_Pose])}[token].matrix()
        for name, token in (
            ("ego_pose.json", row.ego_pose_token),
            ("calibrated_sensor.json", row.calibrated_sensor_token),
        )
    )
    return _Sweep(row.sample_token, ego @ sensor)


def _classes_of_tracks(tables: Path) -> dict[str, str]:
    names = {
        row.token: row.name for row in read_companion(tables / "category.json", list[_Category])
    }
    instances = read_companion(tables / "instance.json", list[_Instance])
    return {row.token: names[row.category_token] for row in instances}
