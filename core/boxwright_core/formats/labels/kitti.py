"""KITTI's object labels: a line a box, in the rectified camera's frame."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from boxwright_core.annotation.document import Document
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels.calibration import (
    Calibration,
    calibration_of,
    camera_table,
    level_boxes,
    upright_boxes,
    upright_table,
)
from boxwright_core.formats.labels.label_file import LabelFile
from boxwright_core.formats.labels.lines import as_fields, as_word, is_title, split_lines, to_number
from boxwright_core.formats.labels.records import as_document, as_text, occlusion_of
from boxwright_core.transforms import wrap_angle
from boxwright_core.words import counted

Dialect = Literal["exact", "upright", "labelcloud", "untransformed"]
# The numbers that follow the class name.
TRUNCATED, OCCLUDED, ALPHA, RECTANGLE, BOX, SCORE = 0, 1, 2, slice(3, 7), slice(7, 14), 14
DONT_CARE = "dontcare"
AS_READ = "kitti_line"
"""The attribute that keeps what was drawn on the image, for as long as the box stays put."""
HALF_TURN = np.array([0, 0, 0, 0, 0, 0, np.pi])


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
        label = fields[0]
        row = [value for value in map(to_number, fields[1:]) if value is not None]
        if not label or len(row) not in (14, 15) or len(row) < len(fields) - 1:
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


def decode(file: LabelFile, dialect: Dialect) -> Document:
    labels, table, regions = parse(file.text)
    if len(regions):
        file.notes.append(f"left out {counted(len(regions), 'DontCare region')} of the image")
    if not labels:
        return Document()
    shapes = _from_table(table[:, BOX], file, dialect)
    boxes = Boxes(shapes.centers, shapes.sizes, shapes.yaws, labels, table[:, SCORE], shapes.tilts)
    attributes = (
        {"occluded": row[OCCLUDED], AS_READ: " ".join(map(as_text, row[:SCORE]))}
        if any(row[: BOX.start])
        else {}
        for row in table.tolist()
    )
    return as_document(boxes, attributes)


def encode(document: Document, file: LabelFile, dialect: Dialect) -> bytes:
    """Of the file that is replaced, the DontCare regions stay, and unmoved boxes' image fields."""
    boxes, earlier = document.boxes(), parse("")
    if DONT_CARE in map(class_key, boxes.labels):
        raise BoxwrightError("in KITTI labels, DontCare marks a part of the image and not a box")
    with suppress(BoxwrightError):  # it need not have been a KITTI file
        earlier = parse(file.text)
    table = _to_table(boxes, file, dialect)
    drawn = {_place(row): row[: BOX.start] for row in [*earlier.table, *_rows_as_read(document)]}
    has_scores = (boxes.scores != 1).any()
    lines = []
    for entry, row in zip(document.visible, table, strict=True):
        row[: BOX.start] = drawn.get(_place(row), row[: BOX.start])
        if (occluded := occlusion_of(entry)) is not None:
            row[OCCLUDED] = occluded
        lines.append(_line(as_word(entry.label), [*row, entry.score][: SCORE + has_scores]))
    lines += (_line("DontCare", row[: SCORE + has_scores]) for row in earlier.regions)
    return "".join(lines).encode()


def _from_table(table: Floats, file: LabelFile, dialect: Dialect) -> Boxes:
    if dialect == "untransformed":
        return Boxes(table[:, 3:6], table[:, 2::-1], table[:, 6])
    calibration = calibration_of(file)
    if dialect == "exact":
        return level_boxes(table).transformed(np.linalg.inv(calibration.level_from_scan))
    turned = table + HALF_TURN * (dialect == "labelcloud")
    return upright_boxes(turned, calibration.camera_from_scan)


def _to_table(boxes: Boxes, file: LabelFile, dialect: Dialect) -> Floats:
    table = np.zeros((len(boxes), SCORE))
    if dialect == "untransformed":
        table[:, BOX] = np.column_stack(
            [boxes.sizes[:, ::-1], boxes.centers, wrap_angle(boxes.yaws)]
        )
        return table
    calibration = calibration_of(file)
    if dialect == "exact":
        table[:, BOX] = camera_table(boxes.transformed(calibration.level_from_scan))
    else:
        table[:, BOX] = upright_table(boxes, calibration.camera_from_scan)
    _fill_image_fields(table, calibration)
    if unseen := int((table[:, TRUNCATED] == 1).sum()):
        file.notes.append(f"the camera does not see {counted(unseen, 'box')}, whose rectangle is 0")
    if dialect == "labelcloud":
        table[:, BOX.stop - 1] = wrap_angle(table[:, BOX.stop - 1] + np.pi)
    return table


def _fill_image_fields(table: Floats, calibration: Calibration) -> None:
    table[:, RECTANGLE], table[:, TRUNCATED] = calibration.rectangles(level_boxes(table[:, BOX]))
    x, _, z, rotation_y = table[:, BOX][:, 3:].T
    table[:, ALPHA] = wrap_angle(rotation_y - np.arctan2(x, z))


def _rows_as_read(document: Document) -> Iterable[Floats]:
    for entry in document.visible:
        row = [to_number(field) for field in str(entry.attributes.get(AS_READ, "")).split()]
        if len(row) == SCORE and None not in row:
            yield np.array(row)


def _place(row: Floats) -> tuple[float, ...]:
    *lengths, angle = row[BOX]
    return tuple(np.round([*lengths, np.cos(angle), np.sin(angle)], 4))


def _line(label: str, row: Iterable[float]) -> str:
    truncated, occluded, *rest = row
    return f"{label} {as_fields([truncated])} {round(occluded)} {as_fields(rest)}\n"
