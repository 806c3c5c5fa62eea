"""The table of scan formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from boxwright_core.errors import BoxwrightError
from boxwright_core.files import StrPath, refusing
from boxwright_core.formats.scenes.arrays import read_bin, read_npy
from boxwright_core.formats.scenes.pcd import read_pcd
from boxwright_core.formats.scenes.ply import read_ply
from boxwright_core.scene import Scene

MOST_BYTES = 8 * 2**30
# VoteNet's data sets keep these arrays beside their scans.
COMPANIONS = ("_bbox.npy", "_ins_label.npy", "_sem_label.npy")


@dataclass(frozen=True)
class SceneFormat:
    title: str
    suffix: str
    read: Callable[[Path], Scene]


SCENE_FORMATS = (
    SceneFormat("PLY", ".ply", read_ply),
    SceneFormat("PCD", ".pcd", read_pcd),
    SceneFormat("KITTI binary", ".bin", read_bin),
    SceneFormat("NumPy array", ".npy", read_npy),
)
_BY_SUFFIX = {entry.suffix: entry for entry in SCENE_FORMATS}


def scene_format(path: Path) -> SceneFormat:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise BoxwrightError(f"a scan's name must end in one of {', '.join(_BY_SUFFIX)}")
    return _BY_SUFFIX[path.suffix.lower()]


def read_scene(path: StrPath) -> Scene:
    """Exactly the file's finite points, in its own coordinates and order."""
    path = Path(path)
    with refusing(path):
        size = path.stat().st_size
        if not path.is_file():
            raise BoxwrightError("it is a folder" if path.is_dir() else "it is not a plain file")
        if size == 0:
            raise BoxwrightError("the file is empty")
        if size > MOST_BYTES:
            raise BoxwrightError(f"it is larger than the limit of {MOST_BYTES >> 30} GiB")
        return scene_format(path).read(path)


def find_scans(folder: Path) -> list[Path]:
    """The scans in and below `folder`, in order. Hidden files and folders are passed over."""
    scans = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _BY_SUFFIX
        and not path.name.endswith(COMPANIONS)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
    if not scans:
        cause = (
            f"it holds no {', '.join(_BY_SUFFIX)} files"
            if folder.is_dir()
            else "it is not a folder"
        )
        raise BoxwrightError(f"cannot read {folder}: {cause}")
    return scans
