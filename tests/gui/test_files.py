"""Scans that need a question, other frames and formats, and labels that others change."""

import numpy as np
from PySide6.QtWidgets import QComboBox, QRadioButton

import boxwright
from boxwright.gui import dialogs
from boxwright_core.annotation.document import Document, as_boxes
from boxwright_core.annotation.store import DocumentStore, document_path, read_document
from boxwright_core.transforms import file_from_z_up
from tests.core.examples import cubes


def choose(row, text):
    return lambda form: form.findChildren(QComboBox)[row].setCurrentText(text)


def test_an_ambiguous_bin_is_asked_about_once(user, tmp_path):
    np.random.default_rng(0).normal(size=2000).astype("<f4").tofile(path := tmp_path / "noise.bin")
    user.will_answer(lambda form: form.findChildren(QRadioButton)[1].click())
    for _ in range(2):
        user.open(path)
        assert len(user.session.scan.scene) == 400


def test_a_room_in_millimetres_with_y_up(user, scan, tmp_path):
    points = boxwright.read_scene(scan).points @ (1000 * file_from_z_up("y")).T
    np.save(path := tmp_path / "é room.npy", points)
    user.open(path)
    assert user.window.status.frame.text().startswith("millimetres, y up")
    user.press("Ctrl+D")
    user.wait()
    bed = next(entry for entry in user.session.document.visible if entry.label == "bed")
    assert user.corners_seen(user.session.working([bed])) > 5 and max(bed.size) > 1500
    user.session.select(bed.id)
    user.type_into(user.window.inspector.yaw, "30")
    assert as_boxes([user.session.selected]).rotations()[0, 1, 2] > 0.99
    np.testing.assert_allclose(user.session.handled_box.yaws, np.radians(30))

    labels = user.session.document
    user.will_answer(choose(0, "centimetres"))
    user.window.status.frame.click()
    user.wait()
    assert user.session.scan.scene.frame.units == "cm" and user.session.document == labels


def test_importing_asks_for_an_unclear_format_and_exporting_says_what_is_lost(
    user, scan, tmp_path, monkeypatch
):
    boxwright.write_labels(cubes(0, 2), path := tmp_path / "given.txt", "openpcdet")
    monkeypatch.setattr(dialogs, "ask_for_labels", lambda *_: path)
    user.open(scan)
    user.will_answer(choose(0, "OpenPCDet text"))
    user.window.commands["import"].trigger()
    np.testing.assert_allclose(user.session.document.boxes().corners(), cubes(0, 2).corners())

    user.session.commit(user.session.document.editing(1, tilt=(0.3, 0.0)))
    monkeypatch.setattr(dialogs, "ask_for_export", lambda *_: tmp_path / "out.txt")
    user.press("Ctrl+E")
    assert "does not hold tilt" in user.window.banner.message.text()


def test_a_folder_is_exported_as_a_training_set(user, scan, tmp_path_factory, monkeypatch):
    out = tmp_path_factory.mktemp("sets")
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: out)
    user.open(scan)
    user.session.add(cubes(0))
    user.window.commands["export-set-openpcdet"].trigger()
    user.wait()
    assert len(boxwright.read_labels(next(out.glob("*/labels/*.txt")), "openpcdet")) == 1


def test_another_windows_work_is_merged_and_an_earlier_version_restored(user, scan):
    user.open(scan)
    DocumentStore(document_path(scan)).save(Document().adding(cubes(0, label="theirs")))
    user.session.add(cubes(2, label="ours"))
    assert read_document(document_path(scan)).boxes().labels == ["theirs", "ours"]
    assert "both sets of changes" in user.window.banner.message.text()
    user.will_answer(lambda form: None)
    user.window.commands["restore"].trigger()
    assert read_document(document_path(scan)).boxes().labels == ["theirs"]
    user.press("Ctrl+Z")
    assert read_document(document_path(scan)).boxes().labels == ["theirs", "ours"]
