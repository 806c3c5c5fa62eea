"""The table of scan formats."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from boxwright_core.errors import BoxwrightError
from boxwright_core.files import StrPath, parsing, plain_file_size, refusing
from boxwright_core.formats.scenes.arrays import read_npy, read_npz
from boxwright_core.formats.scenes.e57 import read_e57
from boxwright_core.formats.scenes.fields import Gather, gather, gather_thinned
from boxwright_core.formats.scenes.folders import (
    counting_order,
    files_below,
    is_npz_scan,
    is_ply_scan,
    is_text_scan,
)
from boxwright_core.formats.scenes.glb import read_glb
from boxwright_core.formats.scenes.las import read_las
from boxwright_core.formats.scenes.limits import check_size
from boxwright_core.formats.scenes.obj import read_obj
from boxwright_core.formats.scenes.off import read_off
from boxwright_core.formats.scenes.pcd import read_pcd
from boxwright_core.formats.scenes.ply import read_ply
from boxwright_core.formats.scenes.raw import read_bin
from boxwright_core.formats.scenes.stl import read_stl
from boxwright_core.formats.scenes.text import read_text_scan
from boxwright_core.scene import Scene


@dataclass(frozen=True)
class SceneFormat:
    title: str
    suffix: str
    read: Callable[[Path], Scene]
    is_scan: Callable[[Path], bool] | None = None
    """Looks inside a file, where labels have the same ending."""
    stream: Callable[[Path, Gather], Scene] | None = None
    """Reads block by block."""


SCENE_FORMATS = (
    SceneFormat("PLY", ".ply", read_ply, is_ply_scan, read_ply),
    SceneFormat("PCD", ".pcd", read_pcd),
    SceneFormat("LAS", ".las", read_las, stream=read_las),
    SceneFormat("LAZ", ".laz", read_las, stream=read_las),
    SceneFormat("E57", ".e57", read_e57),
    SceneFormat("XYZ", ".xyz", read_text_scan),
    SceneFormat("PTS", ".pts", read_text_scan),
    SceneFormat("CSV", ".csv", read_text_scan, is_text_scan),
    SceneFormat("Text", ".txt", read_text_scan, is_text_scan),
    SceneFormat("KITTI or nuScenes binary", ".bin", read_bin),
    SceneFormat("NumPy array", ".npy", read_npy),
    SceneFormat("NumPy archive", ".npz", read_npz, is_npz_scan),
    SceneFormat("OBJ", ".obj", read_obj),
    SceneFormat("OFF", ".off", read_off),
    SceneFormat("GLB", ".glb", read_glb),
    SceneFormat("STL", ".stl", read_stl),
)
_BY_SUFFIX = {entry.suffix: entry for entry in SCENE_FORMATS}


def scene_format(path: Path) -> SceneFormat:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise BoxwrightError(f"a scan's name must end in one of {', '.join(_BY_SUFFIX)}")
    return _BY_SUFFIX[path.suffix.lower()]


def read_scene(path: StrPath, columns: int | None = None, **frame: object) -> Scene:
    """Exactly the file's finite points, in its own coordinates and order.

    `columns` is the number of floats a point in a `.bin`, for when the file does not settle it.
    `frame` is what `Scene.with_frame` takes.
    """
    return _read(Path(path), columns, frame, gather)


def read_to_look_at(path: StrPath, columns: int | None = None, **frame: object) -> Scene:
    """With the same surface as `read_scene` gives, but a vast scan is thinned as it streams by."""
    return _read(Path(path), columns, frame, gather_thinned)


def read_as_chosen(choices: Mapping[Path, Mapping[str, Any]], path: Path) -> Scene:
    """With the options that were chosen for this file, by its resolved path."""
    return read_scene(path, **choices.get(path.resolve(), {}))


def find_scans(folder: Path) -> list[Path]:
    """The scans in and below `folder`, in order, without hidden, label and calibration files."""
    scans = [
        path
        for path in files_below(folder)
        if (entry := _BY_SUFFIX.get(path.suffix.lower()))
        and (entry.is_scan is None or not path.is_file() or entry.is_scan(path))
    ]
    if not scans:
        cause = (
            f"it holds no scans ({', '.join(_BY_SUFFIX)})"
            if folder.is_dir()
            else "it is not a folder"
        )
        raise BoxwrightError(f"cannot read {folder}: {cause}")
    return sorted(scans, key=counting_order)


def _read(path: Path, columns: int | None, frame: Mapping[str, object], keep: Gather) -> Scene:
    with refusing(path):
        if (size := plain_file_size(path)) == 0:
            raise BoxwrightError("the file is empty")
        check_size(size)
        entry = scene_format(path)
        if columns is not None and entry.read is not read_bin:
            raise BoxwrightError("only a .bin file takes a number of columns")
        # Damaged numbers overflow on their way to being dropped or refused, which needs no warning.
        with parsing(f"{entry.title} file"), np.errstate(all="ignore"):
            scene = _decode(entry, path, columns, keep)
        return scene.with_frame(**frame)


def _decode(entry: SceneFormat, path: Path, columns: int | None, keep: Gather) -> Scene:
    try:
        if entry.stream:
            return entry.stream(path, keep)
        return entry.read(path) if columns is None else read_bin(path, columns)
    except MemoryError as error:
        raise BoxwrightError("there is not enough memory for what it claims to hold") from error
