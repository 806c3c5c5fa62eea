"""What holds for every format."""

import json
import struct
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxwright import BoxwrightError, read_scene
from boxwright_core.formats.scenes import SCENE_FORMATS, find_scans, limits
from tests.core.examples import GENERATORS
from tests.scans.samples import UTM, WRITERS, cloud, replace_in, rows, strip, write_sample

UNCOUNTED = ("a.xyz", "a.txt", "a.csv", "a.bin", "a.obj")  # these state no number of points
CLAIMS = {  # how each file says 200 points
    "binary.ply": "vertex {}".format,
    "text.PLY": "vertex {}".format,
    "mesh.ply": "vertex {}".format,
    "text mesh.ply": "vertex {}".format,
    "text.pcd": "POINTS {}".format,
    "binary.pcd": "POINTS {}".format,
    "compressed.pcd": "POINTS {}".format,
    "old.las": lambda count: struct.pack("<HI", 34, count),
    "old.laz": lambda count: struct.pack("<HI", 34, count),
    "new.las": struct.Struct("<Q").pack,
    "new.laz": struct.Struct("<Q").pack,
    "a.pts": "{}\n".format,
    "a.npy": lambda count: f"({count}, 6), }}".ljust(30),
    "a.off": "COFF\n{}".format,
    "binary.stl": struct.Struct("<I").pack,
}


def test_every_format_has_a_sample():
    assert {Path(name).suffix.lower() for name in WRITERS} == {f.suffix for f in SCENE_FORMATS}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=8)
@given(random=GENERATORS, count=st.integers(1, 60))
def test_points_and_colours_come_back(tmp_path, name, random, count):
    points, colors = cloud(random, count)
    WRITERS[name](tmp_path / name, points, colors)
    path = (tmp_path / name).replace(tmp_path / f"点云 ä 🙂 {name}")
    scene = read_scene(path, columns=6 if name == "a.bin" else None)
    if name.endswith(".stl"):
        np.testing.assert_array_equal(scene.points, points[strip(points)].reshape(-1, 3))
    else:
        np.testing.assert_array_equal(scene.points, points)
        np.testing.assert_array_equal(scene.colors, colors)


@pytest.mark.parametrize(
    "name",
    [n for n in WRITERS if not n.endswith(("binary.ply", "mesh.ply", ".bin", ".glb", ".stl"))],
)
def test_far_coordinates_keep_their_precision(tmp_path, name):
    points, colors = cloud(np.random.default_rng(0), 50)
    WRITERS[name](tmp_path / name, points + UTM, colors)
    np.testing.assert_array_equal(read_scene(tmp_path / name).points, points + UTM)


@pytest.mark.parametrize("name", ["old.las", "new.laz", "a.pts"])
def test_intensity_comes_back(tmp_path, name):
    scene = read_scene(write_sample(tmp_path, name))
    np.testing.assert_array_equal(scene.intensity, scene.colors[:, 0])


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in UNCOUNTED])
def test_a_truncated_file_is_refused_in_one_sentence(tmp_path, name):
    whole = (path := write_sample(tmp_path, name)).read_bytes()
    for size in np.linspace(0, len(whole) - 12, 25).astype(int):
        path.write_bytes(whole[:size])
        with pytest.raises(BoxwrightError, match=name) as refusal:
            read_scene(path)
        assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", UNCOUNTED)
def test_a_file_with_no_count_is_refused_when_cut_inside_a_row(tmp_path, name):
    whole = (path := write_sample(tmp_path, name)).read_bytes()
    path.write_bytes(whole.rstrip()[:-8])
    with pytest.raises(BoxwrightError, match=r"truncated|line \d+"):
        read_scene(path)


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.parametrize("claimed", [201, 260, 150_000_000, 4_000_000_000])
def test_a_header_that_claims_too_much_is_refused_before_allocating(tmp_path, name, claimed):
    read_scene(path := write_sample(tmp_path, name))  # imports are not to be counted
    old, new = (CLAIMS[name](count) for count in (200, claimed))
    replace_in(path, *(part if isinstance(part, bytes) else part.encode() for part in (old, new)))
    tracemalloc.start()
    try:
        with pytest.raises(BoxwrightError):
            read_scene(path)
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["binary.ply", "text.PLY", "old.las", "a.pts", "binary.stl"])
def test_a_header_that_leaves_points_out_is_refused(tmp_path, name):
    old, new = (CLAIMS[name](count) for count in (200, 150))
    path = write_sample(tmp_path, name)
    replace_in(path, *(part if isinstance(part, bytes) else part.encode() for part in (old, new)))
    with pytest.raises(BoxwrightError, match="header is wrong"):
        read_scene(path)


@pytest.mark.parametrize("name", WRITERS)
def test_the_limits_hold(tmp_path, monkeypatch, name):
    path = write_sample(tmp_path, name)
    monkeypatch.setattr(limits, "MOST_POINTS", 199)
    with pytest.raises(BoxwrightError, match="limit of 199"):
        read_scene(path)
    monkeypatch.setattr(limits, "MOST_BYTES", 100)
    with pytest.raises(BoxwrightError, match="larger than the limit"):
        read_scene(path)


@pytest.mark.parametrize("name", ["binary.ply", "binary.pcd", "old.las", "a.e57"])
def test_a_scan_of_many_blocks_comes_back_in_little_memory(tmp_path, name):
    read_scene(write_sample(tmp_path, name))
    points, colors = cloud(np.random.default_rng(0), 600_000)
    WRITERS[name](tmp_path / name, points, colors)
    tracemalloc.start()
    scene = read_scene(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(scene.points, points) and np.array_equal(scene.colors, colors)
    assert peak < 3 * (scene.points.nbytes + scene.colors.nbytes)


@pytest.mark.parametrize("suffix", [entry.suffix for entry in SCENE_FORMATS])
def test_missing_and_empty_files(tmp_path, suffix):
    with pytest.raises(BoxwrightError, match="No such file"):
        read_scene(path := tmp_path / f"scan{suffix}")
    path.touch()
    with pytest.raises(BoxwrightError, match="empty"):
        read_scene(path)


def test_no_format_library_is_imported_before_it_is_needed():
    code = "import sys, boxwright_core.formats.scenes; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"laspy", "lazrs", "pye57", "pypcd4", "trimesh"}.intersection(modules)


def test_a_folder_lists_scans_but_not_their_companions(tmp_path):
    table = rows(*cloud(np.random.default_rng(0), 200))
    scans = {
        "a.PCD": "",
        "b/x_vert.npy": "",
        "broken.xyz": "",
        "room.txt": table,
        "few.txt": "1 2 3\n4 5 6\n",
        "seven.txt": table.replace("\n", " 1\n"),
        "survey.csv": "id,x,y,z,class\n1,2,3,4,ground\n",
    }
    others = {
        "b/x_bbox.npy": "",
        "b/x_sem_label.npy": "",
        "b/x_votes.npz": "",
        ".cache/c.ply": "",
        "labels/room.txt": table,
        "label_2/000.txt": table,
        "calib/000.txt": table,
        "a.txt": "1 2 3 4 5 6 0.5 Car\n" * 300,
        "ids.txt": "1 2 3 4 5 6 0.5 2\n" * 30,
        "kitti.txt": "Car 0 0 1.5 1 2 3 4 1 1 4 2 1 20 0.1\n",
        "camera.txt": "P0: 1 0 0 0 0 1 0 0 0 0 1 0\n",
        "matrix.txt": rows(np.eye(4)),
        "drive.txt": "1 0 0 0 0 1 0 0 0 0 1 0\n" * 300,
        "a.csv": "label,x,y,z,length,width,height,yaw\nCar,1,2,3,4,5,6,0\n",
        "classes.txt": "Car\nPedestrian\n",
        "empty.txt": "",
        "outlines.ply": "ply\nformat ascii 1.0\ncomment boxes from Boxwright\n",
    }
    for name, text in (scans | others).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert find_scans(tmp_path) == sorted(tmp_path / name for name in scans)


def test_public_files(shared):
    folder = shared / "data" / "clouds"
    expected = json.loads((folder / "expected.json").read_text())
    assert [path.name for path in find_scans(folder)] == sorted(expected)
    for name, facts in expected.items():
        if facts["finite_points"] == 0:
            with pytest.raises(BoxwrightError, match="no points"):
                read_scene(folder / name)
            continue
        scene = read_scene(folder / name)
        found = len(scene), scene.colors is not None, scene.intensity is not None
        assert found == (facts["finite_points"], facts["has_colour"], facts["has_intensity"]), name
        bounds = scene.points.min(axis=0), scene.points.max(axis=0)
        np.testing.assert_allclose(bounds, [facts["min"], facts["max"]], rtol=0, atol=1e-6)


def test_no_public_label_file_is_taken_for_a_scan(shared):
    with pytest.raises(BoxwrightError, match="no scans"):
        find_scans(shared / "data" / "labels")


@pytest.mark.parametrize(
    "names", [["frame9", "frame10", "take2/1", "take11/0"], ["9.75", "10.25", "10.5"]]
)
def test_numbered_scans_come_in_counting_order(tmp_path, names):
    for path in (paths := [tmp_path / f"{name}.pcd" for name in names]):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert find_scans(tmp_path) == paths


def test_linked_folders_are_entered_once(tmp_path):
    for name in ("set/own/a.pcd", "disk/sweeps/b.pcd"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    links = {"velodyne": "disk/sweeps", "velodyne2": "disk/sweeps", "twin": "set/own", "up": "."}
    for name, target in links.items():
        (tmp_path / "set" / name).symlink_to(tmp_path / target)
    (tmp_path / "disk/sweeps/back").symlink_to(tmp_path / "set")
    found = [path.relative_to(tmp_path / "set").as_posix() for path in find_scans(tmp_path / "set")]
    assert found == ["own/a.pcd", "velodyne/b.pcd"]
