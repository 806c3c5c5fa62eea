"""XYZ, PTS, CSV and TXT: a row a point."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.formats.scenes.columns import name_columns
from boxwright_core.formats.scenes.fields import AXES, BANDS, PLAIN_NAMES, cloud_of
from boxwright_core.formats.scenes.layout import Layout, find_layout
from boxwright_core.formats.scenes.limits import check_count, check_found
from boxwright_core.formats.scenes.lines import BLANK, Lines, load_rows, open_lines
from boxwright_core.scene import Scene

PTS_NAMES = (*AXES, "intensity", *BANDS)
QUOTED_DECIMAL = re.compile(r'"([-+]?\d*),(\d+(?:[eE][-+]?\d+)?)"')


def read_text_scan(path: Path) -> Scene:
    layout = find_layout(path)
    names = layout.names
    if names is None and path.suffix.lower() == ".pts" and layout.numeric == (True,) * 7:
        names = list(PTS_NAMES)
    if names is None:
        leading = (*layout.numeric, False).index(False)
        return Scene(
            *cloud_of(name_columns(_read_columns(path, layout, range(leading)))), copy=False
        )
    kept = {n: i for i, n in enumerate(names) if n in PLAIN_NAMES and layout.numeric[i]}
    table = _read_columns(path, layout, kept.values())
    return Scene(*cloud_of(dict(zip(kept, table.T, strict=True))), copy=False)


def _read_columns(path: Path, layout: Layout, columns: Collection[int]) -> Array:
    """(N, len(columns)). Other cells may hold anything, but each row must have them all."""
    width = len(layout.numeric)
    row = np.dtype([(str(index), "f8" if index in columns else "U1") for index in range(width)])
    promises: list[int] = []
    with (
        open_lines(path) as lines,
        lines.expecting(f"a point of {width} values, like the other rows"),
    ):
        rows = _rows(lines, layout, promises)
        table = load_rows(rows, row, delimiter=layout.delimiter, comments=None, quotechar='"')
    if layout.counted:
        check_found(len(table), sum(promises))
    return np.column_stack([table[str(index)] for index in columns])


def _rows(lines: Lines, layout: Layout, promises: list[int]) -> Iterator[str]:
    """With decimal points. PTS has a count above each of its scans, which goes to `promises`."""
    for line in lines:
        if lines.number < layout.first_line:
            continue
        if layout.counted and (count := line.strip(BLANK)).isdecimal():
            promises.append(int(count))
            check_count(max(promises[-1], 1))
        elif layout.delimiter != ",":
            yield line.replace(",", ".")
        else:
            yield QUOTED_DECIMAL.sub(r"\1.\2", line) if '"' in line else line
