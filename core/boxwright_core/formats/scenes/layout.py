"""How a text scan is laid out: its separator, where its rows begin, and what its columns are."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.fields import AXES
from boxwright_core.formats.scenes.lines import COMMENT, open_lines

SAMPLE_LINES, LONGEST_SAMPLE_LINE = 200, 4096
DELIMITERS = (";", "\t", "|", ",", None)  # the last is any run of spaces
NUMBER = re.compile(r"[-+]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
UNIT = re.compile(r"[(\[][^(\[]*?[)\]]")
FILLER = {"m", "cm", "mm", "ft", "pos", "position", "point", "coord", "coordinate", "color"}
SYNONYMS = {
    "x": ("easting", "east", "longitude", "lon", "points_0"),
    "y": ("northing", "north", "latitude", "lat", "points_1"),
    "z": ("elevation", "elev", "height", "altitude", "alt", "points_2"),
    "r": ("rf",), "g": ("gf",), "b": ("bf",),
}  # fmt: skip


@dataclass(frozen=True)
class Layout:
    delimiter: str | None
    first_line: int
    """The number of the first row, or of the count of points above it."""
    counted: bool
    names: list[str] | None
    rows: list[list[str]]
    """The cells of the first rows."""

    @property
    def numeric(self) -> tuple[bool, ...]:
        return _shape(self.rows[0])


def find_layout(path: Path) -> Layout:
    with open_lines(path, comment=None) as lines:
        numbered = ((lines.number, text[:LONGEST_SAMPLE_LINE]) for text in lines)
        sample = dict(islice(numbered, SAMPLE_LINES))
    if any("\0" in text for text in sample.values()):
        raise BoxwrightError("it is not UTF-8 text")
    content = {n: text for n, text in sample.items() if not COMMENT.match(text)}
    delimiter = max(DELIMITERS, key=lambda option: _numbers_in(_body(content, option)))
    body = _body(content, delimiter)
    if not body:
        raise BoxwrightError("it has no points: no row has three plain numbers")
    rows = list(body.values())
    # A damaged first row is still a row. It must be refused, not passed over as a title.
    first = min(n for n in content if n in body or _is_row(_cells(content[n], delimiter)))
    above = [number for number in sample if number < first]
    counted = bool(above) and sample[above[-1]].strip(f" \n{delimiter or ''}").isdecimal()
    names = _header([sample[number] for number in above], delimiter, len(rows[0]))
    layout = Layout(delimiter, above[-1] if counted else first, counted, names, rows)
    _check_coordinates(layout)
    return layout


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    cells = next(csv.reader([line.rstrip("\n")], delimiter=delimiter), [])
    return [cell.strip() for cell in cells]


def _shape(cells: list[str]) -> tuple[bool, ...]:
    return tuple(NUMBER.fullmatch(cell) is not None for cell in cells)


def _is_row(cells: list[str]) -> bool:
    return sum(_shape(cells)) > max(sum(map(bool, cells)) / 2, 1)


def _body(lines: dict[int, str], delimiter: str | None) -> dict[int, list[str]]:
    """The cells of those lines that have the commonest pattern of three or more numbers."""
    rows = {number: _cells(text, delimiter) for number, text in lines.items()}
    shapes = {number: _shape(cells) for number, cells in rows.items()}
    counts = Counter(shape for shape in shapes.values() if sum(shape) >= 3)
    usual = max(counts, key=lambda shape: counts[shape] * sum(shape), default=None)
    return {number: cells for number, cells in rows.items() if shapes[number] == usual}


def _numbers_in(body: dict[int, list[str]]) -> int:
    return len(body) * sum(_shape(next(iter(body.values()), [])))


def _header(lines: list[str], delimiter: str | None, width: int) -> list[str] | None:
    for line in reversed(lines):
        cells = _cells(UNIT.sub("", line).lstrip("#/% "), delimiter)
        names = [_plain_name(cell) for cell in cells]
        for name, synonyms in SYNONYMS.items():
            if name not in names and (found := [word for word in synonyms if word in names]):
                names[names.index(found[0])] = name
        if set(AXES) <= set(names):
            if len(names) > width or (len(names) < width and delimiter == "," and names[-1] == "z"):
                raise BoxwrightError(
                    f"its header names {len(names)} columns, but rows have {width}"
                )
            return names
    last = _cells(lines[-1], delimiter) if lines and not COMMENT.match(lines[-1]) else []
    if delimiter and sum(map(bool, last)) == width > 3:
        raise BoxwrightError("its header does not say which columns are x, y and z")
    return None


def _plain_name(cell: str) -> str:
    return "_".join(word for word in re.findall(r"[^\W_]+", cell.lower()) if word not in FILLER)


def _check_coordinates(layout: Layout) -> None:
    """Refuse what could be read in two ways."""
    columns = [(layout.names or list(AXES)).index(axis) for axis in AXES]
    for column in columns:
        if not layout.numeric[column]:
            cell = layout.rows[0][column][:40]
            raise BoxwrightError(f"column {column + 1} should be a coordinate, not {cell!r}")
    cells = [row[column] for row in layout.rows for column in columns]
    commas = [cell for cell in cells if "," in cell]
    grouped = len(commas) < len(cells) and all(map(THOUSANDS.fullmatch, commas))
    if commas and (grouped or any("." in cell for cell in cells)):
        raise BoxwrightError(
            f"the comma in {commas[0]!r} may mark decimals or thousands; save it with decimal "
            "points and no thousands separators"
        )
    firsts = [row[0] for row in layout.rows]
    counts_up = any(firsts == [str(n + start) for n in range(len(firsts))] for start in (0, 1))
    if layout.names is None and counts_up and len(firsts) >= 5 and len(layout.rows[0]) > 3:
        raise BoxwrightError("its first column may be x or a row number; add a header with x, y, z")
