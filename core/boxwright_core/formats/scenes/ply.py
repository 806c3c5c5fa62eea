"""PLY, as text or binary. Of a mesh, the vertices are the points.

NumPy reads the vertex table. trimesh refuses meshes that mix polygons, Open3D pads a truncated file
with garbage, and plyfile is under the GPL.
"""

import os
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, refusing
from boxwright_core.formats.scenes.fields import header_lines, read_text_rows, scene_from_fields
from boxwright_core.scene import Scene

BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4",
    "int64": "i8", "uint64": "u8", "float": "f4", "double": "f8", "float32": "f4", "float64": "f8",
}  # fmt: skip


class _Property(NamedTuple):
    name: str
    type: np.dtype[Any]
    counter: np.dtype[Any] | None = None
    """For a list, the type of its length."""


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[_Property]

    @property
    def least_bytes(self) -> int:
        def least(entry: _Property) -> int:
            if entry.counter is None:
                return entry.type.itemsize
            corners = 3 if self.name == "face" and entry.name.startswith("vertex") else 0
            return entry.counter.itemsize + corners * entry.type.itemsize

        return self.rows * sum(map(least, self.properties))

    @property
    def row_type(self) -> np.dtype[np.void]:
        if any(entry.counter is not None for entry in self.properties):
            raise BoxwrightError("its vertices have list properties")
        return np.dtype([(entry.name, entry.type) for entry in self.properties])


def read_ply(path: Path) -> Scene:
    return scene_from_fields(_read_vertices(path))


def read_point_fields(path: Path, names: Collection[str]) -> dict[str, Array]:
    """Named per-point properties, (N,) each, row for row with `read_scene(path).points`."""
    with refusing(path):
        table = _read_vertices(path)
        finite = np.all([np.isfinite(table[axis]) for axis in "xyz"], axis=0)
        if missing := [name for name in names if name.lower() not in (table.dtype.names or ())]:
            raise BoxwrightError(f"its points have no {missing[0]} field")
        return {name: table[name.lower()][finite] for name in names}


def _read_vertices(path: Path) -> Array:
    with path.open("rb") as file, parsing("PLY file"):
        encoding, elements = _read_header(file)
        if not any(element.name == "vertex" and element.rows for element in elements):
            raise BoxwrightError("it has no points")
        if encoding == "ascii":
            return _read_text(file, elements)
        if sum(element.least_bytes for element in elements) > path.stat().st_size - file.tell():
            raise BoxwrightError("it is truncated: its header promises more than it holds")
        return _read_binary(file, elements)


def encode_ply(points: Array, colors: Array, extras: Mapping[str, Array]) -> bytes:
    """Binary PLY, with `extras` as further per-point properties."""
    import trimesh  # slow to import

    cloud = trimesh.Trimesh(
        points, vertex_colors=colors, vertex_attributes={**extras}, process=False
    )
    return bytes(trimesh.exchange.ply.export_ply(cloud))


def _read_header(file: BinaryIO) -> tuple[str, list[_Element]]:
    encoding, elements = "", list[_Element]()

    def type_of(name: str) -> np.dtype[Any]:
        if name not in TYPES:
            raise BoxwrightError(f"its header has the unknown type {name!r}")
        return np.dtype(BYTE_ORDERS[encoding] + TYPES[name])

    for words in header_lines(file):
        match [word.lower() for word in words]:
            case ["format", name, *_] if name in BYTE_ORDERS:
                encoding = name
            case ["element", name, rows] if encoding and rows.isdecimal():
                elements.append(_Element(name, int(rows), []))
            case ["property", "list", counter, kind, name]:
                elements[-1].properties.append(_Property(name, type_of(kind), type_of(counter)))
            case ["property", kind, name]:
                elements[-1].properties.append(_Property(name, type_of(kind)))
            case ["end_header"] if encoding:
                return encoding, elements
    raise BoxwrightError("it is truncated, or does not begin with a PLY header")


def _read_text(file: BinaryIO, elements: list[_Element]) -> Array:
    lines, tables = filter(bytes.strip, file), {}
    for element in elements:
        rows = islice(lines, element.rows)
        if element.name == "vertex":
            tables[element.name] = read_text_rows(rows, element.row_type)
        found = len(tables[element.name]) if element.name in tables else sum(1 for _ in rows)
        if found < element.rows:
            raise BoxwrightError(f"it is truncated after {found:,} of {element.rows:,} rows")
    return tables["vertex"]


def _read_binary(file: BinaryIO, elements: list[_Element]) -> Array:
    *before, vertex = elements[: [element.name for element in elements].index("vertex") + 1]
    for element in before:  # rare, so it may be slow
        for _ in range(element.rows if element.properties else 0):
            for _, kind, counter in element.properties:
                items = (
                    np.frombuffer(file.read(counter.itemsize), counter)[0]
                    if counter is not None
                    else 1
                )
                file.seek(abs(int(items)) * kind.itemsize, os.SEEK_CUR)
    stored = np.frombuffer(file.read(vertex.least_bytes), vertex.row_type, vertex.rows)
    return stored.astype(stored.dtype.newbyteorder("="), copy=False)
