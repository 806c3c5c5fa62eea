"""The `.bin` of KITTI, nuScenes and their kin: rows of float32, with no header."""

from pathlib import Path

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError, Unsettled
from boxwright_core.formats.scenes.columns import name_columns
from boxwright_core.formats.scenes.fields import cloud_of
from boxwright_core.formats.scenes.limits import check_count
from boxwright_core.scene import Scene

KITTI_COLUMNS, NUSCENES_COLUMNS = 4, 5
COMMON_COLUMNS, TRIED_COLUMNS = range(3, 8), range(3, 19)
SAMPLE_VALUES, PREVIEW_POINTS = 20_000, 4000
LEAST_EVIDENCE, CHANCE = 0.02, 30  # a few values show a pattern by chance
LIKELY, POSSIBLE = 0.9, 0.7  # shares of the best count's evidence
SMALLEST, LARGEST = 1e-30, 1e12  # of a coordinate that is not zero


def read_bin(path: Path, columns: int | None = None) -> Scene:
    if path.stat().st_size % 4:
        raise BoxwrightError("it is truncated, or does not hold 4-byte floats")
    values = np.asarray(np.memmap(path, "<f4", mode="r"))
    if columns is None:
        named = NUSCENES_COLUMNS if path.name.lower().endswith(".pcd.bin") else None
        columns = _column_count(values, named)
    if columns < 3:
        raise BoxwrightError(f"a point needs at least 3 columns, not {columns}")
    if len(values) % columns:
        raise BoxwrightError(f"it is truncated, or its points are not {columns} floats each")
    table = values.reshape(-1, columns)
    check_count(len(table))
    sizes = np.abs(table[:SAMPLE_VALUES, :3])
    if np.mean((sizes > 0) & (sizes < SMALLEST) | (sizes > LARGEST) & (sizes < np.inf)) > 0.05:
        raise BoxwrightError("its values are not coordinates in 4-byte floats")
    return Scene(*cloud_of(name_columns(table)), copy=False)


def preview(path: Path, columns: int) -> Array:
    """The x and y of a few thousand points, if the file has this many columns."""
    table = np.memmap(path, "<f4", mode="r").reshape(-1, columns)
    return np.array(table[np.linspace(0, len(table) - 1, PREVIEW_POINTS).astype(int), :2])


def _column_count(values: Array, named: int | None) -> int:
    """The least count at which the values repeat their pattern, if they have a clear one."""
    evidence = _evidence(values)
    best = max(evidence.values(), default=0)
    if best > LEAST_EVIDENCE + CHANCE / len(values):
        likely = min(count for count, share in evidence.items() if share >= LIKELY * best)
        counts = [n for n, share in evidence.items() if n <= likely and share >= POSSIBLE * best]
    else:
        counts = list(COMMON_COLUMNS)
    candidates = tuple(count for count in counts if len(values) % count == 0)
    if len(counts) == 1:
        return counts[0]
    if named or candidates in ((), (KITTI_COLUMNS,)):
        return named or KITTI_COLUMNS
    raise Unsettled(
        "it does not show how many columns its points have", "columns", tuple(map(str, candidates))
    )


def _evidence(values: Array) -> dict[int, float]:
    """For each count, how much of the spread of value and of size lies between the columns."""
    start = max(len(values) - SAMPLE_VALUES, 0) // 2  # sweeps may begin with empty returns
    sample = np.nan_to_num(values[start : start + SAMPLE_VALUES])
    # Ranks, so that neither a timestamp nor an outlier drowns the rest.
    ranks = [np.searchsorted(np.sort(trait), trait) for trait in (sample, np.abs(sample))]
    traits = [(rank - rank.mean()) / (rank.std() or 1) for rank in ranks]
    evidence = {}
    for count in TRIED_COLUMNS:
        if (rows := len(sample) // count) >= 8:
            means = [trait[: rows * count].reshape(rows, count).mean(axis=0) for trait in traits]
            evidence[count] = float(np.mean(np.square(means))) - 1 / rows  # less what chance gives
    return evidence
