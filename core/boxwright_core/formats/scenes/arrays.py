"""NumPy's `.npy` and `.npz`. Pickled objects are never loaded."""

import math
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing
from boxwright_core.formats.scenes import limits
from boxwright_core.formats.scenes.columns import name_columns
from boxwright_core.formats.scenes.fields import (
    AXES,
    BANDS,
    INTENSITY_NAMES,
    Fields,
    cloud_of,
    fields_of,
)
from boxwright_core.scene import Scene

MOST_COLUMNS, MOST_TRANSPOSED_COLUMNS = 32, 7
POINT_KEYS = ("points", "xyz", "pc", "point_cloud", "pointcloud", "vertices", "coords", "coord")
COLOR_KEYS = ("colors", "colours", "color", "colour", "rgb")


def read_npy(path: Path) -> Scene:
    return Scene(*cloud_of(_fields(_map_array(path))), copy=False)


def read_npz(path: Path) -> Scene:
    with ZipFile(path) as archive:
        members = {name[:-4].lower(): name for name in archive.namelist() if name.endswith(".npy")}

        def first(keys: Iterable[str]) -> list[Array]:
            return [_load_member(archive, members[key]) for key in keys if key in members][:1]

        if members.keys() >= set(AXES):
            fields = {axis: first([axis])[0].reshape(-1) for axis in AXES}
        elif points := first(members if len(members) == 1 else POINT_KEYS):
            fields = dict(_fields(points[0]))
        else:
            raise BoxwrightError("it should hold one array, or one called points, or x, y and z")
        for colors in first(COLOR_KEYS):
            fields.update(zip(BANDS, colors.reshape(-1, colors.shape[-1]).T[:3], strict=True))
        for intensity in first(INTENSITY_NAMES):
            fields["intensity"] = intensity.reshape(-1)
    if len({len(column) for column in fields.values()}) > 1:
        raise BoxwrightError("its arrays differ in length")
    return Scene(*cloud_of(fields), copy=False)


def _map_array(path: Path) -> Array:
    """Mapping refuses a header that claims more than the file holds."""
    with parsing("NumPy array"):
        return np.asarray(npy.open_memmap(path, mode="r"))


def _load_member(archive: ZipFile, name: str) -> Array:
    size = archive.getinfo(name).file_size
    limits.check_size(size)
    with archive.open(name) as file:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, kind = read_header(file)
        limits.check_count(max(shape, default=1))
        if not kind.hasobject:  # which NumPy refuses below
            limits.check_found(size - file.tell(), math.prod(shape) * kind.itemsize, "bytes")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _fields(array: Array) -> Fields:
    if array.dtype.names:
        return fields_of(array)
    if array.ndim == 2 and len(array) <= MOST_TRANSPOSED_COLUMNS and array.shape[1] > MOST_COLUMNS:
        array = array.T
    if array.ndim not in (2, 3) or not 3 <= array.shape[-1] <= MOST_COLUMNS:
        raise BoxwrightError(
            f"it should have a row of x, y, z a point, not the shape {array.shape}"
        )
    if array.dtype.kind not in "fiu":
        raise BoxwrightError(f"it should hold real numbers, not {array.dtype}")
    return name_columns(array.reshape(-1, array.shape[-1]))
