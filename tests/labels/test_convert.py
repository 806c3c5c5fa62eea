"""`boxwright convert`, training sets, and finding a folder's labels."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import boxwright
from boxwright import Boxes, BoxwrightError, read_labels, write_labels
from boxwright.cli import main
from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import DocumentStore, document_path
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.labels.kitti import parse
from boxwright_core.formats.training_sets import LAYOUTS, export_training_set
from boxwright_core.formats.training_sets.votenet import votes
from tests.core.examples import cubes
from tests.labels.examples import CALIBRATION, FURNITURE, assert_same_corners, document, export

POINTS = np.float32([[12, 1, -0.5, 255], [12.1, 1, -0.5, 51], [0, 0, 0, 0]])


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as raised:
            main([str(argument) for argument in arguments])
        return raised.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def scans(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name in "abcde":
        np.save(folder / f"{name}.npy", POINTS)
        write_labels(FURNITURE, folder / f"{name}.npy.boxwright.json")
    return folder


def test_one_file_asks_for_its_format_and_keeps_other_labels(run, tmp_path):
    source, out = export(document(), tmp_path, "mmdet3d").path, tmp_path / "b.csv"
    status, _, complaint = run("convert", source, "--to", "csv", "--out", out)
    assert status == 1 and "openpcdet or mmdet3d" in complaint and not out.exists()
    convert = ("convert", source, "--to", "csv", "--out", out, "--format")
    assert run(*convert, "mmdet3d")[:2] == (0, f"{out}: 2 boxes as csv\n")
    assert "holds other labels" in run(*convert, "openpcdet")[2]
    assert_same_corners(read_labels(out), FURNITURE)
    assert run(*convert, "openpcdet", "--overwrite")[0] == 0


def test_losses_are_reported_as_json(run, tmp_path):
    source = export(document(tilt=(0.2, 0.0), score=0.5), tmp_path, "boxwright").path
    _, out, _ = run("convert", source, "--to", "openpcdet", "--out", tmp_path / "out", "--json")
    (report,) = json.loads(out)
    assert report["path"] == str(tmp_path / "out/a.txt")
    assert report["changes"]["lost"] == ["tilt", "scores", "ids"]


def test_converting_a_document_never_replaces_the_scan_beside_it(run, tmp_path):
    (scan := tmp_path / "room.csv").write_text("x,y,z\n1,2,3\n")
    write_labels(FURNITURE, source := document_path(scan))
    status, _, complaint = run("convert", source, "--to", "csv", "--out", tmp_path, "--overwrite")
    assert status == 1 and "scan itself" in complaint and scan.read_text() == "x,y,z\n1,2,3\n"


def test_two_sources_cannot_share_an_output(run, tmp_path):
    sources = [export(document(), tmp_path, name).path for name in ("csv", "datumaro")]
    assert "would both be written" in run("convert", *sources, "--to", "ply", "--out", tmp_path)[2]


@pytest.mark.parametrize("format_id", ["sustechpoints", "csv", "labelcloud", "votenet"])
def test_a_converted_folder_is_found_again(run, scans, format_id):
    assert run("convert", scans, "--to", format_id, "--out", scans.parent / "labels")[0] == 0
    for path in scans.glob("*.json"):
        path.unlink()
    (scans / "a.json").write_text('{"taken": "on Monday"}')
    found = find_labelled_scans(scans)
    assert [one.format.family for one in found] == [format_id] * 5
    assert_same_corners(found[0].boxes(), FURNITURE)


@pytest.mark.parametrize("format_id", ["datumaro", "supervisely"])
def test_a_format_with_a_folder_of_its_own_is_found_where_it_was_written(run, scans, format_id):
    run("convert", scans, "--to", format_id, "--out", out := scans.parent / "out")
    found = find_labelled_scans(scans, out, format_id)
    assert len(found) == 5
    assert_same_corners(found[0].boxes(), FURNITURE)


@pytest.mark.parametrize("layout", [layout.id for layout in LAYOUTS])
def test_a_training_set_has_splits_and_reads_back(run, scans, layout):
    out = scans.parent / "set"
    assert run("convert", scans, "--to", layout, "--out", out, "--training-set")[0] == 0
    train, val = ((out / f"ImageSets/{n}.txt").read_text().split() for n in ("train", "val"))
    assert (len(val), sorted(train + val)) == (1, [f"00000{n}" for n in range(5)])
    found = find_labelled_scans(out, format_id="mmdet3d" if layout == "mmdet3d" else None)
    assert [one.format.family for one in found] == [layout] * 5
    assert_same_corners(found[0].boxes(), FURNITURE)
    assert found[0].boxes().labels == FURNITURE.labels
    scene = boxwright.read_scene(
        found[0].scan, **({"columns": 4} if found[0].scan.suffix == ".bin" else {})
    )
    np.testing.assert_array_equal(scene.points, POINTS[:, :3])
    if layout == "votenet":
        stored = np.load(out / f"val/{val[0]}_votes.npz")["point_votes"]
        np.testing.assert_allclose(stored[:, :2], [[1, 0], [1, -0.1], [0, 0]], atol=1e-6)
    else:
        np.testing.assert_allclose(scene.intensity, [1, 0.2, 0])
    if layout == "mmdet3d":
        infos = out / "custom_infos_train.pkl"
        assert len(pickle.loads(infos.read_bytes())["data_list"]) == 4
        assert_same_corners(read_labels(infos, frame=train[1]), FURNITURE)
    assert "not empty" in run("convert", scans, "--to", layout, "--out", out, "--training-set")[2]


@pytest.mark.parametrize("layout", [layout.id for layout in LAYOUTS])
def test_a_scan_that_a_person_found_empty_counts_and_one_that_a_model_did_does_not(scans, layout):
    for name in "ab":
        document_path(scans / f"{name}.npy").unlink()
    DocumentStore(document_path(scans / "a.npy")).save(Document(), even_if_empty=True)
    DocumentStore(document_path(scans / "b.npy")).predict(cubes(), "model")
    found = find_labelled_scans(scans)
    assert {one.scan.stem: len(one.boxes()) for one in found} == {"a": 0, "c": 2, "d": 2, "e": 2}
    export_training_set(found, out := scans.parent / "set", layout)
    assert len((out / "ImageSets/trainval.txt").read_text().split()) == 4


def test_a_failure_leaves_no_part_of_a_training_set(scans):
    (scans / "e.npy").write_bytes(b"damaged")
    with pytest.raises(BoxwrightError, match=r"e\.npy"):
        export_training_set(find_labelled_scans(scans), scans.parent / "set", "openpcdet")
    assert list(scans.parent.iterdir()) == [scans]


def test_a_far_scan_moves_with_its_boxes_and_a_class_has_one_spelling(tmp_path):
    np.save(tmp_path / "a.npy", [[5e6 + 0.001, 0, 0]])
    given = Boxes([[5e6, 0, 0]] * 2, np.ones((2, 3)), labels=["Car", "car"])
    write_labels(given, tmp_path / "a.npy.boxwright.json")
    report = export_training_set(
        find_labelled_scans(tmp_path), out := tmp_path / "set", "openpcdet"
    )
    assert np.load(out / "points/000000.npy")[0, 0] == pytest.approx(0.001, abs=1e-6)
    found = read_labels(out / "labels/000000.txt", "openpcdet")
    assert (found.centers.any(), found.labels) == (False, ["Car", "Car"])
    assert "moved to the origin" in str(report) and "'car' is spelt 'Car'" in str(report)
    assert json.loads((out / "sources.json").read_text())["scans"]["000000"]["offset"][0] == 5e6


def test_signed_intensity_is_brought_between_0_and_1(scans):
    np.save(scans / "a.npy", np.column_stack([POINTS[:, :3], [-100, 155, -49]]))
    report = export_training_set(find_labelled_scans(scans), scans.parent / "set", "openpcdet")
    np.testing.assert_allclose(np.load(report.path / "points/000000.npy")[:, 3], [0, 1, 0.2])
    assert "intensity was raised" in str(report)


def test_a_point_votes_for_each_box_that_it_is_in():
    found = votes(np.array([[-0.4, 0, 0], [0.3, 0, 0], [9, 0, 0]]), cubes(0, 0.5))
    np.testing.assert_allclose(
        found[:, [0, 1, 4, 7]], [[1, 0.4, 0.4, 0.4], [1, -0.3, 0.2, -0.3], [0] * 4]
    )


@pytest.fixture
def kitti(folder):
    (folder.parent / "velodyne").mkdir()
    np.save(folder.parent / "velodyne/a.npy", POINTS)
    (folder / "a.txt").write_text(
        "Car 0.1 1 -1.5 500 150 620 260 1.5 1.6 4 -1 1.7 12 -1.57\n"
        "DontCare -1 -1 -10 10 20 30 40 -1 -1 -1 -1000 -1000 -1000 -10\n"
    )
    return folder.parent


def test_a_kitti_set_from_kitti_keeps_its_calibration_and_image_fields(kitti):
    export_training_set(find_labelled_scans(kitti), out := kitti / "set", "kitti")
    assert (out / "training/calib/000000.txt").read_text() == CALIBRATION
    before, after = (
        parse(p.read_text()) for p in (kitti / "label_2/a.txt", out / "training/label_2/000000.txt")
    )
    np.testing.assert_allclose(
        [*after.table, *after.regions], [*before.table, *before.regions], 0, 1e-5
    )


def test_a_document_finds_the_calibration_of_the_scan_beside_it(run, kitti):
    write_labels(FURNITURE, source := document_path(kitti / "velodyne/a.npy"))
    assert run("convert", source, "--to", "kitti", "--out", out := kitti / "new/labels")[0] == 0
    assert parse((out / "a.txt").read_text()).labels == FURNITURE.labels


def test_labels_are_found_from_a_folder_below_the_scans(kitti, monkeypatch):
    (below := kitti / "velodyne/notes").mkdir()
    monkeypatch.chdir(below)
    assert find_labelled_scans(Path(".."))[0].boxes().labels == ["Car"]


def test_eval_follows_kittis_rules_on_kittis_labels(run, kitti, monkeypatch):
    truth = find_labelled_scans(kitti)[0].boxes()
    monkeypatch.setattr("boxwright_core.engine.scoring.explained", lambda *_: truth)
    rows = [line.split() for line in run("eval", kitti / "velodyne")[1].splitlines()]
    assert ["Car", "3d", "0.7", "0/1/1", "-", "100.0", "100.0"] in rows
    result = json.loads(run("eval", kitti, "--json")[1])
    assert result["scores"][0]["average_precision"] == [None, 1, 1]
