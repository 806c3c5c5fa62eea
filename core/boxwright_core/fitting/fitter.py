"""Boxes for one scan, from a click, a rough region or an earlier box."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, Boxes, class_key
from boxwright_core.engine.detector import Detector
from boxwright_core.engine.loaded import surface_of
from boxwright_core.engine.loading import load_model
from boxwright_core.errors import BoxwrightError
from boxwright_core.fitting.habits import HABITS, ROAD_USERS, kind_of
from boxwright_core.fitting.hints import Hints
from boxwright_core.fitting.isolating import main_cluster, nearest, object_at
from boxwright_core.fitting.segments import open3d
from boxwright_core.fitting.shapes import inside
from boxwright_core.fitting.surroundings import Surroundings, Tiles
from boxwright_core.fitting.tightening import grown, lengthwise, seen_box
from boxwright_core.fitting.tracking import relocated
from boxwright_core.frame.assumptions import chosen_floor
from boxwright_core.frame.units import Place
from boxwright_core.models.table import usual_model
from boxwright_core.scene import Scene
from boxwright_core.transforms import transform_points

LEAST_BELIEF = 0.01


class Fitter:
    """Points and boxes come and go in the file's coordinates. Use it from one thread."""

    def __init__(self, scene: Scene, detector: Detector | None = None) -> None:
        surface = surface_of(scene)
        self._frame, self._floor = scene.frame, chosen_floor(scene)
        self._working_from_file = np.linalg.inv(scene.file_from_working)
        self._habits = HABITS[scene.frame.place]
        self._hints = Hints.of(scene, detector or _usual_detector(scene.frame.place))
        self._tiles = Tiles(surface.working_points)
        self._sizes = self._hints.sizes | {class_key(k): np.array(v) for k, v in ROAD_USERS.items()}
        open3d()

    def fit(
        self, point: ArrayLike, label: str | None = None, size: ArrayLike | None = None
    ) -> Boxes:
        """The box of the object at `point`. `size` is its class's usual one, in metres."""
        at = transform_points(self._working_from_file, _three(point, "point"))
        near = self._surroundings(at)
        if np.linalg.norm(near.standing[nearest(near.standing, at)] - at) > 1:
            raise BoxwrightError("there is no object near that point")
        kind = None if label is None else kind_of(label, self._sizes)
        usual = self._sizes.get(kind or "") if size is None else _three(size, "size")
        weights = self._hints.beliefs(kind, usual) * self._hints.claims(at, self._habits.margin)
        if weights.max(initial=0) > LEAST_BELIEF:
            box = self._hints.consensus(weights, near.standing)
        else:
            box = seen_box(object_at(at, near, self._habits, usual), near, self._habits)
            box = lengthwise(box, usual)
            if usual is not None and self._habits.one_sided:
                box = grown(box, np.maximum(usual, box.sizes[0]))
        return self._in_file(box, label or box.labels[0])

    def fit_region(self, box: Boxes, label: str | None = None) -> Boxes:
        """The box of the main object in a rough one, which may be of any height."""
        region = box.transformed(self._working_from_file)
        near = self._surroundings(region.centers[0])
        xyz = near.standing[inside(near.standing, region)[0]]
        if len(xyz) == 0:
            raise BoxwrightError("there is no object in that region")
        found = seen_box(main_cluster(xyz, near, self._habits.gap), near, self._habits)
        return self._in_file(found, label or UNLABELLED)

    def refit(self, box: Boxes, keep_size: bool = False) -> Boxes:
        """Tightened to its object, with its class and its front."""
        if not keep_size:
            return self.fit_region(box, box.labels[0]).facing(box.rotations()[:, :, 0])
        rough = box.transformed(self._working_from_file)
        moved = relocated(rough, self._surroundings(rough.centers[0]), self._habits)
        return self._in_file(moved, box.labels[0])

    def _surroundings(self, center: Floats) -> Surroundings:
        xyz = self._tiles.around(center, self._habits.reach)
        if len(xyz) == 0:
            raise BoxwrightError("there are no points near there")
        return Surroundings.of(xyz, center, self._habits, self._floor)

    def _in_file(self, box: Boxes, label: str) -> Boxes:
        placed = box.transformed(self._frame.file_from_working, self._frame.up)
        return placed.changed(labels=[label], scores=None)


_FITTERS: WeakKeyDictionary[Scene, Fitter] = WeakKeyDictionary()


def fitter_for(scene: Scene) -> Fitter:
    """The same one for as long as the scene lives."""
    if scene not in _FITTERS:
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
        numbers = np.array(np.nan)
    if not np.isfinite(numbers).all():
        raise BoxwrightError(f"the {name} must be three finite numbers, not {values!r}")
    return numbers
