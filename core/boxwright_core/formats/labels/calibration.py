"""KITTI's calibration: from the scan to the rectified camera, and from there to the image."""

import struct
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import data_set_folder, parsing, read_text, refusing
from boxwright_core.formats.labels.label_file import LabelFile, MissingCalibrationError, scan_stem
from boxwright_core.formats.labels.records import raised
from boxwright_core.transforms import transform_points, wrap_angle

USUAL_IMAGE_SIZE = (1242, 375)
NEAREST_DEPTH = 0.1
# The camera has x right, y down and z forward. "Level" is the same frame with a scan's axes.
CAMERA_FROM_LEVEL = np.array([[0.0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
CORNER_PAIRS = np.array(list(combinations(range(8), 2))).T
# The object benchmark's name for each matrix, then the tracking benchmark's.
MATRIX_NAMES = (("P2", "P2"), ("R0_rect", "R_rect"), ("Tr_velo_to_cam", "Tr_velo_cam"))


@dataclass(frozen=True)
class Calibration:
    camera_from_scan: Floats
    image_from_camera: Floats
    """(3, 4), to homogeneous pixels."""
    image_size: tuple[int, int] = USUAL_IMAGE_SIZE

    @property
    def level_from_scan(self) -> Floats:
        return np.asarray(CAMERA_FROM_LEVEL.T @ self.camera_from_scan)

    def rectangles(self, level: Boxes) -> tuple[Floats, Floats]:
        """(M, 4) left, top, right, bottom within the image, and (M,) the share that is cut off."""
        corners = transform_points(CAMERA_FROM_LEVEL, level.corners())
        pixels = transform_points(self.image_from_camera, corners)
        # A corner behind the camera has no pixel, so boxes are cut at a plane just in front of it.
        start, end = pixels[:, CORNER_PAIRS[0]], pixels[:, CORNER_PAIRS[1]]
        with np.errstate(all="ignore"):
            along = (NEAREST_DEPTH - start[..., 2:]) / (end - start)[..., 2:]
            points = np.hstack([pixels, start + along * (end - start)])
            seen = np.hstack([pixels[..., 2:] >= NEAREST_DEPTH, (along >= 0) & (along <= 1)])
            flat = points[..., :2] / points[..., 2:]
            low, high = (
                flat.min(1, initial=np.inf, where=seen),
                flat.max(1, initial=-np.inf, where=seen),
            )
            inner_low, inner_high = np.clip([low, high], 0, np.subtract(self.image_size, 1))
            inside = (inner_high - inner_low).clip(0).prod(1)
            cut_off = np.where(inside > 0, 1 - inside / (high - low).prod(1), 1)
        return np.where(inside[:, None] > 0, np.hstack([inner_low, inner_high]), 0), cut_off


def level_boxes(table: Floats) -> Boxes:
    """From KITTI's (M, 7) height, width, length, bottom centre in the camera, and `rotation_y`."""
    bottoms = table[:, 3:6] @ CAMERA_FROM_LEVEL[:3, :3]
    return raised(Boxes(bottoms, table[:, 2::-1], wrap_angle(-table[:, 6] - np.pi / 2)), 0.5)


def camera_table(level: Boxes) -> Floats:
    """The inverse of `level_boxes`."""
    bottoms = raised(level, -0.5).centers @ CAMERA_FROM_LEVEL[:3, :3].T
    return np.column_stack([level.sizes[:, ::-1], bottoms, wrap_angle(-level.yaws - np.pi / 2)])


def upright_boxes(table: Floats, camera_from_scan: Floats) -> Boxes:
    """As training code reads KITTI: only the bottom centre moves, so the box does not lean."""
    bottoms = transform_points(np.linalg.inv(camera_from_scan), table[:, 3:6])
    return raised(Boxes(bottoms, table[:, 2::-1], level_boxes(table).yaws), 0.5)


def upright_table(boxes: Boxes, camera_from_scan: Floats) -> Floats:
    """The inverse of `upright_boxes`."""
    table = camera_table(boxes)
    table[:, 3:6] = transform_points(camera_from_scan, raised(boxes, -0.5).centers)
    return table


def find_calibration(file: LabelFile) -> Path | None:
    """The one that was named, or else the one beside the label file's folder or the scan's."""
    if (given := file.calibration) is not None:
        return given / f"{scan_stem(file.scan_name)}.txt" if given.is_dir() else given
    places = (calibration_path(path) for path in (file.path, file.scan) if path is not None)
    return next(filter(Path.is_file, places), None)


def calibration_of(file: LabelFile) -> Calibration:
    if (path := find_calibration(file)) is None:
        usual = calibration_path(file.path)
        raise MissingCalibrationError(f"KITTI labels need a calibration, and there is no {usual}")
    return read_calibration(path)


def calibration_path(neighbour: Path) -> Path:
    """Where KITTI's layout has the calibration of a scan or of a label file."""
    return data_set_folder(neighbour) / "calib" / f"{neighbour.stem}.txt"


def image_path(neighbour: Path) -> Path:
    return data_set_folder(neighbour) / "image_2" / f"{neighbour.stem}.png"


def read_calibration(path: Path) -> Calibration:
    """The image's size is that of `../image_2/<stem>.png`, where there is one."""
    with refusing(path, "use the calibration"), parsing("KITTI calibration"):
        lines = (line.replace(":", " ").split() for line in read_text(path).splitlines())
        rows = {fields[0].lower(): fields[1:] for fields in lines if fields}
        projection, rectified, mounted = (_matrix(rows, *names) for names in MATRIX_NAMES)
        camera_from_scan = rectified @ mounted
        turn = camera_from_scan[:3, :3]
        if not np.allclose(turn @ turn.T, np.eye(3), atol=0.02) or np.linalg.det(turn) < 0:
            raise BoxwrightError("R0_rect and Tr_velo_to_cam are not a rotation and a shift")
        image = image_path(path)
        size = _png_size(image) if image.is_file() else USUAL_IMAGE_SIZE
    return Calibration(camera_from_scan, projection[:3], size)


def _matrix(rows: dict[str, list[str]], name: str, other_name: str) -> Floats:
    values = np.array(rows.get(name.lower(), rows.get(other_name.lower(), [])), np.float64)
    columns = 3 if name == "R0_rect" else 4
    if len(values) != 3 * columns or not np.isfinite(values).all():
        raise BoxwrightError(f"it has no line {name} of {3 * columns} numbers")
    matrix = np.eye(4)
    matrix[:3, :columns] = values.reshape(3, columns)
    return matrix


def _png_size(path: Path) -> tuple[int, int]:
    with refusing(path), parsing("PNG image"), path.open("rb") as file:
        width, height = struct.unpack(">16xII", file.read(24))
    return width, height
