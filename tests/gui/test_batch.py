import json
import shutil

import numpy as np

import boxwright
from boxwright.gui import preferences
from boxwright_core.annotation.store import document_path, read_document
from boxwright_core.batch.job import MANIFEST
from boxwright_core.formats.datasets import find_labelled_scans
from tests.core.examples import cubes
from tests.gui.user import LEFT


def test_a_folder_is_run_and_reviewed_with_the_least_certain_first(user, rooms, tmp_path):
    window, session, out = user.window, user.session, tmp_path / "out"
    user.open(folder := shutil.copytree(rooms / "points", tmp_path / "scans"))
    (folder / "<b>bad.ply").write_text("ply")
    user.press("Ctrl+Shift+D")
    window.batch.out.setText(str(out))
    window.batch.format.setCurrentText("CSV")
    user.qtbot.mouseClick(window.batch.run, LEFT)
    user.wait()
    assert window.batch.status.text().startswith("7 scans: 6 detected, 1 failed")
    assert "<b>bad.ply" in window.batch.failures.item(0).text()

    user.qtbot.mouseClick(window.batch.review, LEFT)
    user.wait()
    window.activateWindow()
    listed = json.loads((out / MANIFEST).read_text())["scans"]
    doubts = {one["scan"]: one["doubt"] for one in listed}
    assert [doubts[str(s)] for s in window.sequence.scans] == sorted(doubts.values(), reverse=True)
    from_the_run = session.document.boxes()
    user.press("Ctrl+D")
    user.wait()
    assert session.document.boxes().labels == from_the_run.labels != []
    np.testing.assert_allclose(session.document.boxes().rows(), from_the_run.rows(), atol=1e-3)

    first = session.scan.path
    user.press("Ctrl+Return")
    user.wait()
    assert read_document(out / f"{first.name}.boxwright.json").unchecked == 0
    assert not list(folder.glob("*.json")) and session.scan.path != first
    assert session.labels_folder(window.folder) == out
    assert not window.commands["interpolate"].isEnabled()


def test_a_runs_predictions_never_hide_labels_and_undoing_all_checks_nothing(user, scan, tmp_path):
    user.open(scan)
    user.session.add(cubes(0))
    user.press("Ctrl+Z")
    assert not document_path(scan).exists()
    user.press("Ctrl+Y")
    preferences.remember_labels_folder(scan.parent, picked := tmp_path / "picked")
    boxwright.detect_folder(scan, picked)
    assert preferences.working_file(scan) == document_path(scan)
    assert find_labelled_scans(scan.parent, picked)[0].labels == document_path(scan)
