import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

import boxwright
from boxwright.cli import main
from boxwright_core.annotation.store import DocumentStore
from boxwright_core.formats.scenes import find_scans
from boxwright_core.formats.scenes.ply import read_point_fields


@pytest.fixture
def run(capfd):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return ending.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def scans(rooms, tmp_path):
    folder = tmp_path / "scans"
    (folder / "upstairs").mkdir(parents=True)
    for source, name in zip(
        sorted(rooms.rglob("*.ply")), ("[b]a.ply", "upstairs/b.ply"), strict=False
    ):
        shutil.copy(source, folder / name)
    return folder


def test_detect_mirrors_a_folder_and_goes_on_past_a_bad_file(run, scans, tmp_path, detector):
    (scans / "bad.pcd").write_text("nonsense")
    status, out, err = run("detect", scans, "--out", tmp_path / "out", "--format", "openpcdet")
    assert status == 1
    assert "bad.pcd" in err and "[b]a.txt" in out
    written = boxwright.read_labels(tmp_path / "out/upstairs/b.txt", "openpcdet")
    expected = detector.detect(boxwright.read_scene(scans / "upstairs/b.ply"))
    assert written.labels == expected.labels != []
    np.testing.assert_allclose(written.rows(), expected.rows(), atol=1e-3)


def test_detect_never_replaces_a_persons_labels(run, scans):
    scan = scans / "[b]a.ply"
    assert run("detect", scan, "--out", scans)[0] == 0
    store = DocumentStore(scans / "[b]a.ply.boxwright.json")
    store.save(store.load().editing(1, label="mine"))
    assert run("detect", scan, "--out", scans, "--min-score", "1")[0] == 0
    assert store.load().boxes().labels == ["mine"]

    (text := scans / "[b]a.txt").write_text("0 0 0 1 1 1 0 mine")
    status, _, err = run("detect", scan, "--out", scans, "--format", "openpcdet")
    assert (status, text.read_text()) == (1, "0 0 0 1 1 1 0 mine")
    assert "--overwrite" in err
    assert run("detect", scan, "--out", scans, "--format", "openpcdet", "--overwrite")[0] == 0
    assert "mine" not in text.read_text()


def test_two_scans_never_share_an_output(run, scans, tmp_path):
    (scans / "[b]a.pcd").touch()
    status, _, err = run("detect", scans, "--out", tmp_path / "out", "--format", "openpcdet")
    assert status == 1 and "would both be written" in err


def test_eval(run, rooms):
    result = json.loads(run("eval", rooms, "--json")[1])
    assert result["scans"] == 6 and result["classes"]["bed"]["average_precision"][0] > 0.5
    lines = run("eval", rooms)[1].splitlines()
    (last_row,) = (line.split() for line in lines if "mAP" in line)
    assert result["misses"] and all(
        any(cause in line for line in lines) for cause in result["misses"]
    )
    assert last_row[2:] == [f"{100 * value:.1f}" for value in result["mean_average_precision"]]


def test_predictions_are_not_taken_for_labels(run, scans):
    run("detect", scans, "--out", scans)
    status, _, err = run("eval", scans)
    assert status == 1 and "made or checked" in err


def test_of_two_label_files_neither_is_guessed(run, scans):
    np.save(scans / "[b]a_bbox.npy", [[0, 0, 0, 1, 1, 1, 4]])
    run("detect", scans / "[b]a.ply", "--out", scans, "--format", "openpcdet")
    assert "has both" in run("eval", scans)[2]
    assert list(json.loads(run("eval", scans, "--format", "votenet", "--json")[1])["classes"]) == [
        "bed"
    ]


def test_info(run, tmp_path):
    np.save(path := tmp_path / "a.npy", [[1, 2, 3, 0.5], [np.nan, 0, 0, 0], [-1, 5, 3, 0.1]])
    facts = json.loads(run("info", path, "--json")[1])
    assert (facts["points"], facts["dropped_points"], facts["has_intensity"]) == (2, 1, True)
    assert (facts["min"], facts["max"]) == ([-1, 2, 3], [1, 5, 3])


def test_models(run):
    assert "votenet-rooms (default)" in run("models")[1]


def test_synth_is_seeded_labels_each_point_and_overwrites_nothing(run, tmp_path):
    for name in "ab":
        assert (
            run("synth", "--out", tmp_path / name, "--count", 2, "--seed", 5, "--frames", 0)[0] == 0
        )
    first, second = (tmp_path / name / "points/000006.ply" for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    vertices = trimesh.load(first, process=False).metadata["_ply_raw"]["vertex"]["data"]
    classes = (tmp_path / "a/classes.txt").read_text().split()
    boxes = boxwright.read_labels(tmp_path / "a/labels/000006.txt", "openpcdet")
    assert {classes[index] for index in vertices["class"][vertices["instance"] == 0]} == {
        boxes.labels[0]
    }
    assert "exists" in run("synth", "--out", tmp_path / "a", "--seed", 6)[2]
    assert "need --streets" in run("synth", "--out", tmp_path / "c", "--beams", 32)[2]
    assert "for rooms" in run("synth", "--out", tmp_path / "c", "--streets", "--place", "office")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["info", "missing.ply"], "cannot read missing.ply: No such file"),
        (["detcet"], "not a file, a folder or a command"),
        (["detect", "a.ply", "--out", "x", "--format", "yolo"], "no label format"),
        (["train", ".", "--out", "x.safetensors", "--steps", "0"], "steps must be above zero"),
    ],
)
def test_a_refusal_is_one_line(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("main(['--help'])", {"torch", "taichi", "PySide6"}),
        ("main(['info', str(SAMPLE_ROOM)])", {"torch", "taichi", "PySide6"}),
        ("import boxwright.gui.application", {"torch", "taichi"}),
        (
            "import boxwright; boxwright.load_model('votenet')",
            {"scipy.spatial", "sympy", "open3d", "PySide6"},
        ),
    ],
)
def test_light_commands_stay_light(code, unwanted):
    script = f"from boxwright.cli import main; from boxwright_resources import SAMPLE_ROOM; {code}"
    done = subprocess.run(
        [sys.executable, "-Ximporttime", "-c", script], capture_output=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "numpy" in imported and not imported & unwanted


def test_detect_needs_no_display_prints_only_results_and_caches_its_kernels(scans, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    command = [sys.executable, "-m", "boxwright", "detect", scans, "--out", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert [line.startswith(str(tmp_path)) for line in done.stdout.splitlines()] == [True, True]
    assert list((tmp_path / "cache").rglob("*.tic"))


def test_detect_suits_each_scan_and_says_what_it_assumed(run, scans, streets, tmp_path):
    shutil.copy(min(streets.rglob("*.bin")), scans / "sweep.bin")
    status, out, err = run("detect", scans, "--out", tmp_path / "out", "--format", "csv")
    assert status == 0 and " Car" in out and " bed" in out
    assert "std-streets" in err and "votenet-rooms" in err and "sweep.bin: metres, z up" in err
    status, out, err = run("detect", scans / "[b]a.ply", "--out", tmp_path / "mm", "--units", "mm")
    assert status == 0 and "read as millimetres" in out
    status, _, err = run("detect", scans, "--out", tmp_path, "--model", "pointnet")
    assert status == 1 and "use votenet, brnet" in err


def test_classify_and_segment(run, rooms, tmp_path):
    scan, labels = min(rooms.rglob("*.ply")), min(rooms.glob("labels/*"))
    boxes = ("--labels", labels, "--format", "openpcdet")
    rows = json.loads(run("classify", scan, *boxes, "--json")[1])
    assert np.mean([row["given"] == row["label"] for row in rows]) > 0.6
    for name, options, seen in (("class", (), "bed"), ("part", boxes, "mattress")):
        status, out, _ = run("segment", scan, "--out", tmp_path / f"{name}.ply", *options)
        found = read_point_fields(tmp_path / f"{name}.ply", [name])[name]
        assert status == 0 and seen in out and len(found) == len(boxwright.read_scene(scan))
    assert run("segment", scan, "--out", tmp_path / "part.ply")[0] == 1
    marks = json.loads(
        run("eval", rooms, "--model", "rotationnet", "--set", "views=0,4,8", "--json")[1]
    )
    assert marks["metric"] == "accuracy" and len(marks["columns"]) == 2


def test_notes_on_a_label_file_are_plain_lines(run, rooms, tmp_path):
    scan, labels = min(rooms.rglob("*.ply")), min(rooms.glob("labels/*"))
    assert f"\n{labels}: read as openpcdet" in "\n" + run("classify", scan, "--labels", labels)[2]
    options = ("--model", "pointnet", "--labels", labels, "--format", "mmdet3d")
    status, _, err = run("render", scan, "--out", tmp_path / "a.npz", *options)
    assert status == 0 and "read as" not in err


def test_a_name_that_the_output_cannot_spell_does_not_end_a_run(tmp_path):
    (source := tmp_path / "点.txt").write_text("0 0 0 1 1 1 0 bed")
    options = ["--format", "openpcdet", "--to", "csv", "--out", tmp_path]
    command = [sys.executable, "-m", "boxwright", "convert", source, *options]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert out.rstrip().endswith(rb"\u70b9.csv: 1 box as csv")


def test_render(run, scans, tmp_path, detector):
    scan, options = scans / "[b]a.ply", ("--width", 320, "--height", 240)

    def render(name, *more):
        status, _, err = run("render", scan, "--out", tmp_path / name, *options, *more)
        return err if status else tmp_path / name

    plain = Image.open(render("a.png", "--stages", "Seeds, votes"))
    explained = Image.open(render("b.png", "--stages", "seeds,votes", "--box", "bed"))
    assert plain.width == 320 and (np.asarray(plain) != np.asarray(explained)).mean() > 0.1
    assert Image.open(render("a.gif", "--stages", "votes,boxes")).n_frames > 20
    trace, saved = detector.trace(boxwright.read_scene(scan)), np.load(render("a.npz"))
    assert [s["key"] for s in json.loads(str(saved["stages"]))] == [s.key for s in trace.stages]
    np.testing.assert_array_equal(saved["clusters/links/0/pairs"], trace["clusters"].links[0].pairs)
    assert saved["boxes/labels"].tolist() == trace.boxes.labels
    members = read_point_fields(render("a.ply", "--stages", "clusters"), ["members"])["members"]
    np.testing.assert_array_equal(members, trace["clusters"].values["members"])
    assert find_scans(tmp_path) == find_scans(scans)
    assert "it exists" in render("a.png") and "choose from level-1" in render(
        "c.png", "--stages", "x"
    )
    assert "no box 'yak'" in render("c.png", "--box", "yak") and "end in" in render("c.mp4")
