"""OpenPCDet's custom-dataset text: a line of `x y z length width height yaw class` a box.

mmdetection3d's is the same, but its z marks the bottom face: `rise` is a half there.
"""

from boxwright_core.annotation.document import Document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels.label_file import LabelFile
from boxwright_core.formats.labels.lines import as_fields, as_word, is_title, split_lines, to_number
from boxwright_core.formats.labels.records import as_document, raised

COLUMN_NAMES = (
    {"x", "cx"},
    {"y", "cy"},
    {"z", "cz"},
    {"dx", "l", "length"},
    {"dy", "w", "width"},
    {"dz", "h", "height"},
    {"heading", "heading_angle", "yaw", "angle"},
)


def encode(document: Document, file: LabelFile, rise: float = 0) -> bytes:
    boxes = raised(document.boxes(), -rise)
    rows = zip(boxes.rows(), boxes.labels, strict=True)
    return "".join(f"{as_fields(row)} {as_word(label)}\n" for row, label in rows).encode()


def decode(file: LabelFile, rise: float = 0) -> Document:
    rows: list[list[float]] = []
    labels, titles = [], 0
    for number, fields, spaced in split_lines(file.text, 8):
        if not rows and is_title(fields):
            _check_header(fields, number)
            titles += 1
            continue
        values = [to_number(field) for field in fields]
        row = [value for value in values[:7] if value is not None]
        if len(row) < 7 or len(fields) < 8 or not fields[7]:
            raise BoxwrightError(f"line {number} is not seven finite numbers and a class name")
        scored = spaced and "." in fields[-1] and values[-1] is not None
        if len(fields) > 8 and (values[7] is not None or scored):
            raise BoxwrightError(f"line {number} has more numbers than a box's seven")
        if min(row[3:6]) < 0:
            raise BoxwrightError(f"line {number} has a negative size")
        rows.append(row)
        # Between spaces, further words belong to the class name; elsewhere they are columns.
        labels.append(" ".join(fields[7:]) if spaced else fields[7])
    if titles and not rows:
        raise BoxwrightError("it has text, but no line of seven numbers and a class name")
    return as_document(raised(Boxes.from_rows(rows, labels), rise))


def _check_header(fields: list[str], number: int) -> None:
    names = [field.lower() for field in fields]
    in_place = all(name in known for name, known in zip(names, COLUMN_NAMES, strict=False))
    if {"x", "y", "z"} <= set(names) and not in_place:
        raise BoxwrightError(f"line {number} names other columns than x y z dx dy dz heading class")
