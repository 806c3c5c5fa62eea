"""The Point Cloud Library's PCD, in all three encodings."""

import io
import re
from pathlib import Path
from typing import BinaryIO

from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing
from boxwright_core.formats.scenes.fields import header_lines, read_text_rows, scene_from_fields
from boxwright_core.scene import Scene

KEYS = ("FIELDS", "SIZE", "TYPE", "COUNT", "WIDTH", "POINTS", "DATA")


def read_pcd(path: Path) -> Scene:
    from pypcd4 import MetaData, PointCloud  # slow to import

    with path.open("rb") as file, parsing("PCD file"):
        header = _plain_header(file)
        metadata = MetaData.parse_header(header)
        if metadata.points == 0:
            raise BoxwrightError("it has no points")
        if metadata.data == "ascii":  # pypcd4 takes only single spaces
            table = read_text_rows(file, metadata.build_dtype())
        else:
            whole = "\n".join([*header, ""]).encode() + file.read()
            table = PointCloud.from_fileobj(io.BytesIO(whole)).pc_data
        if len(table) != metadata.points:
            promised = f"{metadata.points:,} points"
            raise BoxwrightError(f"its header promises {promised}, but it holds {len(table):,}")
        return scene_from_fields(table)


def _plain_header(file: BinaryIO) -> list[str]:
    """The header of any version, as pypcd4 takes it. The file is left at the start of the data."""
    entries: dict[str, list[str]] = {}
    for key, *values in header_lines(file):
        entries[key.upper()] = [re.sub(r"\W", "_", value) for value in values]
        if "DATA" in entries:
            break
    entries.setdefault("COUNT", ["1"] * len(entries.get("FIELDS", [])))
    if missing := [key for key in KEYS if not entries.get(key)]:
        raise BoxwrightError(f"its PCD header has no {missing[0]} line")
    entries["DATA"] = [entries["DATA"][0].lower()]
    return [" ".join([key, *entries[key]]) for key in KEYS]
