"""Boxes for one scan, from a click, a rough region or an earlier box."""

from contextlib import suppress
from copy import copy
from functools import cache, partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.detector import Detector
from boxwright_core.engine.loaded import surface_of
from boxwright_core.engine.loading import load_model
from boxwright_core.engine.tiling import Column, columns_of
from boxwright_core.errors import BoxwrightError
from boxwright_core.fitting.choosing import best_box
from boxwright_core.fitting.classes import Wanted, detector_sizes
from boxwright_core.fitting.habits import HABITS
from boxwright_core.fitting.hints import Hints
from boxwright_core.fitting.isolating import main_object, object_at, object_round
from boxwright_core.fitting.segments import open3d
from boxwright_core.fitting.shapes import THINNEST
from boxwright_core.fitting.surroundings import Surroundings
from boxwright_core.fitting.tightening import box_from_rough
from boxwright_core.fitting.tracking import carried, matched, shared_motion
from boxwright_core.frame.assumptions import chosen_floor
from boxwright_core.frame.storeys import floors_of, storey_numbers
from boxwright_core.frame.units import Place
from boxwright_core.models.table import usual_model
from boxwright_core.scene import Scene
from boxwright_core.transforms import transform_points

FEWEST_POINTS = 3
MOST_GATHERED, FALLOFF = 80_000, 3
WIDEST = 4
"""How many times the usual reach a region may span."""


class Fitter:
    """Points and boxes come and go in the file's coordinates. Use it from one thread."""

    def __init__(self, scene: Scene, detector: Detector | None = None) -> None:
        surface = surface_of(scene)
        self._frame, self._floor = scene.frame, chosen_floor(scene)
        self._working_from_file = np.linalg.inv(scene.file_from_working)
        self._habits = HABITS[scene.frame.place]
        self._xyz, self._index = surface.working_points, surface.plan_index
        detector = detector or _usual_detector(scene.frame.place)
        self._columns = columns_of(surface, detector.card.input)
        # A copy, or the fitter would keep its own key alive in `_FITTERS`.
        self._survey = partial(detector.survey_of, copy(surface))
        self._hints_by_column: dict[Column | None, Hints] = {}
        self._sizes = detector_sizes(detector.card)
        # The slow steps come now, and not on the first click.
        self._hints(self._xyz[0])
        open3d()

    def fit(
        self, point: ArrayLike, label: str | None = None, size: ArrayLike | None = None
    ) -> Boxes:
        """The box of the object at `point`. `size` is its class's usual one, in metres."""
        at = transform_points(self._working_from_file, _three(point, "point"))
        usual = None if size is None else _three(size, "size").clip(THINNEST)
        wanted, near = Wanted.of(label, usual, self._sizes), self._surroundings(at)
        distances = np.linalg.norm(near.standing - at, axis=1)
        if distances.min(initial=np.inf) > self._habits.slip:
            raise BoxwrightError("there is no object near that point")
        at = near.standing[distances.argmin()]
        hints = self._hints(at)
        proposal = hints.consensus(hints.claims(at, self._habits.margin), wanted, near.standing)
        box = best_box(proposal, lambda: object_at(at, near, wanted.size), wanted, near)
        return self._in_file(box, label)

    def fit_region(self, box: Boxes, label: str | None = None) -> Boxes:
        """The box of the main object in a rough one, which may be of any height."""
        region = self._in_working(box)
        wanted = Wanted.of(label, None, self._sizes)
        near = self._surroundings(region.centers[0], region.sizes[0, :2])
        xyz = main_object(region, near)
        hints = self._hints(region.centers[0])
        proposal = hints.consensus(hints.matches(xyz, region), wanted, near.standing)
        return self._in_file(best_box(proposal, lambda: xyz, wanted, near), label)

    def refit(self, box: Boxes) -> Boxes:
        """Tightened to its object, with its class and its front."""
        rough = self._in_working(box)
        near = self._surroundings(rough.centers[0], rough.sizes[0, :2])
        if len(xyz := object_round(rough, near)) == 0:
            raise BoxwrightError("the box holds no object")
        usual = Wanted.of(box.labels[0], None, self._sizes).size
        fitted = box_from_rough(xyz, rough, usual, near)
        return self._in_file(fitted, box.labels[0]).changed(scores=box.scores)

    def carry(self, boxes: Boxes) -> list[Boxes | None]:
        """Boxes of the scan before, each where its object is now, or None if that is gone."""
        boxes = boxes.transformed(self._working_from_file)
        distinct = dict.fromkeys(map(self._hints, boxes.centers))
        detections = Boxes.joined(hints.detections for hints in distinct)
        step = shared_motion(boxes, detections, self._habits)
        boxes = boxes.changed(centers=boxes.centers + step)
        placed = matched(boxes, detections, self._habits)
        found = (placed.get(row) or self._follow(boxes[row]) for row in range(len(boxes)))
        return [box and self._in_file(box, None) for box in found]

    def _follow(self, box: Boxes) -> Boxes | None:
        """With no detection to go by. What the detector would have seen is not looked for afar."""
        with suppress(BoxwrightError):
            near = self._surroundings(box.centers[0], box.sizes[0, :2])
            if class_key(box.labels[0]) not in self._sizes:
                box = carried(box, near)
            if box.holds(near.standing).sum() >= FEWEST_POINTS:
                return box
        return None

    def _hints(self, point: Floats) -> Hints:
        """In a building, the detector sees a part only when it is first wanted."""
        column = min(self._columns, key=lambda c: np.hypot(*c.center - point[:2]), default=None)
        if column not in self._hints_by_column:
            self._hints_by_column[column] = Hints.of(self._survey(column))
        return self._hints_by_column[column]

    def _surroundings(self, center: Floats, footprint: ArrayLike = 0) -> Surroundings:
        usual = self._habits.reach
        reach = min(max(usual, float(np.linalg.norm(footprint))), WIDEST * usual)
        xyz = self._xyz[self._index.around(center, reach, MOST_GATHERED, FALLOFF)].astype(float)
        if len(xyz) == 0:
            raise BoxwrightError("the scan has no points near there")
        if self._columns and self._frame.place == "rooms":
            floors = floors_of(xyz)
            xyz = xyz[storey_numbers(xyz, floors) == storey_numbers(center, floors)]
        return Surroundings.of(xyz, center, self._habits, self._floor)

    def _in_working(self, box: Boxes) -> Boxes:
        if len(box) != 1:
            raise BoxwrightError(f"boxes are fitted one at a time, not {len(box)} at once")
        return box.transformed(self._working_from_file)

    def _in_file(self, box: Boxes, label: str | None) -> Boxes:
        placed = box.transformed(self._frame.file_from_working, self._frame.up)
        return placed.changed(labels=[label or box.labels[0]], scores=None)


_FITTERS: WeakKeyDictionary[Scene, Fitter] = WeakKeyDictionary()


def fitter_for(scene: Scene) -> Fitter:
    """The same one for as long as the scene lives."""
    if not isinstance(scene, Scene) or scene not in _FITTERS:  # the fitter says what is wrong
        _FITTERS[scene] = Fitter(scene)
    return _FITTERS[scene]


@cache
def _usual_detector(place: Place) -> Detector:
    detector = load_model(usual_model("detect", place).id)
    assert isinstance(detector, Detector)
    return detector


def _three(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.array(values, float).reshape(3)
    except (TypeError, ValueError):
        numbers = np.full(3, np.nan)
    if not np.isfinite(numbers).all():
        raise BoxwrightError(f"the {name} must be three finite numbers, not {values!r}")
    return numbers
