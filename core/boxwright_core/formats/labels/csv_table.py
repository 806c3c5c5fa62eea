"""CSV with a header: a row a box, and a column for each attribute."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import msgspec
import numpy as np
from msgspec.structs import replace

from boxwright_core.annotation.document import PERSON, Document, State
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels.label_file import LabelFile
from boxwright_core.formats.labels.lines import COMMENT, check_commas, to_number
from boxwright_core.formats.labels.openpcdet import COLUMN_NAMES
from boxwright_core.formats.labels.records import MOST_BOXES, Value, as_document, as_text, from_text

GEOMETRY = ("x", "y", "z", "length", "width", "height", "yaw")
OPTIONAL_NUMBERS = {"pitch": 0.0, "roll": 0.0, "score": 1.0}
COLUMNS = ("id", "label", *GEOMETRY, *OPTIONAL_NUMBERS, "origin", "state")
COLUMN_BY_KEY = (
    {
        class_key(n): column
        for column, names in zip(GEOMETRY, COLUMN_NAMES, strict=True)
        for n in names
    }
    | dict.fromkeys(("class", "classname", "category"), "label")
    | {column: column for column in COLUMNS}
)
MOST_TITLE_ROWS = 20
# What a spreadsheet would run as a formula, or take for a number, a date, a truth value or nothing.
NOT_PLAIN_TEXT = re.compile(
    r"""[\s=+\-@'#\uff1d\uff0b\uff0d\uff20]|[\d.,:/%e+ -]+\Z|(true|false|total|sum)?\Z""", re.I
)


def encode(document: Document, file: LabelFile) -> bytes:
    names = {name for entry in document.visible for name in entry.attributes}
    extra = sorted(name for name in names if name and class_key(name) not in COLUMN_BY_KEY)
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*COLUMNS, *map(_cell, extra)])
    for e in document.visible:
        numbers = (*e.center, *e.size, e.yaw, *e.tilt, e.score)
        others = (_cell(e.attributes[name]) if name in e.attributes else "" for name in extra)
        writer.writerow([e.id, _cell(e.label), *numbers, _cell(e.origin), e.state, *others])
    # Without the mark, Excel takes other letters than ASCII's for the system's code page.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def decode(file: LabelFile) -> Document:
    header, rows = _table(file.text)
    records, numbers = [], []
    for line, cells in islice(rows, MOST_BOXES + 1):  # one more is enough to be refused
        if len(cells) < len(header) or any(cell.strip() for cell in cells[len(header) :]):
            raise BoxwrightError(f"line {line} has {len(cells)} cells for {len(header)} columns")
        records.append(record := dict(zip(header, cells, strict=False)))
        numbers.append(_numbers(record, line))
        if {cells[0].strip().lower(), record["label"].strip().lower()} & {"total", "sum"}:
            raise BoxwrightError(f"line {line} is a row of totals, and not a box")
        if not record["label"].strip():
            raise BoxwrightError(f"line {line} has no class name")
    table = np.reshape(numbers, (-1, 10))
    labels = [_text(record["label"]) for record in records]
    boxes = Boxes(table[:, :3], table[:, 3:6], table[:, 6], labels, table[:, 9], table[:, 7:9])
    attributes = (
        {name: _value(cell) for name, cell in r.items() if name and cell and name not in COLUMNS}
        for r in records
    )
    document = as_document(boxes, attributes, [record.get("id", "").strip() for record in records])
    entries = (
        replace(
            entry,
            origin=_text(record.get("origin", "")) or PERSON,
            state=msgspec.convert(record.get("state", "").strip().lower() or "accepted", State),
        )
        for entry, record in zip(document.annotations, records, strict=True)
    )
    return replace(document, annotations=tuple(entries))


def _table(text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header decides the separator."""
    missing = needed = ["label", *GEOMETRY]
    for separator in ",;\t|":
        rows = _rows(text, separator)
        for _, cells in islice(rows, MOST_TITLE_ROWS):
            header = [COLUMN_BY_KEY.get(class_key(cell), _text(cell)) for cell in cells]
            while not header[-1] and len(header) > 1:
                header.pop()
            missing = min(missing, [name for name in needed if name not in header], key=len)
            if not missing:
                if len(set(named := list(filter(None, header)))) < len(named):
                    raise BoxwrightError("two of its columns have the same meaning")
                return header, rows
    raise BoxwrightError(f"it has no header with the columns {', '.join(missing)}")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        is_comment = len(cells) < len(GEOMETRY) and cells and COMMENT.match(cells[0])
        if "".join(cells).strip() and not is_comment:
            yield reader.line_num, cells


def _numbers(record: dict[str, str], line: int) -> list[float]:
    cells = {name: record.get(name, "").strip() for name in (*GEOMETRY, *OPTIONAL_NUMBERS)}
    check_commas(list(cells.values()), line)
    values = []
    for name, cell in cells.items():
        if (value := to_number(cell) if cell else OPTIONAL_NUMBERS.get(name)) is None:
            raise BoxwrightError(f"line {line} has {cell[:40]!r} where its {name} should be")
        values.append(value)
    return values


def _cell(value: Value) -> Value:
    if isinstance(value, str):
        return f"'{value}" if NOT_PLAIN_TEXT.match(value) or value != value.strip() else value
    return as_text(value) if isinstance(value, bool) else value


def _text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") else cell.strip()


def _value(cell: str) -> Value:
    return cell[1:] if cell.startswith("'") else from_text(cell.strip())
