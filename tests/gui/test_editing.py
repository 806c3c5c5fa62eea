import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from boxwright import Boxes
from boxwright.gui.tools.gestures import TURN_HANDLE, handle_positions
from boxwright_core.annotation.classes import ClassBook, ClassInfo
from tests.gui.user import PLAIN, changed

UTM = np.array([500_000, 5_400_000, 200])
CENTER = UTM + np.array([0.123456, 0, 0.5])


@pytest.fixture
def editor(user, tmp_path):
    """A selected box on a floor, far from the origin."""
    floor = np.random.default_rng(0).uniform(-3, 3, (30_000, 4)) * [1, 1, 0.001, 1]
    np.save(tmp_path / "floor.npy", floor + np.append(UTM, 0))
    user.open(tmp_path / "floor.npy")
    user.session.add(Boxes([CENTER], [[2, 1, 1]], labels=["crate"]))
    return user


def test_resizing_keeps_the_opposite_face(editor):
    front = handle_positions(editor.session.handled_box)[0]
    editor.drag(editor.pixel_of(front), editor.pixel_of(front + np.array([0.5, 0, 0])))
    box = editor.session.selected
    assert box.size == pytest.approx((2.5, 1, 1), abs=0.02)
    assert box.center[0] - box.size[0] / 2 == pytest.approx(CENTER[0] - 1, abs=1e-6)


def test_turning_is_one_undo_step(editor):
    box = editor.session.handled_box
    start = handle_positions(box)[TURN_HANDLE]
    editor.drag(editor.pixel_of(start), editor.pixel_of(box.centers[0] + [1, 1, 0]))
    assert editor.session.selected.yaw == pytest.approx(np.pi / 4, abs=0.02)
    editor.press("Ctrl+Z")
    assert editor.session.selected.yaw == 0
    editor.press("Ctrl+Y")
    assert editor.session.selected.yaw > 0.7


def test_shift_lifts_and_escape_drops_a_drag(editor):
    start = editor.pixel_of(editor.session.handled_box.centers[0] + [0.6, 0.3, 0.5])
    end, before = start - np.array([0, 50]), editor.session.document
    editor.drag(start, end, before_release=lambda: editor.press("Esc"))
    assert editor.session.document == before
    editor.drag(start, end, modifier=Qt.KeyboardModifier.ShiftModifier)
    x, y, z = editor.session.selected.center - CENTER
    assert (x, y) == (0, 0) and z > 0.2


def test_typing_changes_only_what_was_typed(editor):
    inspector = editor.window.inspector
    editor.type_into(inspector.center[2], "201,25")
    editor.type_into(inspector.label, "<b>new class")
    box = editor.session.selected
    assert (box.center, box.label) == ((*CENTER[:2], 201.25), "<b>new class")
    editor.press("Ctrl+Z")
    editor.press("Ctrl+Z")
    assert editor.session.selected.center == tuple(CENTER)


def test_a_typed_class_is_taken_as_typed_even_without_return(editor):
    editor.window.inspector.label.setFocus()
    editor.press("Ctrl+A")
    editor.qtbot.keyClicks(editor.window.inspector.label, "cra")
    editor.window.inspector.label.completer().popup().hide()
    editor.window.commands["accept"].trigger()
    assert editor.session.selected.label == "cra"


def test_a_class_or_a_track_is_given_to_all_of_a_mixed_selection(editor):
    session, label = editor.session, editor.window.inspector.label
    track = editor.window.attributes.fields["track_id"]
    session.add(Boxes([CENTER + 2], [[1, 1, 1]], labels=["barrel"]))
    editor.type_into(track, "7")
    session.select(1, 2)
    before = session.document
    for field in (label, track):
        field.setFocus()
        editor.press("Return")
    assert session.document == before
    editor.type_into(label, "barrel")
    editor.type_into(track, "7")
    assert [(e.label, e.attributes) for e in session.selection] == [
        ("barrel", {"track_id": "7"})
    ] * 2


def test_an_attribute_is_taken_as_typed_and_is_removed_when_cleared(editor):
    editor.session.book = ClassBook((ClassInfo("crate", attributes={"load": ("100", "50")}),))
    editor.session.announce()
    field = editor.window.attributes.fields["load"]
    editor.qtbot.waitUntil(field.isVisible)
    field.setFocus()
    editor.qtbot.keyClicks(field, "10")
    field.completer().popup().hide()
    editor.press("Return")
    assert editor.session.selected.attributes == {"load": "10"}
    editor.type_into(field, " ")
    assert editor.session.selected.attributes == {}


def turn_wheel(widget, pixel):
    at, notches, phase = QPointF(*pixel), QPoint(0, 360), Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, at, QPoint(), notches, Qt.MouseButton.NoButton, PLAIN, phase, False)
    QApplication.sendEvent(widget, wheel)


def test_a_passing_wheel_edits_nothing(editor):
    editor.session.add(Boxes([CENTER], [[1, 1, 1]], labels=["pallet"]))
    before, inspector = editor.session.document, editor.window.inspector
    for field in (inspector.center[0], inspector.label):
        turn_wheel(field, (5, 5))
    assert editor.session.document == before


def test_two_folders_of_scans_cannot_share_one_of_labels(editor, scan, tmp_path):
    assert editor.session.save_in(tmp_path / "labels")
    (tmp_path / "other").mkdir()
    editor.open(scan.rename(tmp_path / "other" / scan.name))
    assert not editor.session.save_in(tmp_path / "labels")
    assert "another folder of scans" in editor.window.banner.message.text()


def test_deleting(editor):
    editor.press("Del")
    assert editor.session.document.annotations == ()


def test_the_camera_and_colours(editor):
    view, spot = editor.view, [2, 1, 0]
    pictures, pixel = [editor.look()], editor.pixel_of(spot)
    turn_wheel(view, pixel)
    np.testing.assert_allclose(editor.pixel_of(spot), pixel, atol=0.5)
    for act in (
        lambda: None,
        lambda: editor.drag([10, 10], [90, 40]),
        lambda: editor.drag([10, 10], [90, 40], Qt.MouseButton.RightButton),
        lambda: editor.window.view_bar.coloring.setCurrentText("Intensity"),
    ):
        act()
        pictures.append(editor.look())
        assert changed(*pictures[-2:]) > 10_000
    assert editor.session.selected.center == tuple(CENTER)
