"""KITTI raw's `tracklet_labels.xml`, in three dialects that nothing in the file tells apart."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from boxwright_core.annotation.document import TRACK, Annotation, Document
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import read_text, refusing
from boxwright_core.formats.labels.label_file import LabelFile, scan_stem
from boxwright_core.formats.labels.lines import to_number
from boxwright_core.formats.labels.records import (
    RX_RY_RZ,
    Value,
    as_document,
    as_text,
    euler_rows,
    from_euler_rows,
    from_text,
    occlusion_of,
    raised,
    with_score,
)

POSE_TAGS = ("tx", "ty", "tz", "rx", "ry", "rz")
UNKNOWN_AMOUNTS = ("occlusion", "occlusion_kf", "border_l", "border_r", "border_kf")
HEADER = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<!DOCTYPE boost_serialization>\n'
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
MOST_FRAMES = 1_000_000


class Dialect(NamedTuple):
    size_tags: str
    """Along the box's own x, y and z."""
    rise: float
    """From the stored position to the centre, as a share of the height."""


KITTI, CVAT, DATUMARO = Dialect("lwh", 0.5), Dialect("whl", 0), Dialect("hwl", 0)


def decode(file: LabelFile, dialect: Dialect) -> Document:
    if "<!ENTITY" in (text := file.text):
        raise BoxwrightError("it declares XML entities, which tracklets never need")
    # KITTI's own files have a declaration that is not valid XML.
    tracks = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*>", "", text)).find("tracklets")
    if tracks is None:
        raise BoxwrightError("it has no <tracklets>")
    frames: dict[int, list[tuple[int, Element, Element]]] = defaultdict(list)
    for number, track in enumerate(tracks.iterfind("item"), 1):
        for frame, pose in enumerate(
            track.iterfind("poses/item"), int(_number(track, "first_frame"))
        ):
            frames[frame].append((number, track, pose))
    if not 0 <= min(frames, default=0) <= (last := max(frames, default=0)) < MOST_FRAMES:
        raise BoxwrightError(f"its frames are not numbered from 0 to at most {MOST_FRAMES:,}")
    names = _frame_names(file)
    numbers = {names.get(frame, f"{frame:010d}"): frame for frame in (*range(last + 1), *names)}
    found = frames[file.pick(numbers, frames.get)]
    rows = [
        [
            *(_number(pose, tag) for tag in POSE_TAGS),
            *(_number(track, t) for t in dialect.size_tags),
        ]
        for _, track, pose in found
    ]
    labels = [track.findtext("objectType", "") for _, track, _ in found]
    attributes = ({TRACK: n} | _attributes(track) | _attributes(pose) for n, track, pose in found)
    return as_document(raised(from_euler_rows(rows, RX_RY_RZ, labels), dialect.rise), attributes)


def encode(document: Document, file: LabelFile, dialect: Dialect) -> bytes:
    root = Element("boost_serialization", signature="serialization::archive", version="9")
    rows = euler_rows(raised(document.boxes(), -dialect.rise), RX_RY_RZ)
    frames = {name: number for number, name in _frame_names(file).items()}
    frame = frames.get(scan_stem(file.scan_name), 0)
    tracks = _add(root, "tracklets", {"count": len(rows), "item_version": 1})
    for entry, row in zip(document.visible, rows, strict=True):
        sizes = dict(zip(dialect.size_tags, row[6:], strict=True))
        fields: dict[str, Value] = {"objectType": entry.label, **{tag: sizes[tag] for tag in "hwl"}}
        track = _add(tracks, "item", fields | {"first_frame": frame})
        _add_pose(_add(track, "poses", {"count": 1, "item_version": 2}), entry, row)
        SubElement(track, "finished").text = "1"
    # Boost describes each class where it first appears.
    paths = ("tracklets", "tracklets/item", "tracklets/item/poses", "tracklets/item/poses/item")
    for number, (path, version) in enumerate(zip(paths, "0102", strict=True)):
        if (first := root.find(path)) is not None:
            first.attrib.update(class_id=str(number), tracking_level="0", version=version)
    ElementTree.indent(root)
    return f"{HEADER}{ElementTree.tostring(root, 'unicode')}\n".encode()


def _add_pose(poses: Element, entry: Annotation, row: list[float]) -> None:
    occluded = occlusion_of(entry)
    fields: dict[str, Value] = dict(zip(POSE_TAGS, row, strict=False))
    fields |= {"state": 2, "occlusion": int(occluded) if occluded in (0, 1, 2) else -1}
    fields |= {"occlusion_kf": 0, "truncation": 0} | {f"amt_{name}": -1 for name in UNKNOWN_AMOUNTS}
    pose = _add(poses, "item", fields)
    if others := {k: v for k, v in with_score(entry).items() if k != "occluded"}:
        attributes = SubElement(pose, "attributes")  # as CVAT extends the format
        for name, value in others.items():
            _add(attributes, "attribute", {"name": name, "value": value})


def _add(parent: Element, tag: str, fields: dict[str, Value]) -> Element:
    element = SubElement(parent, tag)
    for name, value in fields.items():
        SubElement(element, name).text = NOT_IN_XML.sub("_", as_text(value))
    return element


def _number(element: Element, tag: str) -> float:
    if (value := to_number(element.findtext(tag, ""))) is None:
        raise BoxwrightError(f"an item has no number in <{tag}>")
    return value


def _attributes(element: Element) -> dict[str, object]:
    found: dict[str, object] = {
        entry.findtext("name", ""): from_text(entry.findtext("value", ""))
        for entry in element.iterfind("attributes/attribute")
    }
    occlusion = to_number(element.findtext("occlusion", ""))
    return found | ({"occluded": occlusion} if occlusion in (0, 1, 2) else {})


def _frame_names(file: LabelFile) -> dict[int, str]:
    if not (path := file.path.with_name("frame_list.txt")).exists():
        return {}
    with refusing(path, "use"):
        lines = re.findall(r"^[ \t]*(\d{1,9})[ \t]+(\S.*)$", read_text(path), re.MULTILINE)
    return {int(number): name.strip() for number, name in lines}
