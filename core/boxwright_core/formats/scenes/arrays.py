"""Scans that are bare tables of numbers: `.npy`, and the float32 `.bin` of KITTI and its kin."""

from pathlib import Path

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing
from boxwright_core.formats.scenes.fields import scene_from_fields
from boxwright_core.scene import Scene

KITTI_COLUMNS, NUSCENES_COLUMNS = 4, 5
OTHER_COLUMNS = (3, 5, 6, 7)


def load_array(path: Path) -> Array:
    with parsing("NumPy array"):
        # Mapping it first refuses a header that claims more than the file holds.
        return np.array(np.lib.format.open_memmap(path, mode="r"))


def read_npy(path: Path) -> Scene:
    array = load_array(path)
    if array.dtype.names:
        return scene_from_fields(array)
    if array.ndim != 2 or array.shape[1] < 3:
        raise BoxwrightError(
            f"it should have a row of x, y, z a point, not the shape {array.shape}"
        )
    if array.shape[1] > 32:
        raise BoxwrightError(f"its shape {array.shape} suggests a column a point, not a row")
    return _scene_from_columns(array)


def read_bin(path: Path) -> Scene:
    values = np.fromfile(path, "<f4")
    named = NUSCENES_COLUMNS if path.name.lower().endswith(".pcd.bin") else KITTI_COLUMNS
    columns = _column_count(values, named)
    if path.stat().st_size % (4 * columns):
        raise BoxwrightError(f"it is truncated, or its points are not {columns} floats each")
    return _scene_from_columns(values.reshape(-1, columns))


def _column_count(values: Array, usual: int) -> int:
    """The file does not say. Values one row apart are alike, so a clearly better stride wins."""
    with np.errstate(invalid="ignore"):
        sample = np.nan_to_num(values[:60_000].astype(np.float64), posinf=0, neginf=0)
    if len(sample) < 400:
        return usual
    unlikeness = {
        stride: np.abs(sample[stride:] - sample[:-stride]).mean()
        for stride in (usual, *OTHER_COLUMNS)
    }
    least = min(unlikeness.values())
    return next(stride for stride, value in unlikeness.items() if value <= 1.1 * least)


def _scene_from_columns(table: Array) -> Scene:
    """After x, y, z: one or two more columns begin with intensity, and more with colour."""
    extra = table.shape[1] - 3
    intensity = table[:, 3] if extra in (1, 2) else None
    # Negative values are normals, not colours.
    colors = table[:, 3:6] if extra >= 3 and not (table[:, 3:6] < 0).any() else None
    return Scene(table[:, :3], colors, intensity)
