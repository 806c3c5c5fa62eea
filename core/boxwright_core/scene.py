"""A point cloud, in its file's coordinates and in a working frame near the origin."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from boxwright_core.arrays import Array, Floats
from boxwright_core.errors import BoxwrightError
from boxwright_core.transforms import translation

NEAR_ORIGIN = 100.0


class Scene:
    """The finite points of a scan, with optional colour and intensity.

    `points` is (N, 3). `colors` is (N, 3), given as 0..255 or as floats in 0..1, and kept as bytes.
    `intensity` is (N,). Rows with a coordinate that is not finite are dropped, and counted.
    """

    def __init__(
        self, points: ArrayLike, colors: ArrayLike | None = None, intensity: ArrayLike | None = None
    ) -> None:
        given = _numbers(points, "points")
        if given.ndim != 2 or given.shape[1] != 3:
            raise BoxwrightError(f"points must have the shape (N, 3), not {given.shape}")
        finite = np.isfinite(given)
        rows = slice(None) if finite.all() else finite.all(axis=1)
        precision = np.float32 if given.dtype == np.float32 else np.float64
        self.points: Floats = np.array(given[rows], precision, order="C")
        if len(self.points) == 0:
            raise BoxwrightError("the scan has no points with finite coordinates")
        self.points.flags.writeable = False
        self.dropped_points = len(given) - len(self.points)
        self.colors: Array | None = None
        self.intensity: Floats | None = None
        if colors is not None:
            self.colors = _as_bytes(_numbers(colors, "colors", given.shape)[rows])
        if intensity is not None:
            values = _numbers(intensity, "intensity", given.shape[:1])[rows]
            self.intensity = np.nan_to_num(values.astype(np.float32))

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"Scene({len(self):,} points)"

    @cached_property
    def file_from_working(self) -> Floats:
        """The identity, unless the scan lies so far out that float32 would blur it."""
        middle = np.median(self.points[:: len(self) // 1000 + 1], axis=0)
        return translation(np.round(middle) if np.abs(middle).max() > NEAR_ORIGIN else 0.0)

    @cached_property
    def working_points(self) -> Floats:
        """(N, 3) float32, for models and for drawing."""
        offset = self.file_from_working[:3, 3]
        return (self.points - offset if offset.any() else self.points).astype(
            np.float32, copy=False
        )


def _numbers(values: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise BoxwrightError(f"the rows of {name} differ in length") from error
    if array.dtype.kind not in "fiu":
        raise BoxwrightError(f"{name} must be real numbers, not {array.dtype}")
    if shape is not None and array.shape != shape:
        raise BoxwrightError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


def _as_bytes(colors: Array) -> Array:
    colors = np.nan_to_num(colors)
    if colors.dtype.kind == "f" and colors.max() <= 1:
        colors = np.round(colors * 255)
    elif colors.dtype == np.uint16 and colors.max() > 255:
        colors = colors >> 8
    return np.asarray(colors.clip(0, 255), np.uint8, order="C")
