import gc
import weakref

import numpy as np
import pytest

from benchmarks.fitting import clicks, measure
from boxwright import BoxwrightError, Scene, fit_box
from boxwright_core.engine.evaluation import overlaps
from boxwright_core.fitting.fitter import Fitter, fitter_for
from boxwright_core.formats.datasets import find_labelled_scans


@pytest.fixture(scope="module")
def street(streets):
    """A sweep, its best seen car, and a click on that."""
    scans = [(scan.scene(), scan.boxes()) for scan in find_labelled_scans(streets)]
    cars = [(s, *click) for s, boxes in scans for click in clicks(s, boxes)]
    cars = [car for car in cars if car[1].labels == ["Car"]]
    return max(cars, key=lambda car: car[1].holds(car[0].points).sum())


@pytest.mark.parametrize("with_class", [True, False])
@pytest.mark.parametrize(("place", "label"), [("rooms", "bed"), ("streets", "Car")])
def test_a_click_gives_a_tight_box(request, place, label, with_class):
    assert np.median(measure(request.getfixturevalue(place), with_class)[0][label]) > 0.7


def test_a_class_that_no_detector_knows_is_fitted_and_kept_as_typed(street):
    scene, car, point = street
    box = fitter_for(scene).fit(point, "My Kiosk", car.sizes[0])
    assert box.labels == ["My Kiosk"] and overlaps(box, car) > 0.6


def test_boxes_come_in_the_files_unit_and_about_its_up_axis(street):
    scene, _, point = street
    turn = np.diag([1000.0, 0, 0, 1])
    turn[1, 2], turn[2, 1] = 1000, -1000
    other = Scene(scene.points @ turn[:3, :3].T).with_frame(units="mm", up="y")
    box = fit_box(other, turn[:3, :3] @ point)
    assert box.up == "y"
    assert overlaps(box.transformed(np.linalg.inv(turn)), fit_box(scene, point)) > 0.9


def test_a_region_of_any_height_gives_its_main_object(street):
    scene, car, _ = street
    region = car.changed(sizes=car.sizes + np.array([1, 1, 1e6]), tilts=None)
    assert overlaps(fitter_for(scene).fit_region(region), car) > 0.6


def test_refit_tightens_and_keeps_the_front(street):
    scene, car, _ = street
    loose = car.changed(sizes=car.sizes * 1.35, yaws=car.yaws + np.pi + 0.1)
    box = fitter_for(scene).refit(loose)
    assert overlaps(box, car) > 0.6 and np.cos(box.yaws - loose.yaws) > 0.9


@pytest.mark.parametrize("label", ["Car", "unknown to the detector"])
def test_a_box_is_carried_to_where_its_object_went(street, label):
    scene, car, _ = street
    before = car.changed(centers=car.centers + np.array([1.2, 0.8, 0]), labels=[label])
    (box,) = fitter_for(scene).carry(before)
    assert fitter_for(scene).carry(before.changed(centers=[[900, 0, 0]])) == [None]
    assert np.allclose(box.sizes, car.sizes)
    assert overlaps(box, car) > 0.6 > 2 * overlaps(before, car)


@pytest.mark.parametrize("point", [(900, 0, 0), (5, 0, 80), (np.nan, 0, 0), (1, 2), "here"])
def test_a_click_on_nothing_is_refused(street, point):
    with pytest.raises(BoxwrightError):
        fit_box(street[0], point)


def test_bare_points_are_refused_as_no_scene(street):
    with pytest.raises(TypeError, match="expected a Scene"):
        fit_box(street[0].points, street[2])


def test_a_scene_keeps_one_fitter_that_repeats_itself_and_dies_with_it(street):
    scene, point = Scene(street[0].points), street[2]
    fitter = weakref.ref(fitter_for(scene))
    assert np.array_equal(fit_box(scene, point).rows(), Fitter(scene).fit(point).rows())
    assert fitter() is fitter_for(scene)
    del scene
    gc.collect()
    assert fitter() is None
