"""A point cloud, in its file's coordinates and in a working frame that is level and in metres."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from boxwright_core import thinning
from boxwright_core.arrays import Array, Floats, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.frame.finding import Frame, FrameChoices, find_frame
from boxwright_core.plan_index import ROWS_AT_ONCE, PlanIndex
from boxwright_core.transforms import translation


class Scene:
    """The finite points of a scan, with optional colour and intensity.

    `points` is (N, 3). `colors` is (N, 3), given as 0..255 or as floats in 0..1, and kept as bytes.
    `intensity` is (N,). Rows with a coordinate that is not finite are dropped, and counted.
    Without `copy`, the scene takes the arrays over.
    """

    choices = FrameChoices()

    def __init__(
        self,
        points: ArrayLike,
        colors: ArrayLike | None = None,
        intensity: ArrayLike | None = None,
        *,
        copy: bool = True,
    ) -> None:
        given = _numbers(points, "points")
        if given.ndim != 2 or given.shape[1] != 3:
            raise BoxwrightError(f"points must have the shape (N, 3), not {given.shape}")
        all_finite = np.isfinite([given.min(initial=0), given.max(initial=0)]).all()
        rows = slice(None) if all_finite else np.isfinite(given).all(axis=1)
        precision = np.float32 if given.dtype == np.float32 else np.float64
        self.points: Floats = np.array(given[rows], precision, order="C", copy=copy or None)
        if len(self.points) == 0:
            raise BoxwrightError("the scan has no points with finite coordinates")
        self.points.flags.writeable = False
        self.dropped_points = len(given) - len(self.points)
        self.colors: Array | None = None
        self.intensity: Floats | None = None
        if colors is not None:
            values = _as_bytes(_numbers(colors, "colors", given.shape)[rows])
            self.colors = np.array(values, np.uint8, order="C", copy=copy or None)
        if intensity is not None:
            values = _numbers(intensity, "intensity", given.shape[:1])[rows]
            self.intensity = np.array(values, np.float32, copy=copy or None)
            if values.dtype.kind == "f":
                np.nan_to_num(self.intensity, copy=False)

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"Scene({len(self):,} points)"

    def with_frame(self, **choices: object) -> Self:
        """The same points, with `units`, `up`, `level`, `floor` or `walls` as given."""
        other = copy.copy(self)
        for worked_out in ("surface", "_thinned", "frame", "working_points", "plan_index"):
            vars(other).pop(worked_out, None)
        other.choices = self.choices.changed(**choices)
        return other

    @property
    def surface(self) -> "Scene":
        """What models see: the points, a share of a vast scan's, or points all over a mesh."""
        return self._thinned if thinning.halvings(len(self)) else self

    @cached_property
    def _thinned(self) -> "Scene":
        times, starts = thinning.halvings(len(self)), range(0, len(self), ROWS_AT_ONCE)
        blocks = (np.arange(start, min(start + ROWS_AT_ONCE, len(self))) for start in starts)
        return self._rows(
            np.concatenate([ranks[thinning.survives(ranks, times)] for ranks in blocks])
        )

    def part(self, rows: Ints, origin: Floats) -> "Scene":
        """Some points in the same frame, but for its origin, which is given in the working one."""
        part = self._rows(rows)
        moved = self.file_from_working @ translation(origin)
        part.frame = replace(self.frame, file_from_working=moved)
        return part

    def _rows(self, rows: Ints) -> "Scene":
        arrays = (self.points, self.colors, self.intensity)
        points, *others = (a if a is None else a.take(rows, axis=0) for a in arrays)
        scene = Scene(np.asarray(points), *others, copy=False)
        scene.choices = self.choices
        return scene

    @cached_property
    def plan_index(self) -> PlanIndex:
        return PlanIndex(self.working_points)

    @cached_property
    def frame(self) -> Frame:
        surface = self.surface
        return find_frame(self.points, self.choices) if surface is self else surface.frame

    @property
    def file_from_working(self) -> Floats:
        return self.frame.file_from_working

    @cached_property
    def working_points(self) -> Floats:
        """(N, 3) float32, for models and for drawing."""
        if np.array_equal(self.file_from_working, np.eye(4)):
            return self.points.astype(np.float32, copy=False)
        turn, offset = (
            np.linalg.inv(self.file_from_working[:3, :3]).T,
            self.file_from_working[:3, 3],
        )
        working = np.empty(self.points.shape, np.float32)
        for start in range(0, len(self), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            working[rows] = (self.points[rows] - offset) @ turn
        return working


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
    if colors.dtype == np.uint8:
        return colors
    colors = np.nan_to_num(colors)
    if colors.dtype.kind == "f" and colors.max() <= 1:
        colors = np.round(colors * 255)
    elif colors.dtype == np.uint16 and colors.max() > 255:
        colors = colors >> 8
    return np.asarray(colors.clip(0, 255))
