"""Telling scans from the label and calibration files that data sets keep among them."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.layout import find_layout

OTHER_FOLDER = re.compile(
    r"\..*|labels?(_\d+)?|calibs?|imagesets|oxts|poses|planes|lidarseg|(instance|semantic)_mask"
    r"|(.*_)?gt_database",
    re.IGNORECASE,
)
OTHER_FILE = re.compile(
    r"\..*|(.*[_.])?(bbox|boxes)\.\w+|(.*_)?(labels?|votes)\.np[yz]|.*_axis_align_matrix\.npy"
    r"|(calib.*|poses?|times)\.(txt|csv)",
    re.IGNORECASE,
)
NUMBER = re.compile(r"([0-9]+(?:\.[0-9]+)?)")
BOX_COLUMNS = {"length", "width", "yaw", "heading", "dx", "l", "w", "size_x"}
OWN_MARK, HEAD_BYTES = b" from Boxwright\n", 256
BOX_VALUES, POSE_VALUES, MOST_BOXES = 7, 12, 150


def files_below(folder: Path) -> Iterator[Path]:
    """But for what is hidden, or named as something other than a scan.

    Data sets are often put together from links to folders, so those are followed, each once.
    """
    entered = [folder.resolve()]

    def is_new(path: Path) -> bool:
        if not path.is_symlink():
            return True
        target = path.resolve()
        if any(target.is_relative_to(one) or one.is_relative_to(target) for one in entered):
            return False
        entered.append(target)
        return True

    for parent, folders, names in os.walk(folder, followlinks=True):
        wanted = (name for name in sorted(folders) if not OTHER_FOLDER.fullmatch(name))
        folders[:] = [name for name in wanted if is_new(Path(parent, name))]
        yield from (Path(parent, name) for name in names if not OTHER_FILE.fullmatch(name))


def counting_order(path: Path) -> list[tuple[list[str | Decimal], str]]:
    """A key by which frame 9 comes before frame 10, and the time 1.25 before 1.5."""
    return [
        ([Decimal(text) if at % 2 else text for at, text in enumerate(NUMBER.split(part))], part)
        for part in path.parts
    ]


def is_text_scan(path: Path) -> bool:
    try:
        layout = find_layout(path)
    except (BoxwrightError, OSError):
        return False
    if layout.names is not None:
        return len(BOX_COLUMNS.intersection(layout.names)) < 2
    filled = [cell for cell in layout.rows[0] if cell]
    if len(filled) < BOX_VALUES:
        return not (len(layout.rows) == len(filled) <= 4)  # a matrix
    is_long = layout.counted or len(layout.rows) > MOST_BOXES
    return is_long and len(filled) == sum(layout.numeric) < POSE_VALUES


def is_ply_scan(path: Path) -> bool:
    """Saved boxes and stages say what they are. What cannot be opened is refused when read."""
    with suppress(OSError), path.open("rb") as file:
        return OWN_MARK not in file.read(HEAD_BYTES)
    return True


def is_npz_scan(path: Path) -> bool:
    """And not a saved trace."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "stages.npy" not in archive.namelist()
    return True
