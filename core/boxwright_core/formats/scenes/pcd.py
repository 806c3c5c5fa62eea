"""The Point Cloud Library's PCD, in all three encodings.

pypcd4 lays out the rows. Its own reader trusts the header, and holds the data several times over.
"""

import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import limits
from boxwright_core.formats.scenes.fields import Fields, binary_blocks, gather
from boxwright_core.formats.scenes.lines import Lines, text_fields
from boxwright_core.scene import Scene

Header = dict[str, list[str]]
MOST_VALUES = 10_000  # a point; the longest of PCL's descriptors has 1,980
MOST_LZF_RATIO = 88  # three bytes stand for 264 at most


def read_pcd(path: Path) -> Scene:
    with path.open("rb") as file:
        lines = Lines.of_binary(file)
        header = _read_header(lines)
        points, row = _point_count(header), _row_type(header)
        match header["data"]:
            case ["ascii"]:
                cloud = gather([text_fields(lines, row, points)], points)
                lines.check_end()
            case ["binary"]:
                cloud = gather(binary_blocks(file, row, points), points)
                limits.check_end(file, row.itemsize)
            case ["binary_compressed" | "binaryscompressed"]:
                cloud = gather([_decompress(file, row, points)], points)
            case _:
                raise BoxwrightError("its DATA is not ascii, binary or binary_compressed")
    return Scene(*cloud, copy=False)


def _read_header(lines: Lines) -> Header:
    header = {}
    for key, *values in filter(None, lines.header()):
        header["fields" if key == "columns" else key] = values  # as the first versions call them
        if key == "data" and "fields" in header:
            return header
    raise BoxwrightError("it is truncated, or does not begin with a PCD header")


def _point_count(header: Header) -> int:
    grid = int(header.get("width", ["0"])[0]) * int(header.get("height", ["1"])[0])
    points = int(header["points"][0]) if "points" in header else grid
    limits.check_count(points)
    if grid > points:
        raise BoxwrightError(f"its WIDTH and HEIGHT promise {grid:,} points, its POINTS {points:,}")
    return points


def _row_type(header: Header) -> np.dtype[np.void]:
    from pypcd4 import MetaData  # slow to import

    names = header["fields"]
    sizes, types, counts = (
        header.get(key, [default] * len(names))
        for key, default in (("size", "4"), ("type", "f"), ("count", "1"))
    )
    if not len(names) == len(sizes) == len(types) == len(counts):
        raise BoxwrightError("its FIELDS, SIZE, TYPE and COUNT lines differ in length")
    if sum(abs(int(count)) for count in counts) > MOST_VALUES:
        raise BoxwrightError(f"its points have more than the limit of {MOST_VALUES:,} values each")
    # Each stretch of padding is called "_".
    unique = [f"{name} {i}" if name in names[:i] else name for i, name in enumerate(names)]
    kinds = [kind.upper() for kind in types]
    layout = MetaData(fields=unique, size=sizes, type=kinds, count=counts, points=0, width=0)
    row: np.dtype[np.void] = layout.build_dtype()
    return row


def _decompress(file: BinaryIO, row: np.dtype[np.void], points: int) -> Fields:
    """The data holds one whole field after another."""
    import lzf

    packed, unpacked = struct.unpack("<II", file.read(8))
    limits.check_room(packed, limits.bytes_left(file))
    limits.check_room(unpacked, MOST_LZF_RATIO * packed)
    limits.check_found(unpacked // row.itemsize, points)
    data = lzf.decompress(file.read(packed), unpacked) or b""
    limits.check_found(len(data) // row.itemsize, points)
    return {
        name: np.frombuffer(data, kind, points, offset * points)
        for name, (kind, offset, *_) in (row.fields or {}).items()
    }
