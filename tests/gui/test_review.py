"""Reviewing, classes, sequences, cameras, and the window's manners."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage, QKeySequence

import boxwright
from boxwright import Boxes
from boxwright.gui import dialogs, preferences, theme
from boxwright.gui.panels.classes import SIZE, ClassForm
from boxwright.gui.panels.objects import CHECKS, CLASS
from boxwright.gui.window import MainWindow
from boxwright_core.annotation.classes import ClassBook, read_classes
from boxwright_core.annotation.store import document_path, read_document
from boxwright_core.annotation.tracks import track_of
from tests.core.examples import cubes
from tests.gui.user import LEFT, changed


def test_predictions_are_filtered_accepted_and_rejected(user, scan):
    session, slider = user.session, user.window.objects.slider
    user.open(scan)
    user.press("Ctrl+D")
    user.wait()
    usual, counts = session.document, []
    slider.setSliderDown(True)
    for percent in (100, 5):
        slider.setValue(percent)
        counts.append(len(session.shown))
    assert counts[0] < len(usual.visible) < counts[1]
    slider.setSliderDown(False)
    assert len(read_document(document_path(scan)).visible) == counts[1]
    user.press("Ctrl+Z")
    assert session.document == usual

    user.press("Space")
    first, broken = session.selected, user.look()
    user.press("A")
    second = session.selected
    assert np.linalg.norm(user.pixel_of(second.center) - np.divide(user.view.camera.size, 2)) < 40
    user.press("X")
    states = {entry.id: entry.state for entry in session.document.annotations}
    assert (states[first.id], states[second.id], session.selected.state) == (
        "accepted",
        "rejected",
        "predicted",
    )
    session.select(first.id)
    user.press("F")
    assert changed(broken, user.look()) > 200


def test_the_table_sorts_flags_and_compares(user, scan, rooms, monkeypatch):
    window, table = user.window, user.window.objects.table
    user.open(scan)
    truth = boxwright.read_labels(min(rooms.glob("labels/*")), "openpcdet")
    user.session.add(truth[1:])
    user.session.add(cubes(50, label="zzz"))
    user.qtbot.waitUntil(lambda: len(truth) in window.reviewing.problems)
    header = table.header()
    for column in (CHECKS, CLASS):
        place = QPoint(header.sectionViewportPosition(column) + 20, 8)
        user.qtbot.mouseClick(header.viewport(), LEFT, pos=place)
    assert [e.label for e in table.model().entries] in (
        sorted([*truth.labels[1:], "zzz"]),
        sorted([*truth.labels[1:], "zzz"])[::-1],
    )
    user.qtbot.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(1, 0)).center()
    )
    assert user.session.selection == [table.model().entries[1]]

    monkeypatch.setattr(dialogs, "ask_for_labels", lambda *_: min(rooms.glob("labels/*")))
    user.will_answer(lambda form: form.rows.itemAt(1).widget().setCurrentIndex(0))
    before = user.look()
    window.commands["compare"].trigger()
    assert user.view.legend == f"{len(truth) - 1} hit (blue), 1 false (orange), 1 missed (yellow)"
    assert changed(before, user.look()) > 2000


def test_classes_are_kept_with_the_folder_and_give_keys_and_attributes(user, scan):
    def fill_in(form):
        for column, text in (
            (0, "Pallet"),
            (2, "1,2 x 0,8 x 0.15"),
            (3, "load: empty, full; note"),
        ):
            form.table.item(0, column).setText(text)

    user.open(scan)
    user.will_answer(fill_in)
    user.window.commands["classes"].trigger()
    info = read_classes(scan.parent).classes[0]
    assert (info.size, info.attributes) == (
        (1.2, 0.8, 0.15),
        {"load": ("empty", "full"), "note": ()},
    )
    user.session.add(cubes(0))
    user.press("1")
    user.type_into(user.window.attributes.fields["note"], "<b>wet")
    assert (user.session.selected.label, user.session.selected.attributes) == (
        "Pallet",
        {"note": "<b>wet"},
    )


@pytest.mark.parametrize("typed", ["4,2,1.5", "4, 2, 1,5", "4m x 2m x 1.5m"])
def test_a_class_size_is_read_with_commas_between_or_within_its_lengths(user, typed):
    form = ClassForm(user.window, ClassBook(), ["car"])
    form.table.item(0, SIZE).setText(typed)
    form.accept()
    assert form.book.find("car").size == (4, 2, 1.5)


def test_boxes_are_carried_and_interpolated_through_a_sequence(user, streets, tmp_path):
    window, session = user.window, user.session
    points = boxwright.read_scene(min(streets.rglob("*.bin"))).points
    truth = boxwright.read_labels(min(streets.glob("labels/*")), "openpcdet")
    cars = truth[np.equal(truth.labels, "Car")]
    cars = cars[np.linalg.norm(cars.centers, axis=1).argsort()[:2]]
    for number in range(4):
        np.save(tmp_path / f"{number}.npy", points - np.float32([0.8 * number, 0, 0]))
    user.open(tmp_path)
    session.add(cars)
    user.press("Shift+PgDown")
    user.wait()
    carried = session.document.visible
    assert [(track_of(e), e.state) for e in carried] == [("1", "predicted"), ("2", "predicted")]
    np.testing.assert_allclose([e.center for e in carried], cars.centers - [0.8, 0, 0], atol=0.35)
    assert len(window.sequence.trajectories().positions) == 4
    assert window.scans.summary.text() == "1 of 4 checked"

    for _ in range(2):
        user.press("PgDown")
        user.wait()
    session.add(cars[0].changed(centers=cars.centers[:1] - [2.4, 0, 0]))
    user.type_into(window.attributes.fields["track_id"], "1")
    user.press("I")
    (between,) = read_document(document_path(tmp_path / "2.npy")).visible
    np.testing.assert_allclose(between.center, cars.centers[0] - [1.6, 0, 0])
    assert len(read_document(document_path(tmp_path / "1.npy")).visible) == 2


def test_the_camera_that_sees_the_box_shows_it(user, scan, tmp_path):
    for name, ahead in (("back", -1), ("front", 1)):
        for folder in ("lidar", "calib/camera", f"camera/{name}"):
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        extrinsic = [0, -ahead, 0, 0, 0, 0, -1, 0, ahead, 0, 0, 0, 0, 0, 0, 1]
        calibration = {"extrinsic": extrinsic, "intrinsic": [200, 0, 200, 0, 200, 100, 0, 0, 1]}
        (tmp_path / f"calib/camera/{name}.json").write_text(json.dumps(calibration))
        (image := QImage(400, 200, QImage.Format.Format_RGB32)).fill(QColor("black"))
        image.save(str(tmp_path / f"camera/{name}/room.png"))
    user.open(shutil.copy(scan, tmp_path / "lidar" / "room.ply"))
    panel = user.window.camera
    user.session.add(Boxes([[4, -2, 0]], [[1, 1, 1]]))
    assert panel.isVisible() and panel.names.currentText() == "front"
    panel.names.hide()
    picture = user.pixels(panel.grab().toImage())
    columns = np.flatnonzero((picture.max(axis=2) > 120).any(axis=0))
    scale = min(picture.shape[1] / 400, picture.shape[0] / 200)
    expected = picture.shape[1] / 2 + scale * 200 * np.array([1.5 / 4.5, 2.5 / 3.5])
    np.testing.assert_allclose(columns[[0, -1]], expected, atol=3)

    user.window.commands["panel-Camera"].trigger()
    user.open(user.session.scan.path)
    assert not panel.isVisible()


def test_commands_are_found_by_name_and_keys_layout_and_files_are_remembered(user, scan, qtbot):
    def reassign(form):
        form.search.setText("ground grid")
        form.editor.setKeySequence(QKeySequence("K"))

    window = user.window
    user.open(scan)
    user.will_answer(lambda form: qtbot.keyClicks(form.search, "light THEME"))
    user.press("Ctrl+K")
    assert window.palette().window().color().lightness() > 200
    assert window.timeline.play.icon().cacheKey() == theme.icon("play").cacheKey()
    user.will_answer(reassign)
    user.press("F1")
    window.commands["panel-Objects"].trigger()
    window.close()

    qtbot.addWidget(again := MainWindow())
    again.show()
    keys = {
        name: again.commands[name].shortcut().toString() for name in ("grid", "ceiling", "undo")
    }
    assert keys == {"grid": "K", "ceiling": "", "undo": "Ctrl+Z"}
    assert not again.panels["Objects"].isVisible() and preferences.recent() == [scan]


def test_no_two_commands_share_a_key(user):
    keys = [
        key.toString() for command in user.window.commands.values() for key in command.shortcuts()
    ]
    assert len(keys) == len(set(keys)) > 60


@pytest.mark.skipif(sys.platform != "linux", reason="the setting is X11's")
def test_with_no_opengl_there_is_advice():
    code = "from boxwright.gui import application as a; a.ADVICE_MILLISECONDS = 50\n"
    code += "import boxwright.cli; boxwright.cli.main([])"
    environment = os.environ | {"QT_XCB_GL_INTEGRATION": "none"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert (
        done.returncode == 1
        and "needs OpenGL 2.1" in done.stderr
        and "Traceback" not in done.stderr
    )
