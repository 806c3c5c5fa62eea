"""Files with a text header and a table of named per-point fields, as PLY and PCD are."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import BinaryIO

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.scene import Scene

COLOR_NAMES = (
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
)
PACKED_COLOR_NAMES = ("rgb", "rgba")
INTENSITY_NAMES = ("intensity", "scalar_intensity", "reflectance", "reflectivity", "i")
MOST_HEADER_LINES, LONGEST_HEADER_LINE = 10_000, 4096


def header_lines(file: BinaryIO) -> Iterator[list[str]]:
    """The words of each line. Stop at the header's last, and the file is at its data."""
    for line in islice(iter(lambda: file.readline(LONGEST_HEADER_LINE), b""), MOST_HEADER_LINES):
        if words := line.decode("utf-8-sig", "replace").split():
            yield words


def read_text_rows(lines: Iterable[bytes], row: np.dtype[np.void]) -> Array:
    with warnings.catch_warnings(action="ignore"):  # of no rows, which the caller refuses
        return np.loadtxt(lines, row, ndmin=1)


def scene_from_fields(table: Array) -> Scene:
    """From a structured array."""
    fields = {name.lower(): table[name].reshape(-1) for name in table.dtype.names or ()}
    if missing := [axis for axis in "xyz" if axis not in fields]:
        raise BoxwrightError(f"its points have no {missing[0]} field")
    intensity = next((fields[name] for name in INTENSITY_NAMES if name in fields), None)
    return Scene(np.column_stack([fields[axis] for axis in "xyz"]), _colors(fields), intensity)


def _colors(fields: Mapping[str, Array]) -> Array | None:
    for names in COLOR_NAMES:
        if all(name in fields for name in names):
            return np.column_stack([fields[name] for name in names])
    for name in PACKED_COLOR_NAMES:
        if name in fields and fields[name].itemsize == 4:
            return np.ascontiguousarray(fields[name]).view(np.uint8).reshape(-1, 4)[:, 2::-1]
    return None
