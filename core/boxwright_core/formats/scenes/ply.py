"""PLY, as text or binary.

NumPy reads and writes the tables. trimesh refuses meshes that mix polygons and writes only float32,
Open3D pads a truncated file with garbage, and plyfile is under the GPL.
"""

import struct
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from boxwright_core.arrays import Array, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, refusing
from boxwright_core.formats.scenes import limits
from boxwright_core.formats.scenes.fields import (
    AXES,
    BANDS,
    Fields,
    Gather,
    binary_blocks,
    check_fields,
    gather,
)
from boxwright_core.formats.scenes.lines import Lines, text_fields
from boxwright_core.formats.scenes.mesh import (
    NO_TRIANGLES,
    read_text_faces,
    scene_or_mesh,
    triangulate,
)
from boxwright_core.scene import Scene

BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {  # as both NumPy and struct spell them
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
    "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I",
    "int64": "q", "uint64": "Q", "half": "e", "float": "f", "double": "d",
    "float16": "e", "float32": "f", "float64": "d",
}  # fmt: skip
STANDARD_TYPES = {  # those that every reader knows
    np.dtype(TYPES[name]): name
    for name in ("char", "uchar", "short", "ushort", "int", "uint", "float", "double")
}
type Keep[Kept] = Callable[[Iterable[Fields], int], Kept]


class _Property(NamedTuple):
    name: str
    type: str
    counter: str = ""
    """For a list, the type of its length."""


class _Element(NamedTuple):
    name: str
    rows: int
    order: str
    properties: list[_Property]

    @property
    def corners(self) -> int | None:
        """Which property lists a face's corners."""
        lists = (i for i, entry in enumerate(self.properties) if entry.name.startswith("vertex_in"))
        return next(lists, None) if self.name == "face" else None

    @property
    def row_type(self) -> np.dtype[np.void]:
        if any(entry.counter for entry in self.properties):
            raise BoxwrightError("its vertices have list properties")
        return np.dtype([(entry.name, self.order + entry.type) for entry in self.properties])


def read_ply(path: Path, keep: Gather = gather) -> Scene:
    """A mesh keeps every vertex, since its faces name them."""
    return scene_or_mesh(*_read(path, keep, keep_of_mesh=gather))


def read_point_fields(path: Path, names: Collection[str]) -> dict[str, Array]:
    """Named per-point properties, (N,) each, row for row with `read_scene(path).points`."""

    def pick(blocks: Iterable[Fields], rows: int) -> dict[str, Array]:
        parts: dict[str, list[Array]] = {name: [] for name in names}
        for fields in blocks:
            check_fields(fields, [*AXES, *map(str.lower, names)])
            finite = np.all([np.isfinite(fields[axis]) for axis in AXES], axis=0)
            for name in names:
                parts[name].append(fields[name.lower()][finite])
        return {name: np.concatenate(part) for name, part in parts.items()}

    with refusing(path), parsing("PLY file"):
        return _read(path, pick, keep_of_mesh=pick)[0]


def encode_ply(
    points: Array, colors: Array, extras: Mapping[str, Array], title: str = "a scan"
) -> bytes:
    """Binary PLY, with `extras` as further per-point properties."""
    columns = dict(zip((*AXES, *BANDS), (*points.T, *colors.T[:3]), strict=True)) | dict(extras)
    kinds = {name: STANDARD_TYPES.get(column.dtype, "double") for name, column in columns.items()}
    row = np.dtype([(name, f"<{TYPES[kind]}") for name, kind in kinds.items()])
    header = (
        f"ply\nformat binary_little_endian 1.0\ncomment {title}\nelement vertex {len(points)}\n"
        + "".join(f"property {kind} {name}\n" for name, kind in kinds.items())
        + "end_header\n"
    )
    return header.encode() + np.rec.fromarrays(list(columns.values()), row).tobytes()


def _read[Kept](path: Path, keep: Keep[Kept], keep_of_mesh: Keep[Kept]) -> tuple[Kept, Ints]:
    """What `keep` makes of the vertices, and the triangles."""
    with path.open("rb") as file:
        lines = Lines.of_binary(file)
        is_text, elements = _read_header(lines)
        vertex = next((element for element in elements if element.name == "vertex"), None)
        if vertex is None:
            raise BoxwrightError("it has no points")
        limits.check_count(vertex.rows)
        if any(element.corners is not None for element in elements):
            keep = keep_of_mesh
        triangles = NO_TRIANGLES
        for element in elements:
            if element is not vertex:
                found = (
                    read_text_faces(lines, element.rows, element.corners)
                    if is_text
                    else _binary_faces(file, element)
                )
                triangles = found if len(found) else triangles
            elif is_text:
                kept = keep([text_fields(lines, vertex.row_type, vertex.rows)], vertex.rows)
            else:
                kept = keep(binary_blocks(file, vertex.row_type, vertex.rows), vertex.rows)
        if is_text:
            lines.check_end()
        else:
            limits.check_end(file, vertex.row_type.itemsize if elements[-1] is vertex else 1)
        return kept, triangles


def _read_header(lines: Lines) -> tuple[bool, list[_Element]]:
    """Whether the data is text, and the elements that have any."""
    encoding, elements = "", list[_Element]()
    with lines.expecting("a property of a known type"):
        for words in lines.header():
            match words:
                case ["format", name, *_] if name in BYTE_ORDERS:
                    encoding = name
                case ["element", name, rows] if encoding and rows.isdecimal():
                    elements.append(_Element(name, int(rows), BYTE_ORDERS[encoding], []))
                case ["property", "list", counter, kind, name]:
                    elements[-1].properties.append(_Property(name, TYPES[kind], TYPES[counter]))
                case ["property", kind, *name_parts]:
                    elements[-1].properties.append(_Property("_".join(name_parts), TYPES[kind]))
                case ["element", *_]:
                    break
                case ["end_header"] if encoding:
                    return encoding == "ascii", [e for e in elements if e.rows and e.properties]
    raise BoxwrightError("it is truncated, or does not begin with a PLY header")


def _binary_faces(file: BinaryIO, element: _Element) -> Ints:
    """Passes over any element, and gives its triangles. Rows of one length are read as a table."""
    start, corners = file.tell(), element.corners
    limits.check_room(element.rows, available := limits.bytes_left(file))
    lengths = [len(values) for values in _binary_row(file, element, available)]
    parts: list[Any] = []
    for index, (_, kind, counter) in enumerate(element.properties):
        parts += [(f"length{index}", element.order + counter)] if counter else []
        parts += [(f"values{index}", element.order + kind, (lengths[index],))]
    row = np.dtype(parts)
    file.seek(start)
    if row.itemsize * element.rows <= available:
        table = np.frombuffer(file.read(row.itemsize * element.rows), row)
        counters = [table[name] for name in row.names or () if name.startswith("length")]
        if all((counter == counter[0]).all() for counter in counters):
            if corners is None:
                return NO_TRIANGLES
            fan = triangulate([range(lengths[corners])])
            return table[f"values{corners}"].astype(np.int32)[:, fan].reshape(-1, 3)
    file.seek(start)
    rows = (_binary_row(file, element, available) for _ in range(element.rows))
    return triangulate(() if corners is None else values[corners] for values in rows)


def _binary_row(file: BinaryIO, element: _Element, most_bytes: int) -> list[tuple[int, ...]]:
    def take(kind: str, count: int) -> tuple[int, ...]:
        size = count * struct.calcsize(element.order + kind)
        limits.check_room(size, most_bytes)
        limits.check_room(size, len(data := file.read(size)))
        return struct.unpack(f"{element.order}{count}{kind}", data)

    return [
        take(kind, take(counter, 1)[0] if counter else 1) for _, kind, counter in element.properties
    ]
