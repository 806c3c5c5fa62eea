import numpy as np
import pytest
import torch
from hypothesis import given
from scipy.spatial.transform import Rotation

from boxwright import Boxes, BoxwrightError, Scene
from boxwright_core.boxes import class_key
from boxwright_core.engine.inputs import prepare
from boxwright_core.frame.rooms import floor_plane, wall_direction
from boxwright_core.models import box_rows
from boxwright_core.models.cards import InputSpec
from boxwright_core.synth import simulate_room
from boxwright_core.transforms import transform_points, translation, turn_about_z
from tests.core.examples import GENERATORS, boxes


def test_corners_come_in_the_documented_order():
    corners = Boxes([[10, 20, 30]], [[4, 2, 6]], [np.pi / 2]).corners()[0]
    front_left, front_right, back_right, back_left = [9, 22], [11, 22], [11, 18], [9, 18]
    np.testing.assert_allclose(corners[:, :2], [front_left, front_right, back_right, back_left] * 2)
    np.testing.assert_allclose(corners[:, 2], [27] * 4 + [33] * 4)


@given(boxes(tilted=True), GENERATORS)
def test_moving_boxes_moves_their_corners(given, random):
    motion = translation(random.normal(size=3) * 1e6)
    motion[:3, :3] = Rotation.random(rng=random).as_matrix()
    expected = transform_points(motion, given.corners())
    np.testing.assert_allclose(given.transformed(motion).corners(), expected, rtol=0, atol=1e-6)


@given(boxes(), GENERATORS)
def test_upright_boxes_stay_upright_when_turned(given, random):
    assert not given.transformed(turn_about_z(random.uniform(-4, 4))).tilts.any()


@given(boxes(tilted=True))
def test_axis_aligned_boxes_are_the_bounds_of_the_corners(given):
    np.testing.assert_allclose(
        given.axis_aligned().sizes, np.ptp(given.corners(), axis=1), atol=1e-6
    )


@given(boxes(), GENERATORS)
def test_rows_in_torch_agree_with_boxes(given, random):
    rows, fronts = torch.from_numpy(given.rows()), random.uniform(-4, 4, len(given))
    np.testing.assert_allclose(box_rows.axis_aligned(rows), given.axis_aligned().rows(), atol=1e-9)
    turned = Boxes.from_rows(box_rows.turned_towards(rows, torch.from_numpy(fronts)).numpy())
    assert (np.abs(turned.yaws - fronts) <= np.pi / 4).all()
    np.testing.assert_allclose(turned.axis_aligned().sizes, given.axis_aligned().sizes)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Boxes([[0, 0, 0]], [[1, -1, 1]]), "negative size"),
        (lambda: Boxes([[0, 0, np.nan]], [[1, 1, 1]]), "finite"),
        (lambda: Boxes([[0, 0, 0]], [[1, 1, 1]], labels=["a", "b"]), "2 labels for 1"),
        (lambda: Boxes(np.zeros((3, 3)), np.ones((3, 3)), labels="car"), "list of names"),
        (lambda: Boxes([[0, 0, 0], [0]], np.ones((2, 3))), "rows of one length"),
        (lambda: Boxes([[0, 0, 0]], [["a", "b", "c"]]), "sizes must be numbers"),
        (lambda: Scene(np.zeros((5, 2))), r"\(N, 3\)"),
        (lambda: Scene([[0, 0, 0], [0]]), "differ in length"),
        (lambda: Scene([["a", "b", "c"]]), "real numbers"),
        (lambda: Scene([[0, 0, np.inf]]), "no points"),
        (lambda: Scene([[0, 0, 0]], colors=[[1, 2]]), "colors"),
    ],
)
def test_nonsense_is_refused(make, cause):
    with pytest.raises(BoxwrightError, match=cause):
        make()


def test_class_names_match_loosely():
    assert class_key("Night Stand") == class_key("night_stand") != class_key("stand")
    assert class_key("shower curtain") == class_key("showercurtrain")


def test_a_scene_drops_bad_rows_with_their_fields():
    scene = Scene([[0, 0, 0], [np.nan, 0, 0], [1, 2, 3]], np.eye(3), [5, 6, 7])
    assert scene.points.tolist() == [[0, 0, 0], [1, 2, 3]]
    assert scene.colors.tolist() == [[255, 0, 0], [0, 0, 255]]
    assert (scene.intensity.tolist(), scene.dropped_points) == ([5, 7], 1)


@given(GENERATORS)
def test_a_utm_offset_costs_no_precision(random):
    scene = Scene(random.uniform(0, 20, (50, 3)) + np.array([500_000, 5_400_000, 300]))
    back = transform_points(scene.file_from_working, scene.working_points)
    np.testing.assert_allclose(back, scene.points, rtol=0, atol=1e-5)


def test_a_scene_of_the_right_size_is_left_alone():
    points = np.random.default_rng(0).random((500, 3), np.float32)
    ready = prepare(Scene(points), InputSpec(500))
    np.testing.assert_array_equal(ready.points[:, :3], points)
    np.testing.assert_array_equal(ready.file_from_model, np.eye(4))


@pytest.mark.parametrize("degrees", [-44, -20, 7, 31])
def test_walls_are_found_at_any_heading(degrees):
    room = simulate_room(3, place="office").points
    turned = transform_points(turn_about_z(np.radians(degrees)), room)
    change = np.degrees(wall_direction(turned) - wall_direction(room))
    assert abs((change - degrees + 45) % 90 - 45) < 1


@given(GENERATORS)
def test_a_leaning_floor_is_found_under_furniture_and_above_strays(random):
    points = random.uniform(-3, 3, (5000, 3))
    floor = points[:, :2] @ random.uniform(-0.06, 0.06, 2) + 7
    on_a_bed = (points[:, 0] > 0.5) & (points[:, 1] > 0)
    points[:, 2] = floor + 0.6 * on_a_bed
    points[:10, 2] -= 1
    assert np.abs(floor_plane(points) - floor).max() < 0.04
