"""Text with a box a line, also as people save it: other separators, decimal commas, titles."""

import math
import re
from collections.abc import Iterable, Iterator

from boxwright_core.errors import BoxwrightError

DECIMALS = 6
LONGEST_LINE, MOST_LINES = 4096, 250_000
COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")  # but a spreadsheet's #REF! is a lost number
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
SPACES = r"(?<![,\s])\s+(?![,\s])"
SEPARATORS = (";", r"\|", r"\t+", SPACES, ",", r"\s*[;|,]\s*|\s+")


def split_lines(text: str, least: int) -> Iterator[tuple[int, list[str], bool]]:
    """Each line's number, its fields, and whether spaces part them. `least` is a box's count."""
    lines = re.split(r"\r\n?|\n", text, maxsplit=MOST_LINES)
    if len(lines) > MOST_LINES:
        raise BoxwrightError(f"it has more than the limit of {MOST_LINES:,} lines")
    for number, line in enumerate((line.strip().rstrip(",;") for line in lines), 1):
        if len(line) > LONGEST_LINE:
            raise BoxwrightError(f"line {number} is longer than {LONGEST_LINE:,} characters")
        if not line:
            continue
        for separator in SEPARATORS:  # commas may be decimal, so they come late
            fields = [field.strip().strip('"') for field in re.split(separator, line)]
            while fields and not fields[-1]:
                fields.pop()
            if len(fields) >= least:
                break
        if fields and not COMMENT.match(line):
            check_commas(fields, number)
            yield number, fields, separator == SPACES


def to_number(field: str) -> float | None:
    try:
        value = float(field.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in field else None  # Python takes 1_0 for 10


def check_commas(fields: list[str], line: int) -> None:
    """Beside decimal points, a comma in a number could as well set off thousands."""
    numbers = [field for field in fields if to_number(field) is not None]
    doubtful = next(filter(THOUSANDS.fullmatch, numbers), None)
    if doubtful and any("." in field for field in numbers):
        raise BoxwrightError(f"line {line} has {doubtful} beside numbers with a decimal point")


def is_title(fields: list[str]) -> bool:
    values = [to_number(field) for field in fields]
    return values[0] is None and sum(value is not None for value in values) < 4


def as_fields(values: Iterable[float]) -> str:
    return " ".join(f"{value:z.{DECIMALS}f}" for value in values)


def as_word(label: str) -> str:
    """A class name as one field, which no reader takes for several, a comment or a formula."""
    word = re.sub(r'[\s;|,"\ufeff\x00-\x1f]+', "_", label.strip())
    if not word:
        raise BoxwrightError("this format cannot hold a box with no class name")
    return f"_{word}" if word[0] in "#=+-@" else word
