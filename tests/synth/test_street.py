import math
from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxwright_core.errors import BoxwrightError
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.geometry import Pose
from boxwright_core.synth.street import STREET_CLASSES, casting, simulate_street
from boxwright_core.synth.street.forms import BALL, BLOCK, DRUM, Hull
from boxwright_core.synth.street.layout import build_street
from boxwright_core.synth.street.lidar import draw_lidar
from boxwright_core.synth.street.scenery import assemble

seeds = st.integers(-1000, 2**40)
quick = settings(max_examples=15, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def sectors():
    return [simulate_street(seed, beams=64, field_of_view=90) for seed in range(60)]


def in_box_frame(points, box):
    return Pose(yaw=-box[6]).turn((points - box[:3]).T).T


@quick
@given(seeds, st.none() | st.integers(16, 128), st.floats(0.01, 360))
def test_a_sweep_is_well_formed_for_any_options(seed, beams, field_of_view):
    sweep = simulate_street(seed, beams=beams, field_of_view=field_of_view)
    count = len(sweep.points)
    assert sweep.points.shape == (count, 3) and np.isfinite(sweep.points).all()
    assert sweep.points.dtype == sweep.intensity.dtype == np.float32
    assert sweep.intensity.shape == sweep.point_instances.shape == (count,)
    assert ((sweep.intensity >= 0) & (sweep.intensity <= 1)).all()
    assert sweep.boxes.shape == (len(sweep.box_classes), 7)
    bearings = np.degrees(np.arctan2(sweep.points[:, 1], sweep.points[:, 0]))
    assert (np.abs(bearings) < field_of_view / 2 + 0.5).all()
    hits = np.bincount(sweep.point_instances + 1, minlength=len(sweep.boxes) + 1)[1:]
    assert len(hits) == len(sweep.boxes) and (hits >= 4).all()


def test_the_seed_decides_the_sweep():
    first, again, other = (simulate_street(seed, field_of_view=60) for seed in (3, 3, 4))
    assert all(map(np.array_equal, astuple(first), astuple(again)))
    assert not np.array_equal(first.points, other.points)


def test_seeds_give_the_sweeps_that_the_published_figures_rest_on():
    sweeps = [simulate_street(seed) for seed in range(3)]
    # Nearly, since processors round differently.
    assert [len(sweep.boxes) for sweep in sweeps] == pytest.approx([33, 35, 32], abs=1)
    assert [len(s.points) for s in sweeps] == pytest.approx([122_003, 17_207, 117_771], rel=0.002)


@pytest.mark.parametrize("beams", [15, 129, 32.5])
def test_a_bad_beam_count_is_refused(beams):
    with pytest.raises(BoxwrightError, match="beams"):
        simulate_street(0, beams=beams)


@pytest.mark.parametrize("field_of_view", [0, -90, 361, math.nan])
def test_a_bad_field_of_view_is_refused(field_of_view):
    with pytest.raises(BoxwrightError, match="field of view"):
        simulate_street(0, field_of_view=field_of_view)


def test_an_objects_points_lie_in_its_box(sectors):
    for sweep in sectors:
        for index, box in enumerate(sweep.boxes):
            local = in_box_frame(sweep.points[sweep.point_instances == index], box)
            assert (np.abs(local) < box[3:6] / 2 + 0.4).all()


def test_no_box_stands_inside_another(sectors):
    for sweep in sectors:
        for first, second in combinations(sweep.boxes, 2):
            assert (np.abs(in_box_frame(second[None, :3], first))[0, :2] > first[3:5] / 2).any()


def test_streets_hold_every_class_and_cars_of_kittis_size(sectors):
    counts = np.array([np.bincount(s.box_classes, minlength=len(STREET_CLASSES)) for s in sectors])
    cars, pedestrians, cyclists = counts.mean(axis=0)
    assert 6 < cars < 12 and 1 < pedestrians < 4 and 0.4 < cyclists < 2
    assert counts.sum(axis=1).min() <= 1
    sizes = np.concatenate([s.boxes[s.box_classes == 0, 3:6] for s in sectors])
    assert sizes.mean(axis=0) == pytest.approx([3.9, 1.63, 1.53], rel=0.03)


@pytest.mark.parametrize("form", [BALL, BLOCK, DRUM])
def test_a_ray_along_x_crosses_a_form_from_end_to_end_or_misses(form):
    origins = np.array([[-5, 0, 0], [-5, 0, 1.1]], np.float32).T
    crossing = form.cross(origins, np.array([[2, 1e-4, 1e-4]] * 2, np.float32).T)
    assert (crossing.enters[0], crossing.leaves[0]) == pytest.approx((2, 3), abs=0.01)
    assert crossing.enters[1] >= crossing.leaves[1]


def test_a_hull_tells_glass_from_wall():
    slab = Hull(walls=[(1, 0, 0, 1)], panes=[(-1, 0, 0, 1)])
    crossing = slab.cross(np.array([[-5.0], [0], [0]]), np.array([[1.0], [0], [0]]))
    assert crossing.enters_glass[0] and not crossing.leaves_glass[0]


@pytest.mark.parametrize("seed", range(3))
def test_angular_bounds_lose_no_hit(seed):
    dice = Dice(seed)
    lidar, site = draw_lidar(dice, 16, 360), build_street(dice, 360)
    nearest = sorted(site.placed, key=lambda item: math.hypot(item.pose.x, item.pose.y))[:6]
    scenery = assemble(nearest, site.terrain, lidar.eye_height)
    every_pair = np.indices((len(scenery.owners), lidar.directions[0].size)).reshape(2, -1)
    expected = casting._cross(lidar, scenery, *every_pair)[:2]
    found = casting._cross(lidar, scenery, *casting._candidates(lidar, scenery))[:2]
    assert set(zip(*found, strict=True)) == set(zip(*expected, strict=True)) != set()


@quick
@given(seeds)
def test_rays_that_hit_the_ground_end_on_it(seed):
    dice = Dice(seed)
    lidar, terrain = draw_lidar(dice, 32, 90), build_street(dice, 90).terrain
    ranges = casting.cast(dice, lidar, terrain, assemble([], terrain, lidar.eye_height)).ranges
    x, y, z = lidar.directions[:, ranges < 60] * ranges[ranges < 60]
    errors = np.abs(z + lidar.eye_height - terrain.height(x, y)) - terrain.grass(x, y)
    assert np.percentile(errors, 90) < 0.05
