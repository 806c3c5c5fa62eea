"""KITTI's object labels: a line a box, in the rectified camera's frame."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import read_text
from boxwright_core.formats.labels.calibration import (
    calibration_path,
    level_boxes,
    read_calibration,
)
from boxwright_core.formats.labels.lines import is_title, split_lines, to_number

# The numbers that follow the class name.
TRUNCATED, OCCLUDED, ALPHA, RECTANGLE, BOX, SCORE = 0, 1, 2, slice(3, 7), slice(7, 14), 14
DONT_CARE = "dontcare"


class Objects(NamedTuple):
    labels: list[str]
    table: Floats
    """(M, 15), with a score of 1 where the file has none."""
    regions: Floats
    """(N, 15) DontCare lines, which mark parts of the image and are not boxes."""


def parse(text: str) -> Objects:
    labels: list[str] = []
    rows: list[list[float]] = []
    regions: list[list[float]] = []
    titles = 0
    for number, fields, _ in split_lines(text, 15):
        if not rows and not regions and is_title(fields):
            titles += 1
            continue
        values = [to_number(field) for field in fields]
        words = next((at for at, value in enumerate(values) if at and value is not None), 1)
        label, row = " ".join(fields[:words]), [v for v in values[words:] if v is not None]
        # Where a word stands for a number, the rest must not move up into its place.
        if (
            len(row) not in (14, 15)
            or words + len(row) < len(fields)
            or (words > 1 and len(row) > 14)
        ):
            raise BoxwrightError(f"line {number} is not a class name and KITTI's 14 or 15 numbers")
        row = [*row, 1.0][:15]
        if class_key(label) == DONT_CARE:
            regions.append(row)
        elif min(row[BOX][:3]) < 0:
            raise BoxwrightError(f"line {number} has a negative size")
        else:
            labels.append(label)
            rows.append(row)
    if titles and not rows and not regions:
        raise BoxwrightError("it has text, but no line of a class name and KITTI's 14 numbers")
    return Objects(labels, np.reshape(rows, (-1, 15)), np.reshape(regions, (-1, 15)))


def read(path: Path) -> Boxes:
    labels, table, _ = parse(read_text(path))
    scan_from_level = np.linalg.inv(read_calibration(calibration_path(path)).level_from_scan)
    boxes = level_boxes(table[:, BOX]).transformed(scan_from_level)
    return Boxes(boxes.centers, boxes.sizes, boxes.yaws, labels, table[:, SCORE], boxes.tilts)
