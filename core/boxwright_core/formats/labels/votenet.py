"""VoteNet's ScanNet `*_bbox.npy`: rows of centre, extents along the axes, and NYU40 id."""

from pathlib import Path

from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import SCANNET_BY_NYU40_ID
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.arrays import load_array


def read(path: Path) -> Boxes:
    table = load_array(path)
    if table.ndim != 2 or table.shape[1] != 7 or table.dtype.kind not in "fiu":
        raise BoxwrightError(f"ScanNet boxes are rows of 7 numbers, not the shape {table.shape}")
    ids = table[:, 6].tolist()
    if unknown := set(ids) - SCANNET_BY_NYU40_ID.keys():
        raise BoxwrightError(f"{min(unknown):g} is not the id of one of ScanNet's 18 classes")
    return Boxes(table[:, :3], table[:, 3:6], labels=[SCANNET_BY_NYU40_ID[i] for i in ids])
