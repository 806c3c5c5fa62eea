"""The camera images that belong to a scan, in the layouts of KITTI and SUSTechPOINTS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from boxwright_core.arrays import Bools, Floats
from boxwright_core.files import data_set_folder
from boxwright_core.formats.labels import calibration as kitti
from boxwright_core.formats.labels.label_file import read_companion
from boxwright_core.transforms import transform_points

IMAGE_ENDINGS = (".jpg", ".jpeg", ".png")


@dataclass(frozen=True, eq=False)
class Shot:
    name: str
    image: Path
    image_from_scan: Floats
    """(3, 4), to homogeneous pixels."""

    def project_lines(self, ends: Floats) -> tuple[Floats, Bools]:
        """(..., 2L, 2) pixels for (..., 2L, 3) pairs of ends, and whether each line is in front."""
        pixels = transform_points(self.image_from_scan, ends)
        pairs = pixels.reshape(*pixels.shape[:-2], pixels.shape[-2] // 2, 2, 3)
        depths, others = pairs[..., 2:], pairs[..., ::-1, :]
        with np.errstate(all="ignore"):  # an end behind the camera moves up to just in front of it
            shares = (kitti.NEAREST_DEPTH - depths) / (others[..., 2:] - depths)
            pairs = np.where(depths < kitti.NEAREST_DEPTH, pairs + shares * (others - pairs), pairs)
            flat = pairs[..., :2] / pairs[..., 2:]
        return flat.reshape(*pixels.shape[:-1], 2), np.asarray(
            (depths > kitti.NEAREST_DEPTH).any(axis=(-2, -1))
        )


class _SUSTechCalibration(msgspec.Struct):
    extrinsic: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)]
    intrinsic: Annotated[list[float], msgspec.Meta(min_length=9, max_length=9)]


def find_shots(scan: Path) -> list[Shot]:
    shots, root = [], data_set_folder(scan)
    if kitti.image_path(scan).is_file() and kitti.calibration_path(scan).is_file():
        found = kitti.read_calibration(kitti.calibration_path(scan))
        shots.append(
            Shot(
                "image_2", kitti.image_path(scan), found.image_from_camera @ found.camera_from_scan
            )
        )
    for path in sorted(root.glob("calib/camera/*.json")):
        images = (root / "camera" / path.stem / (scan.stem + ending) for ending in IMAGE_ENDINGS)
        if image := next(filter(Path.is_file, images), None):
            given = read_companion(path, _SUSTechCalibration)
            matrix = np.reshape(given.intrinsic, (3, 3)) @ np.reshape(given.extrinsic, (4, 4))[:3]
            shots.append(Shot(path.stem, image, matrix))
    return shots
