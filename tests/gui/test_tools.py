"""Each tool, by real mouse and key events. `test_scales` runs these at other display scales."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from boxwright import Boxes
from boxwright.gui.tools.gestures import CORNERS, TURN_HANDLE, handle_positions
from boxwright.gui.viewport.sketches import measured
from boxwright_core.pictures.framing import UNCLIPPED
from tests.gui.user import LEFT, changed

CRATE = Boxes([[0.5, -0.5, 0.4]], [[1.6, 0.9, 0.8]], [0.5], ["crate"])
BARREL = Boxes([[-1.6, 1.4, 0.5]], [[0.6, 0.6, 1.0]], [0], ["barrel"])
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def yard(user, tmp_path):
    """A crate and a barrel on a floor, under a roof."""
    random, parts = np.random.default_rng(0), []
    for box in (CRATE, BARREL):
        faces = random.uniform(-1, 1, (5000, 3))
        faces /= np.abs(faces).max(axis=1, keepdims=True)
        parts.append(faces * box.sizes / 2 @ box.rotations()[0].T + box.centers)
    floor = random.uniform(-3, 3, (40_000, 3)) * [1, 1, 0.001]
    np.save(tmp_path / "yard.npy", np.vstack([*parts, floor, floor[:3000] * 0.2 + [2, 2, 2.6]]))
    user.open(tmp_path / "yard.npy")
    return user


@pytest.fixture
def crate(yard):
    yard.session.add(CRATE)
    return yard


def fits(user, box, least=0.8):
    return user.session.selected_boxes.rough_overlaps(box, 0)[0, 0] > least


def top_of(user, box):
    return user.pixel_of(box.centers[0] + box.sizes[0] * [0.12, 0.1, 0.5])


def test_one_click_or_a_rectangle_makes_a_tight_box(yard):
    yard.double_click(top_of(yard, CRATE))
    yard.wait()
    assert fits(yard, CRATE, 0.7)
    yard.press("Ctrl+Z")
    yard.window.editing.set_new_label("barrel")
    yard.press("N")
    for box in (CRATE, BARREL):  # the second comes before the first is answered
        yard.click(top_of(yard, box))
    yard.wait()
    assert yard.session.document.boxes().labels == ["barrel"] * 2 and fits(yard, BARREL, 0.7)

    yard.press("B")
    pixels = yard.view.camera.project(CRATE.corners()[0])[0]
    yard.drag(pixels.min(axis=0) - 8, pixels.max(axis=0) + 8)
    yard.wait()
    assert len(yard.session.shown) == 3 and fits(yard, CRATE, 0.7)

    yard.session.reshape(CRATE.changed(sizes=CRATE.sizes * 1.2))
    yard.press("R")
    yard.wait()
    assert fits(yard, CRATE)


def test_three_corners_make_a_box_that_faces_the_way_it_was_drawn(yard):
    yard.press("Alt+1")
    yard.press("Shift+B")
    for corner in CRATE.corners()[0, [2, 1, 0]] * [1.02, 1.02, 1]:
        yard.click(yard.pixel_of(corner))
    assert fits(yard, CRATE, 0.6) and yard.session.selected.yaw == pytest.approx(0.5, abs=0.15)


def test_the_ruler_picks_the_points_under_the_cursor(yard):
    ends, before = np.array([[-2.0, -2, 0], [1.0, -2, 0]]), yard.look()
    yard.press("M")
    for end in ends:
        yard.click(yard.pixel_of(end))
    np.testing.assert_allclose(yard.window.pointer._points, ends, atol=0.06)
    assert measured(ends).startswith("3.000 m") and changed(before, yard.look()) > 300


def test_a_corner_moves_two_faces_and_is_drawn_where_it_is_picked(crate):
    crate.press("Alt+1")
    corner = handle_positions(CRATE)[CORNERS[4]]
    x, y = (crate.pixel_of(corner) * crate.view.devicePixelRatioF()).round().astype(int)
    assert (crate.look()[y, x] > 240).all()
    crate.drag(
        crate.pixel_of(corner), crate.pixel_of(corner + CRATE.rotations()[0] @ [0.3, 0.2, 0])
    )
    box = crate.session.selected_boxes
    np.testing.assert_allclose(box.sizes, [[1.9, 1.1, 0.8]], atol=0.02)
    np.testing.assert_allclose(box.corners()[0, 2], CRATE.corners()[0, 2], atol=1e-9)


@pytest.mark.parametrize(
    ("title", "face", "turn"), [("Top", 1, 0), ("Side", 2, 1), ("Front", 4, 2)]
)
def test_each_side_view_follows_resizes_moves_and_turns(crate, title, face, turn):
    side, session = crate.window.sides[title], crate.session

    def pull(point, step):
        crate.drag(*side.camera.project(np.array([point, point + step]))[0], on=side)

    crate.window.commands["tilting"].trigger()
    assert changed(crate.pixels(side.grab().toImage()), np.full(3, 20)) > 500
    outward = handle_positions(CRATE)[face] - CRATE.centers[0]
    pull(handle_positions(CRATE)[face], 0.15 * outward / np.linalg.norm(outward))
    assert session.selected_boxes.sizes[0] - CRATE.sizes[0] == pytest.approx(
        np.eye(3)[face % 3] * 0.15, abs=0.02
    )
    crate.press("Ctrl+Z")
    step = side.camera.axes[0] * 0.2 + side.camera.axes[1] * 0.1
    pull(CRATE.centers[0], step)
    np.testing.assert_allclose(session.selected_boxes.centers, CRATE.centers + step, atol=0.02)
    np.testing.assert_allclose(side.camera.target, session.selected_boxes.centers[0])
    crate.press("Ctrl+Z")
    handle = TURN_HANDLE + turn
    goal = CRATE.turned(2 - turn, 0.3)
    pull(
        handle_positions(CRATE)[handle],
        handle_positions(goal)[handle] - handle_positions(CRATE)[handle],
    )
    np.testing.assert_allclose(session.selected_boxes.corners(), goal.corners(), atol=0.03)


def test_keys_nudge_turn_flip_and_snap(crate):
    ahead, left, up = CRATE.rotations()[0].T
    for keys, expected in (
        ("Up", CRATE.changed(centers=CRATE.centers + 0.02 * ahead)),
        ("Left", CRATE.changed(centers=CRATE.centers + 0.02 * left)),
        ("Shift+Right", CRATE.changed(sizes=[[1.6, 0.92, 0.8]])),
        (
            "Ctrl+Shift+Up",
            CRATE.changed(sizes=[[1.6, 0.9, 0.82]], centers=CRATE.centers + 0.01 * up),
        ),
        ("Q", CRATE.changed(yaws=[0.5 + np.radians(1)])),
        ("G", CRATE.changed(yaws=[0.5 + np.pi])),
        ("T", CRATE.changed(yaws=[0.5 + np.pi / 2], sizes=[[0.9, 1.6, 0.8]])),
    ):
        crate.press(keys)
        np.testing.assert_allclose(
            crate.session.selected_boxes.corners(), expected.corners(), atol=1e-9
        )
        crate.press("Ctrl+Z")
    crate.session.reshape(CRATE.changed(centers=CRATE.centers + 0.1 * up, sizes=[[1.6, 0.9, 0.6]]))
    crate.press("S")
    np.testing.assert_allclose(crate.session.selected_boxes.corners(), CRATE.corners(), atol=0.01)


def test_several_boxes_are_selected_moved_copied_locked_and_hidden(crate):
    session = crate.session
    session.add(BARREL)
    crate.click(top_of(crate, CRATE), CONTROL)
    assert session.selected_ids == (2, 1)
    before = session.document.boxes().centers
    crate.drag(top_of(crate, CRATE), top_of(crate, CRATE) + np.array([40, 0]))
    steps = session.document.boxes().centers - before
    assert np.linalg.norm(steps[0]) > 0.1 and steps[0] == pytest.approx(steps[1])
    for keys in ("Ctrl+Z", "Ctrl+C", "Ctrl+V"):
        crate.press(keys)
    assert session.selected_ids == (3, 4)
    assert session.selected_boxes.rough_overlaps(session.unselected_boxes, 0).max() == 0

    crate.click(top_of(crate, CRATE))
    document = session.document
    for keys in ("L", "Up", "Del", "2"):
        crate.press(keys)
    crate.drag(top_of(crate, CRATE), top_of(crate, CRATE) + np.array([10, 0]))
    assert session.document == document
    seen = crate.look()
    crate.press("H")
    assert len(session.shown) == 3 and changed(seen, crate.look()) > 500
    crate.press("Shift+H")
    assert len(session.shown) == 4 and session.document == document


def test_orbiting_keeps_the_selection_or_the_point_under_the_cursor_in_place(crate):
    for pivot in (CRATE.centers[0], np.array([-2.5, -2.5, 0])):
        before, start = crate.pixel_of(pivot), crate.pixel_of([-2.5, -2.5, 0])
        azimuth = crate.view.camera.azimuth
        crate.drag(start, start + np.array([50, 10]), LEFT)
        assert crate.view.camera.azimuth != azimuth
        np.testing.assert_allclose(crate.pixel_of(pivot), before, atol=3)
        crate.press("Esc")


def test_each_way_of_looking_shows(crate):
    before, roof = crate.look(), crate.pixel_of([2, 2, 2.6])
    assert crate.view.pick(roof)[2] > 2
    for act in (
        *(lambda keys=keys: crate.press(keys) for keys in ("K", "Ctrl+G", "+", "Alt+4")),
        crate.window.commands["shading"].trigger,
        lambda: crate.window.view_bar.coloring.setCurrentText("Class"),
        lambda: crate.window.view_bar.cuts[0].setValue(30),
    ):
        act()
        assert changed(before, before := crate.look()) > 300
    assert crate.view.pick(crate.pixel_of([2, 2, 2.6])) is None


def test_the_ceiling_stays_cut_in_the_next_room_at_its_own_height(yard, tmp_path):
    looks, ceiling = yard.window.looks, yard.window.commands["ceiling"]
    np.save(tmp_path / "low.npy", np.load(tmp_path / "yard.npy") * [1, 1, 0.85])
    yard.press("K")
    first = looks.now.heights[1]
    yard.open(tmp_path / "low.npy")
    assert ceiling.isChecked() and 1.5 < looks.now.heights[1] < first
    yard.window.view_bar.cuts[1].setValue(50)
    assert not ceiling.isChecked()
    yard.open(tmp_path / "yard.npy")
    assert looks.now.heights == UNCLIPPED
