"""Cutting a scan that is larger than its model has ever seen into overlapping tiles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Bools, Floats, Ints
from boxwright_core.engine.inputs import ModelInput, drawn, prepare
from boxwright_core.frame import storeys
from boxwright_core.frame.buildings import ONE_ROOM
from boxwright_core.models.cards import InputSpec
from boxwright_core.scene import Scene

QUICK_LOOK, CLOSE_LOOK = 3000, 200_000
FEWEST_POINTS = 200
SWEEP_RADIUS = 35.0  # half of the points of a spinning LiDAR lie well within this


class Extent(NamedTuple):
    """In metres."""

    whole: float
    """The longest side of a scan that is taken in one piece."""
    core: float
    """The longest side of the part that a tile answers for."""
    margin: float
    """How far beyond that it sees."""
    gathered: int
    """About how many points it takes, for each storey."""


ROOMS, STREETS = Extent(ONE_ROOM, 3.0, 1.5, 45_000), Extent(120.0, 50.0, 8.0, 1_000_000)


@dataclass(frozen=True, eq=False)
class Column:
    """A part of the plan, in the working frame, with all that is above it."""

    center: Floats
    core: Floats
    """Half the sides of the part that it answers for. Neighbours' cores meet."""
    reach: Floats
    """Half the sides of the part that the network sees."""

    def holds(self, points: Floats) -> Bools:
        return np.asarray((np.abs(points[:, :2] - self.center) <= self.core).all(axis=1))


@dataclass(frozen=True, eq=False)
class Tile:
    input: ModelInput
    column: Column | None = None
    """None for a scan that is taken whole."""


def columns_of(scene: Scene, spec: InputSpec) -> list[Column]:
    """None at all for a scan that is to be taken whole."""
    xyz, extent = scene.working_points, _extent(spec)
    if not _is_too_large(xyz[:: len(xyz) // QUICK_LOOK | 1], extent):
        return []
    plan = _without_strays(xyz[drawn(len(xyz), CLOSE_LOOK), :2].astype(float))
    low, sides = plan.min(axis=0), np.ptp(plan, axis=0).clip(1e-3)
    counts = np.where(sides > extent.core + 2 * extent.margin, np.ceil(sides / extent.core), 1)
    steps = sides / counts
    x, y = np.minimum((plan - low) // steps, counts - 1).T
    cells, found = np.unique(y * counts[0] + x, return_counts=True)
    y, x = np.divmod(cells[found * len(xyz) > FEWEST_POINTS / 4 * len(plan)], counts[0])
    centers = low + (np.column_stack([x, y]) + 0.5) * steps
    return [Column(center, steps / 2, steps / 2 + extent.margin) for center in centers]


def tiles_of(scene: Scene, spec: InputSpec, column: Column | None) -> Iterator[Tile]:
    """One for each storey."""
    if column is None:
        yield Tile(prepare(scene, spec))
        return
    for rows, floor in _storeys(scene, _extent(spec), column):
        if len(rows) >= FEWEST_POINTS:
            middle = np.median(scene.working_points[rows[::50], :2], axis=0)
            prepared = prepare(scene.part(rows, np.array([*middle, floor], float)), spec)
            yield Tile(replace(prepared, indices=rows[prepared.indices]), column)


def _extent(spec: InputSpec) -> Extent:
    return STREETS if spec.floor == "terrain" else ROOMS


def _without_strays(plan: Floats) -> Floats:
    inner = np.percentile(plan, [1, 99], axis=0)
    is_near = np.abs(plan - inner.mean(axis=0)) <= 2 * np.ptp(inner, axis=0)
    return np.asarray(plan[is_near.all(axis=1)])


def _is_too_large(sample: Floats, extent: Extent) -> bool:
    if len(sample) < FEWEST_POINTS:
        return False
    low, middle, high = np.percentile(sample, [1, 50, 99], axis=0)
    is_long = bool((high - low)[:2].max() > extent.whole)
    if extent is STREETS:
        return is_long and np.median(np.hypot(*(sample - middle)[:, :2].T)) > SWEEP_RADIUS
    return is_long or bool(high[2] - low[2] > storeys.ONE_STOREY)


def _storeys(scene: Scene, extent: Extent, column: Column) -> list[tuple[Ints, float]]:
    """The rows of each, and the height of its floor."""
    xyz = scene.working_points
    rows = scene.plan_index.around(column.center, column.reach, extent.gathered)
    if len(rows) == 0:
        return []
    if extent is STREETS or scene.choices.floor is not None:
        return [(rows, float(np.percentile(xyz[rows, 2], 1)))]
    if len(floors := storeys.floors_of(xyz[rows])) > 1:
        rows = scene.plan_index.around(column.center, column.reach, extent.gathered * len(floors))
    numbers = storeys.storey_numbers(xyz[rows], floors)
    return [(rows[numbers == number], floor) for number, floor in enumerate(floors)]
