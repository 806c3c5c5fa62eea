"""From named per-point fields, which every format comes down to, to the arrays of a scene."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import BinaryIO, NamedTuple

import numpy as np

from boxwright_core import thinning
from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.limits import bytes_left, check_count, check_found, check_room

Fields = Mapping[str, Array]
"""Equally long columns, by their names in lower case."""

AXES = ("x", "y", "z")
BANDS = ("red", "green", "blue")
COLOR_NAMES = (BANDS, ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))
PACKED_COLOR_NAMES = ("rgb", "rgba")
INTENSITY_NAMES = ("intensity", "scalar_intensity", "reflectance", "reflectivity", "remission", "i")
PLAIN_NAMES = {*AXES, *sum(COLOR_NAMES, ()), *INTENSITY_NAMES}
USED_NAMES = {*PLAIN_NAMES, *PACKED_COLOR_NAMES}
# A block stays in the cache while it is taken apart, and fields that are not kept never pile up.
BLOCK_BYTES = 2**20


class Cloud(NamedTuple):
    """The arguments of `Scene`."""

    points: Array
    colors: Array | None
    intensity: Array | None


Gather = Callable[[Iterable[Fields], int], Cloud]


def gather(blocks: Iterable[Fields], promised: int) -> Cloud:
    """Coordinates, colour and intensity from blocks of `promised` rows in all, or a refusal."""
    check_count(promised)
    kept: dict[str, Array] = {}
    found = 0
    for fields in blocks:
        groups = _groups(fields)
        rows = slice(found, found := found + len(fields["x"]))
        if found > promised:
            continue
        for name, columns in groups.items():
            if name not in kept:
                kept[name] = np.zeros((promised, len(columns)), np.result_type(*columns))
            for index, column in enumerate(columns):
                kept[name][rows, index] = column
    check_found(found, promised)
    colors, intensity = kept.get("colors"), kept.get("intensity")
    if colors is not None and colors.itemsize > 1 and colors.max() > 255:
        colors = colors.astype("<u2", copy=False).view(np.uint8)[:, 1::2].copy()  # the high bytes
    return Cloud(kept["points"], colors, None if intensity is None else intensity[:, 0])


def gather_thinned(blocks: Iterable[Fields], promised: int) -> Cloud:
    """Only what `Scene.surface` would keep of `gather`'s, in memory that has a bound."""
    if not thinning.halvings(promised):
        return gather(blocks, promised)
    kept: deque[tuple[Array, Fields]] = deque()
    found = finite = times = 0
    for fields in blocks:
        check_fields(fields, AXES)
        rows = np.flatnonzero(np.all([np.isfinite(fields[axis]) for axis in AXES], axis=0))
        ranks = np.arange(finite, finite := finite + len(rows), dtype=np.uint32)
        found += len(fields["x"])
        if times != (times := thinning.halvings(finite)):
            for _ in range(len(kept)):
                kept.append(_halved(*kept.popleft(), times))
        wanted = thinning.survives(ranks, times)
        rows = rows[wanted]
        kept.append((ranks[wanted], {n: f[rows] for n, f in fields.items() if n in USED_NAMES}))
    check_found(found, promised)
    count = sum(len(ranks) for ranks, _ in kept)
    return gather((kept.popleft()[1] for _ in range(len(kept))), count)


def _halved(ranks: Array, fields: Fields, times: int) -> tuple[Array, Fields]:
    wanted = thinning.survives(ranks, times)
    return ranks[wanted], {name: field[wanted] for name, field in fields.items()}


def cloud_of(fields: Fields) -> Cloud:
    check_fields(fields, AXES)
    return gather([fields], len(fields["x"]))


def fields_of(table: Array) -> dict[str, Array]:
    """Views of a structured array."""
    return {name.lower(): table[name].reshape(-1) for name in table.dtype.names or ()}


def check_fields(fields: Fields, names: Iterable[str]) -> None:
    if missing := [name for name in names if name not in fields]:
        raise BoxwrightError(f"its points have no {missing[0]} field")


def binary_blocks(file: BinaryIO, row: np.dtype[np.void], rows: int) -> Iterator[Fields]:
    check_room(rows * row.itemsize, bytes_left(file))
    step = BLOCK_BYTES // row.itemsize + 1
    return (
        fields_of(np.frombuffer(file.read(min(step, rows - start) * row.itemsize), row))
        for start in range(0, rows, step)
    )


def _groups(fields: Fields) -> dict[str, list[Array]]:
    check_fields(fields, AXES)
    groups = {
        "points": [fields[axis] for axis in AXES],
        "colors": _bands(fields),
        "intensity": [fields[name] for name in INTENSITY_NAMES if name in fields][:1],
    }
    return {name: columns for name, columns in groups.items() if columns}


def _bands(fields: Fields) -> list[Array]:
    for names in COLOR_NAMES:
        if all(name in fields for name in names):
            return [fields[name] for name in names]
    for name in PACKED_COLOR_NAMES:
        if name in fields and fields[name].itemsize == 4:
            packed = fields[name].view(f"{fields[name].dtype.byteorder}u4")
            return [(packed >> shift).astype(np.uint8) for shift in (16, 8, 0)]
    return []
