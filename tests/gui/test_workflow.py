import shutil

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar

import boxwright
from boxwright.gui import dialogs
from boxwright.gui.application import sample_room
from boxwright_core.annotation.document import as_boxes
from boxwright_core.annotation.store import document_path, read_document
from boxwright_core.models.cards import installed_weights, user_weights_folder
from tests.core.examples import cubes
from tests.gui.user import LEFT, PATIENCE, changed


def test_open_detect_step_drag_undo_export(user, scan, tmp_path, monkeypatch, detector):
    window, session = user.window, user.session
    empty = user.look()
    user.open(scan)
    assert window.windowTitle() == "room.ply — Boxwright"
    assert window.view_bar.coloring.currentText() == "RGB"
    bare = user.look()
    assert changed(empty, bare) > 30_000

    user.press("Ctrl+D")
    user.wait()
    expected = detector.detect(boxwright.read_scene(scan))
    assert session.document.boxes().labels == expected.labels
    pictures = [bare, user.look()]
    for stage in session.explorer.trace.stages:
        user.press("]")
        assert session.stage is stage and stage.caption in window.timeline.caption.text()
        pictures.append(user.look())
    assert all(changed(a, b) > 500 for n, a in enumerate(pictures) for b in pictures[:n])
    track = window.timeline.track
    user.qtbot.mouseClick(track, LEFT, pos=track.cell(None).center().toPoint())
    assert changed(pictures[1], user.look()) == 0

    bed = expected[expected.labels.index("bed")]
    start = user.pixel_of(bed.centers[0] + bed.rotations()[0] @ bed.sizes[0] * 0.2)
    user.click(start)
    assert session.selected.label == "bed"
    selected = user.look()
    user.drag(start, start + np.array([60, 40]))
    moved = as_boxes([session.selected])
    assert np.linalg.norm(moved.centers - bed.centers) > 0.2
    assert user.corners_seen(moved) > 5 > user.corners_seen(bed)
    assert read_document(document_path(scan)) == session.document
    user.press("Ctrl+Z")
    assert changed(selected, user.look()) == 0

    monkeypatch.setattr(dialogs, "ask_for_export", lambda *_: tmp_path / "room.txt")
    user.press("Ctrl+E")
    exported = boxwright.read_labels(tmp_path / "room.txt", "openpcdet")
    assert exported.labels == expected.labels
    np.testing.assert_allclose(exported.rows(), expected.rows(), atol=1e-3)
    window._start_worker()
    user.qtbot.waitUntil(lambda: window.status.device.text() != "", timeout=PATIENCE)


def test_cancel_and_a_crashed_worker_cost_nothing(user, scan):
    window = user.window
    user.open(scan)
    user.press("Ctrl+D")
    user.press("Ctrl+.")
    assert not window.runner.job.is_busy and user.session.explorer.trace is None
    user.press("Ctrl+D")
    window.runner._worker._process.kill()
    user.wait()
    assert "ended unexpectedly" in window.banner.message.text()
    user.press("Ctrl+D")
    user.wait()
    assert user.session.document.visible


def test_the_sample_opens_with_its_boxes(user):
    user.open(sample_room())
    assert len(user.session.document.visible) > 5
    assert user.window.objects.model.rowCount() == len(user.session.document.visible)


def test_a_bad_scan_leaves_the_open_one_and_its_name_stays_text(user, scan, tmp_path):
    user.open(scan)
    (bad := tmp_path / "<h1>bad.ply").write_text("ply")
    user.open(bad)
    assert user.session.scan.path == scan
    assert user.window.banner.isVisible() and bad.name in user.window.banner.message.text()
    formats = {label.textFormat() for label in user.window.findChildren(QLabel)}
    assert formats == {Qt.TextFormat.PlainText}


def test_unreadable_labels_are_kept_and_new_work_is_not_lost(user, scan, tmp_path, monkeypatch):
    document_path(scan).write_text("{damaged")
    user.open(scan)
    assert "left as it is" in user.window.banner.message.text()
    user.session.add(cubes(0))
    assert "NOT SAVED" in user.window.status.saved.text()

    monkeypatch.setattr(dialogs, "ask_about_unsaved", lambda _: dialogs.Button.Cancel)
    assert not user.window.close()
    monkeypatch.setattr(dialogs, "ask_about_unsaved", lambda _: dialogs.Button.Save)
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path / "elsewhere")
    user.open(scan)
    assert len(user.session.document.visible) == 1
    assert user.session.store.path.parent.name == "elsewhere"
    assert document_path(scan).read_text() == "{damaged"


def test_a_folder_keeps_each_scans_labels(user, rooms, tmp_path):
    user.open(shutil.copytree(rooms / "points", tmp_path / "folder"))
    user.session.add(cubes(0))
    for key, count in (("PgDown", 0), ("PgUp", 1)):
        user.press(key)
        user.wait()
        assert len(user.session.document.visible) == count


def test_learning_from_labels(user, rooms, tmp_path):
    window, dialog = user.window, user.window.learning
    folder = shutil.copytree(rooms / "points", tmp_path / "flat")
    user.open(folder)
    window.commands["learn"].trigger()
    user.wait()
    assert "made or checked" in dialog.status.text()

    for scan in folder.glob("*.ply"):
        boxes = boxwright.read_labels(rooms / "labels" / f"{scan.stem}.txt", "openpcdet")
        boxes.labels = [name.replace("door", "portal") for name in boxes.labels]
        boxwright.write_labels(boxes, document_path(scan))
    window.commands["learn"].trigger()
    user.qtbot.waitUntil(lambda: len(dialog.loss.points) > 1, timeout=PATIENCE)
    assert not window.status.findChild(QProgressBar).isVisible()
    dialog.stop.click()
    assert "Stopped" in dialog.status.text() and not list(user_weights_folder().glob("flat*"))

    dialog.recipe_changes = {"steps": 4, "batch_size": 2}
    window.commands["learn"].trigger()
    user.wait()
    assert "before" in dialog.status.text()
    assert (len(dialog.loss.points), dialog.score.points[0][0]) == (4, 0)
    bundled, learnt = installed_weights("votenet")
    assert learnt.card.classes == (*bundled.card.classes, "portal")
    assert window.chooser.choice.weights == bundled.path
    dialog.use.click()
    user.wait()
    assert window.chooser.choice.weights == learnt.path
