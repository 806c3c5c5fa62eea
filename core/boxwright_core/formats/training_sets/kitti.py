"""KITTI's layout: `training/` with `velodyne/`, `label_2/`, `calib/` and `image_2/`."""

import io
from functools import cache
from pathlib import Path

import numpy as np

from boxwright_core.files import read_limited, refusing, write_atomically
from boxwright_core.formats.labels import KITTI, ExportReport, LabelFile
from boxwright_core.formats.labels.calibration import (
    CAMERA_FROM_LEVEL,
    USUAL_IMAGE_SIZE,
    find_calibration,
    image_path,
    read_calibration,
)
from boxwright_core.formats.labels.lines import as_fields
from boxwright_core.formats.training_sets.sample import Sample

FOCAL_LENGTH = 720


def write(sample: Sample, root: Path) -> ExportReport:
    def put(folder: str, suffix: str, data: bytes) -> Path:
        write_atomically(path := root / "training" / folder / f"{sample.id}{suffix}", data)
        return path

    put("velodyne", ".bin", sample.lidar_points().tobytes())
    source = sample.source
    calibration = find_calibration(LabelFile(source.labels, source.scan))
    if calibration is None or any(sample.offset):
        sample.notes.append("there was no calibration, so a made-up camera looks along +x")
        calibration = put("calib", ".txt", _made_up_calibration())
    else:
        read_calibration(calibration)  # a refusal then names the user's file, and not the copy
        put("calib", ".txt", _content(calibration))
    # The loaders read each image, if only for its size.
    image = image_path(calibration)
    put("image_2", ".png", _content(image) if image.is_file() else _blank_png())
    # An export keeps the DontCare regions of the file that it replaces.
    is_kitti = source.format is KITTI and not any(sample.offset)
    if is_kitti:
        sample.notes[:] = [note for note in sample.notes if "DontCare" not in note]
    labels = put("label_2", ".txt", _region_lines(source.labels) if is_kitti else b"")
    return sample.export(labels, KITTI.id)


def _content(path: Path) -> bytes:
    with refusing(path):
        return read_limited(path)


def _region_lines(path: Path) -> bytes:
    return b"".join(
        line + b"\n" for line in _content(path).splitlines() if line.startswith(b"DontCare ")
    )


def _made_up_calibration() -> bytes:
    """OpenPCDet finds the matrices by their line numbers."""
    width, height = USUAL_IMAGE_SIZE
    projection = [[FOCAL_LENGTH, 0, width / 2, 0], [0, FOCAL_LENGTH, height / 2, 0], [0, 0, 1, 0]]
    matrices = {f"P{camera}": np.array(projection) for camera in range(4)}
    matrices |= {"R0_rect": np.eye(3), "Tr_velo_to_cam": CAMERA_FROM_LEVEL[:3]}
    matrices |= {"Tr_imu_to_velo": np.eye(3, 4)}
    return "".join(
        f"{name}: {as_fields(matrix.flat)}\n" for name, matrix in matrices.items()
    ).encode()


@cache
def _blank_png() -> bytes:
    from PIL import Image  # slow to import

    Image.new("RGB", USUAL_IMAGE_SIZE).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
