"""E57, through pye57's libE57Format. All scans of a file are joined, each moved by its pose."""

import os
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import limits
from boxwright_core.formats.scenes.fields import AXES, BANDS, Fields, gather
from boxwright_core.scene import Scene

START = struct.Struct("<8s8xQQQ")  # the signature, the file's size, and the XML's start and size
PAGE_BYTES, PAGE_CONTENT = 1024, 1020  # each page ends in a checksum
DEEPEST_XML, BLOCK_ROWS = 100, 2**16
CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
COLORS = ("colorRed", "colorGreen", "colorBlue")
INVALID = {CARTESIAN: "cartesianInvalidState", SPHERICAL: "sphericalInvalidState"}


def read_e57(path: Path) -> Scene:
    from pye57 import ScanHeader, libe57  # slow to import

    _check_xml(_read_xml(path))
    with closing(libe57.ImageFile(os.fsencode(path), "r")) as file:
        scans = ScanHeader.from_data3d(file.root()["data3D"])
        count = sum(scan.point_count for scan in scans)
        limits.check_count(count)
        limits.check_room(count // 8, path.stat().st_size)  # a point takes a bit at least
        blocks = (block for scan in scans for block in _blocks(file, scan))
        with closing(blocks):  # a reader must not outlive its file
            return Scene(*gather(blocks, count), copy=False)


def _read_xml(path: Path) -> bytes:
    with path.open("rb") as file:
        signature, size, start, length = START.unpack(file.read(START.size).ljust(START.size))
        if signature != b"ASTM-E57":
            raise BoxwrightError("it does not begin with an E57 header")
        limits.check_room(max(size, start + length), path.stat().st_size)
        page, skip = divmod(start, PAGE_BYTES)
        file.seek(page * PAGE_BYTES)
        pages = (file.read(PAGE_BYTES) for _ in range((skip + length) // PAGE_CONTENT + 1))
        return b"".join(page[:PAGE_CONTENT] for page in pages)[skip : skip + length]


def _check_xml(xml: bytes) -> None:
    """The library's XML parser would fetch the entities and schemas that a file names."""
    depth = 0

    def refuse(*_: object) -> None:
        raise BoxwrightError("its XML refers to other files, or is nested too deeply")

    def enter(_: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > DEEPEST_XML or any("schemalocation" in name.lower() for name in attributes):
            refuse()

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.Parse(xml, True)


def _blocks(file: Any, scan: Any) -> Iterator[Fields]:
    """pye57's `read_scan` does not say how many points it found, and takes only 8-bit colour."""
    from pye57 import libe57

    if scan.point_count == 0:
        return
    system = CARTESIAN if CARTESIAN[0] in scan.point_fields else SPHERICAL
    further = [
        name for name in (INVALID[system], "intensity", *COLORS) if name in scan.point_fields
    ]
    arrays = {name: np.empty(BLOCK_ROWS) for name in (*system, *further)}
    buffers = libe57.VectorSourceDestBuffer()
    for name, array in arrays.items():
        buffers.append(libe57.SourceDestBuffer(file, name, array, BLOCK_ROWS, True, True))
    rotation, translation = _pose(scan)
    with closing(scan.points.reader(buffers)) as reader:
        while rows := reader.read():
            values = {name: array[:rows] for name, array in arrays.items()}
            points = rotation @ _coordinates(values, system) + translation[:, None]
            fields = dict(zip(AXES, points, strict=True))
            if "intensity" in values:
                fields["intensity"] = values["intensity"].astype(np.float32)
            for band, name in zip(BANDS, COLORS, strict=True):
                if name in values:
                    scaled = values[name] * (255 / _brightest(scan, name))
                    fields[band] = scaled.round().clip(0, 255).astype(np.uint8)
            yield fields


def _coordinates(values: Fields, system: tuple[str, str, str]) -> Array:
    """(3, N), with NaN where the scanner got no return."""
    points = np.array([values[name] for name in system])
    if system == SPHERICAL:
        distance, azimuth, elevation = points
        flat = np.cos(elevation)
        points = distance * [flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)]
    return np.where(values.get(INVALID[system], 0), np.nan, points)


def _pose(scan: Any) -> tuple[Array, Array]:
    """By name, because writers differ in the order of a quaternion's parts."""
    from scipy.spatial.transform import Rotation

    quaternion = [_number(scan.node, f"pose/rotation/{part}") for part in "xyzw"]
    rotation = Rotation.from_quat(quaternion).as_matrix() if any(quaternion) else np.eye(3)
    return rotation, np.array([_number(scan.node, f"pose/translation/{axis}") for axis in AXES])


def _brightest(scan: Any, color: str) -> float:
    from pye57 import libe57

    field = libe57.StructureNode(scan.points.prototype())[color]
    stored = field.maximum() if isinstance(field, libe57.IntegerNode) else 1
    return _number(scan.node, f"colorLimits/{color}Maximum") or stored or 255


def _number(node: Any, path: str) -> float:
    """Zero where the file leaves it out."""
    for name in path.split("/"):
        if not node.isDefined(name):
            return 0.0
        node = node[name]
    return float(node.scaledValue() if hasattr(node, "scaledValue") else node.value())
