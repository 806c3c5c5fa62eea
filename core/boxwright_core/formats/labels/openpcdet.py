"""OpenPCDet's custom-dataset text: a line of `x y z length width height yaw class` a box."""

import math
import re

import numpy as np

from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError

COLUMN_NAMES = (
    {"x", "cx"},
    {"y", "cy"},
    {"z", "cz"},
    {"dx", "l", "length"},
    {"dy", "w", "width"},
    {"dz", "h", "height"},
    {"heading", "heading_angle", "yaw", "angle"},
)
DECIMALS = 6
COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")  # but a spreadsheet's #REF! is a lost number
SPACES = r"(?<![,\s])\s+(?![,\s])"
SEPARATORS = (";", r"\|", r"\t+", SPACES, ",", r"\s*[;|,]\s*|\s+")


def encode(boxes: Boxes) -> bytes:
    """OpenPCDet splits lines at single spaces, so spaces in a class name become underscores."""
    if np.abs(boxes.tilts).max(initial=0) > 10**-DECIMALS:
        raise BoxwrightError("OpenPCDet text cannot hold a box's pitch or roll")
    lines = []
    for row, label in zip(boxes.rows(), boxes.labels, strict=True):
        if not label.split():
            raise BoxwrightError("OpenPCDet text cannot hold a box with no class name")
        numbers = (f"{value:z.{DECIMALS}f}" for value in row)
        lines.append(f"{' '.join(numbers)} {'_'.join(label.split())}\n")
    return "".join(lines).encode()


def decode(text: str) -> Boxes:
    """Also as people save it: other separators, decimal commas, a title, a header, comments."""
    rows: list[list[float]] = []
    labels, titles = [], 0
    for number, line in enumerate(text.split("\n"), 1):
        fields = _split(line)
        if not fields or COMMENT.match(line):
            continue
        values = [_number(field) for field in fields]
        if not rows and values[0] is None and sum(value is not None for value in values) < 4:
            _check_header(fields, number)
            titles += 1
            continue
        row = [value for value in values[:7] if value is not None]
        if len(row) < 7 or len(fields) < 8:
            raise BoxwrightError(f"line {number} is not seven finite numbers and a class name")
        if len(fields) > 8 and (values[7] is not None or ("." in fields[-1] and values[-1])):
            raise BoxwrightError(f"line {number} has more numbers than a box's seven")
        if min(row[3:6]) < 0:
            raise BoxwrightError(f"line {number} has a negative size")
        rows.append(row)
        labels.append(" ".join(fields[7:]))
    if titles and not rows:
        raise BoxwrightError("it has text, but no line of seven numbers and a class name")
    return Boxes.from_rows(rows, labels)


def _split(line: str) -> list[str]:
    """At the first separator that gives a box's eight fields. Commas may be decimal, so go late."""
    for separator in SEPARATORS:
        fields = [field.strip().strip('"') for field in re.split(separator, line.strip())]
        while fields and not fields[-1]:
            fields.pop()
        if len(fields) >= 8:
            # Between spaces, further words belong to the class name; elsewhere they are columns.
            return fields if separator == SPACES or _number(fields[7]) is not None else fields[:8]
    return fields


def _number(field: str) -> float | None:
    try:
        value = float(field.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _check_header(fields: list[str], number: int) -> None:
    names = [field.lower() for field in fields]
    in_place = all(name in known for name, known in zip(names, COLUMN_NAMES, strict=False))
    if {"x", "y", "z"} <= set(names) and not in_place:
        raise BoxwrightError(f"line {number} names other columns than x y z dx dy dz heading class")
