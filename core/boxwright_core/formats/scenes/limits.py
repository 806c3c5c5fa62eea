"""How large a scan may be, and the checks of what a header claims against what the file holds."""

import os
from typing import BinaryIO

from boxwright_core.errors import BoxwrightError

MOST_POINTS = 500_000_000
MOST_BYTES = 64 * 2**30


def check_count(points: int) -> None:
    if points <= 0:
        raise BoxwrightError("it has no points")
    if points > MOST_POINTS:
        raise BoxwrightError(f"it claims {points:,} points, above the limit of {MOST_POINTS:,}")


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise BoxwrightError(f"it is larger than the limit of {MOST_BYTES >> 30} GiB")


def check_found(found: int, promised: int, things: str = "points") -> None:
    if found != promised:
        fault = "it is truncated" if found < promised else "its header is wrong"
        raise BoxwrightError(f"{fault}: it promises {promised:,} {things}, but holds {found:,}")


def check_room(needed: int, available: int) -> None:
    if not 0 <= needed <= available:
        raise BoxwrightError("it is truncated: its header promises more than it holds")


def check_end(file: BinaryIO, row_bytes: int) -> None:
    """After the last row may come padding, as PCL writes it, but no rows that were not counted."""
    if bytes_left(file) % row_bytes == 0 and file.read(4096).strip(b"\0 \t\r\n"):
        raise BoxwrightError("its header is wrong: it holds more than it promises")


def bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()
