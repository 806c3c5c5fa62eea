"""Lines of text, for every format that has some, with refusals that name the line."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.fields import AXES, PACKED_COLOR_NAMES, Fields
from boxwright_core.formats.scenes.limits import check_found

LONGEST_LINE, MOST_HEADER_LINES = 2**20, 10_000
BLANK = ' \t\r\n\0\x1a\ufeff,;|"'  # a spreadsheet's empty row still has its separators
COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|//|%)")  # but not a spreadsheet's #VALUE!
OPAQUE_BLACK = 0xFF000000


class Lines:
    """One pass over the lines that are not blank. Each loop goes on where the last one stopped."""

    def __init__(self, source: Iterable[str], comment: re.Pattern[str] | None = COMMENT) -> None:
        self.number, self.text = 0, ""
        self._rest = self._filled(source, comment)

    @classmethod
    def of_binary(cls, file: BinaryIO) -> Self:
        """Never reads ahead, so that binary data may follow."""
        lines = iter(partial(file.readline, LONGEST_LINE), b"")
        return cls(line.decode(errors="replace") for line in lines)

    def __iter__(self) -> Iterator[str]:
        return self._rest

    def header(self) -> Iterator[list[str]]:
        """The words of each line, in lower case."""
        return (line.strip(BLANK).lower().split() for line in islice(self, MOST_HEADER_LINES))

    def check_end(self) -> None:
        if any(self):
            raise BoxwrightError(f"its header is wrong: it does not count line {self.number}")

    @contextmanager
    def expecting(self, what: str) -> Iterator[None]:
        """Blame a failure inside on the line that was read last."""
        try:
            yield
        except (ValueError, LookupError, OverflowError) as error:
            text = self.text.strip()[:80]
            raise BoxwrightError(f"line {self.number} should be {what}, not {text!r}") from error

    def _filled(self, source: Iterable[str], comment: re.Pattern[str] | None) -> Iterator[str]:
        for number, text in enumerate(source, 1):
            if (content := text.lstrip(BLANK)) and not (comment and comment.match(content)):
                self.number, self.text = number, text
                yield text


@contextmanager
def open_lines(path: Path, comment: re.Pattern[str] | None = COMMENT) -> Iterator[Lines]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        yield Lines(iter(partial(file.readline, LONGEST_LINE), ""), comment)


def load_rows(rows: Iterator[str], row: np.dtype[np.void], **options: Any) -> Array:
    """A structured array. `options` are those of `np.loadtxt`."""
    if (first := next(rows, None)) is None:
        raise BoxwrightError("it is truncated before its first point")
    return np.loadtxt(chain([first], rows), row, ndmin=1, **options)


def text_fields(lines: Lines, row: np.dtype[np.void], rows: int) -> Fields:
    """Rows whose types a header declares. Coordinates keep all their digits, whatever it says."""
    names = row.names or ()
    with lines.expecting(f"{len(names)} numbers"):
        table = load_rows(islice(lines, rows), np.dtype([(name, "f8") for name in names]))
    check_found(len(table), rows)
    fields = {}
    for name in names:
        values, kind = table[name], row[name]
        if name in PACKED_COLOR_NAMES and ((values >= OPAQUE_BLACK) & (values < 2**32)).all():
            kind = np.dtype(np.uint32)  # PCL prints the bits of this "float" as an integer
        elif name in PACKED_COLOR_NAMES and kind == np.float32:
            # Dark reds are subnormal, and Taichi has the processor round those to zero.
            bits = np.round(np.ldexp(np.abs(values).clip(max=1), 149).clip(max=2**23))
            values = np.where(bits < 2**23, bits, values.astype(kind).view(np.uint32))
            kind = np.dtype(np.uint32)
        fields[name] = values if name in AXES else values.astype(kind)
    return fields
