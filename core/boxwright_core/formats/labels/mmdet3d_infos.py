"""mmdetection3d's infos pickles, from 1.1 on. The data set that they name sets the convention."""

import pickle
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from boxwright_core.annotation.document import Document
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import SCANNET, SUNRGBD
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels.calibration import upright_boxes
from boxwright_core.formats.labels.label_file import LabelFile, by_name, scan_stem
from boxwright_core.formats.labels.plain_pickle import load_plain, numbers
from boxwright_core.formats.labels.records import as_document, class_name, class_numbers, raised
from boxwright_core.words import counted

KITTI_CLASSES = ("Pedestrian", "Cyclist", "Car", "Van", "Truck", "Person_sitting", "Tram", "Misc")
USUAL_CLASSES = {"kitti": KITTI_CLASSES, "sunrgbd": SUNRGBD, "scannet": SCANNET}
CENTRED = ("sunrgbd", "scannet", "s3dis", "nuscenes", "lyft")
CUSTOM = "custom"


class _Meta(msgspec.Struct):
    dataset: str = CUSTOM
    classes: list[str] = []
    categories: dict[str, int] = {}


class _Instance(msgspec.Struct):
    bbox_3d: Any
    bbox_label_3d: Any


class _Points(msgspec.Struct):
    lidar_path: str


class _Entry(msgspec.Struct):
    lidar_points: _Points
    instances: Any = []  # checked only for the entry that is wanted
    images: Any = {}
    axis_align_matrix: Any = None


class _Infos(msgspec.Struct):
    metainfo: dict[str, Any]
    data_list: list[_Entry]


def decode(file: LabelFile) -> Document:
    content = load_plain(file.data)
    if not isinstance(content, dict) or "data_list" not in content:
        raise BoxwrightError("it has no data_list, as the infos of mmdetection3d 1.1 and later do")
    infos = msgspec.convert(content, _Infos)
    meta = msgspec.convert({key.lower(): value for key, value in infos.metainfo.items()}, _Meta)
    entries = by_name([(scan_stem(e.lidar_points.lidar_path), e) for e in infos.data_list])
    if not entries:
        return Document()
    entry, dataset = file.pick(entries, lambda entry: entry.instances), meta.dataset.lower()
    instances = msgspec.convert(entry.instances, list[_Instance])
    kept = [one for one in instances if numbers(one.bbox_label_3d, 0) != -1]
    if ignored := len(instances) - len(kept):
        file.notes.append(f"left out {counted(ignored, 'instance')} marked to be ignored")
    by_number = {number: name for name, number in meta.categories.items() if number >= 0}
    listed = [by_number[number] for number in range(len(by_number))]
    names = file.classes or listed or meta.classes or USUAL_CLASSES.get(dataset, ())
    labels = [class_name(float(numbers(one.bbox_label_3d, 0)), names) for one in kept]
    rows = np.reshape([_row(numbers(one.bbox_3d, 1)) for one in kept], (-1, 7))
    boxes = _in_scan_frame(rows, dataset, entry, file)
    return as_document(Boxes(boxes.centers, boxes.sizes, boxes.yaws, labels, None, boxes.tilts))


def encode(document: Document, file: LabelFile) -> bytes:
    return encode_scans({file.scan_name: document.boxes()}, file.classes)


def encode_scans(scans: Mapping[str, Boxes], classes: Sequence[str]) -> bytes:
    """As the custom data set of mmdetection3d's guide reads them: z marks the bottom face."""
    entries = []
    for index, (name, boxes) in enumerate(scans.items()):
        indices, classes = class_numbers(boxes.labels, classes)
        instances = [
            {"bbox_3d": row, "bbox_label_3d": number, "bbox_label": number}
            for row, number in zip(raised(boxes, -0.5).rows().tolist(), indices, strict=True)
        ]
        points = {"lidar_path": name, "num_pts_feats": 4}
        entries.append({"sample_idx": index, "lidar_points": points, "instances": instances})
    categories = {name: number for number, name in enumerate(classes)}
    meta = {"dataset": CUSTOM, "categories": categories, "info_version": "1.1"}
    return pickle.dumps({"metainfo": meta, "data_list": entries}, protocol=4)


def _row(values: Floats) -> Floats:
    """Six numbers have no heading, and nine end in a velocity."""
    if len(values) not in (6, 7, 9):
        raise BoxwrightError(f"a bbox_3d has {len(values)} numbers, not 6, 7 or 9")
    return np.append(values, 0)[:7]


def _in_scan_frame(rows: Floats, dataset: str, entry: _Entry, file: LabelFile) -> Boxes:
    if dataset == "kitti":
        camera_from_scan = numbers(entry.images["CAM2"]["lidar2cam"])
        return upright_boxes(rows[:, [4, 5, 3, 0, 1, 2, 6]], camera_from_scan)
    if dataset == "waymo":
        raise BoxwrightError("the frame of Waymo infos differs between releases of mmdetection3d")
    if dataset not in CENTRED:
        return raised(Boxes.from_rows(rows), 0.5)
    boxes = Boxes.from_rows(rows)
    if entry.axis_align_matrix is None:
        return boxes
    if file.scan_name == entry.lidar_points.lidar_path:  # those points are stored unaligned
        return boxes.transformed(np.linalg.inv(numbers(entry.axis_align_matrix)))
    file.notes.append("the boxes fit the scan after its axis_align_matrix is applied")
    return boxes
