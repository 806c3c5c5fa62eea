"""`.bin`, `.npy` and `.npz`, and what their unnamed columns mean."""

import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from boxwright import BoxwrightError, read_scene
from boxwright_core.errors import Unsettled
from tests.scans.samples import cloud, write_sample

RANDOM = np.random.default_rng(0)
POINTS = cloud(RANDOM, 120)[0]
COLORS = RANDOM.integers(0, 220, (120, 1)) + RANDOM.integers(0, 30, (120, 3))
INTENSITY = RANDOM.integers(0, 256, 120)
NORMALS = np.abs(POINTS) / np.linalg.norm(POINTS, axis=1, keepdims=True)


@pytest.mark.parametrize("columns", [3, 4, 5, 6, 7])
def test_a_bin_file_is_read_with_its_own_columns(tmp_path, columns):
    low, high = [-40, -20, -2, 0, 30, 100, 1e9], [60, 20, 1, 1, 60, 255, 2e9]
    table = np.random.default_rng(0).uniform(low, high, (840, 7)).astype("<f4")[:, :columns]
    table.tofile(path := tmp_path / "sweep.bin")
    np.testing.assert_array_equal(read_scene(path).points, table[:, :3])
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(BoxwrightError, match="truncated"):
        read_scene(path)


def test_an_unclear_bin_file_asks_and_takes_the_answer(tmp_path):
    np.random.default_rng(0).random(2000, np.float32).tofile(path := tmp_path / "noise.bin")
    with pytest.raises(Unsettled, match=r"noise\.bin.* columns to 4 or 5") as refusal:
        read_scene(path)
    assert pickle.loads(pickle.dumps(refusal.value)).choices == ("4", "5")  # as from a worker
    command = [sys.executable, "-m", "boxwright", "info", path, "--columns", "4", "--json"]
    assert json.loads(subprocess.check_output(command))["points"] == 500
    assert len(read_scene(path.rename(tmp_path / "noise.pcd.bin"))) == 400


@pytest.mark.parametrize(
    ("name", "columns", "cause"),
    [("a.bin", 0, "at least 3"), ("a.bin", 7, "not 7 floats"), ("a.npy", 6, "only a .bin")],
)
def test_columns_that_cannot_be(tmp_path, name, columns, cause):
    with pytest.raises(BoxwrightError, match=cause):
        read_scene(write_sample(tmp_path, name), columns)


def test_a_bin_file_of_doubles_is_not_read_as_floats(tmp_path):
    np.random.default_rng(0).normal(size=(600, 4)).tofile(path := tmp_path / "doubles.bin")
    with pytest.raises(BoxwrightError, match="4-byte floats"):
        read_scene(path, columns=8)


@pytest.mark.parametrize(
    ("rest", "has_color", "has_intensity"),
    [
        ([INTENSITY], False, True),
        ([COLORS / 255], True, False),
        ([COLORS * 257], True, False),
        ([COLORS, INTENSITY], True, True),
        ([INTENSITY, COLORS], True, True),
        ([NORMALS], False, False),
        ([NORMALS, COLORS], True, False),
        ([COLORS, NORMALS], True, False),
        ([INTENSITY, NORMALS], False, True),
    ],
)
def test_unnamed_columns_are_told_by_their_values(tmp_path, rest, has_color, has_intensity):
    np.save(path := tmp_path / "a.npy", np.column_stack([POINTS, *rest]))
    scene = read_scene(path)
    np.testing.assert_equal(scene.colors, COLORS if has_color else None)
    np.testing.assert_equal(scene.intensity, INTENSITY if has_intensity else None)


@pytest.mark.parametrize(
    "arrays",
    [
        {"anything": POINTS.T},
        {"grid": POINTS.reshape(10, 12, 3).astype(">f8")},
        {"table": np.rec.fromarrays(POINTS.T, names="X,Y,Z")},
        {"normals": NORMALS, "XYZ": POINTS},
        dict(zip("xyz", POINTS.T, strict=True)),
    ],
)
def test_points_are_found_in_an_archive(tmp_path, arrays):
    np.savez(path := tmp_path / "a.npz", **arrays)
    np.testing.assert_array_equal(read_scene(path).points, POINTS)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"a": POINTS, "b": POINTS}, "one called points"),
        ({"points": POINTS, "intensity": [1]}, "differ in length"),
        ({"points": POINTS[:, :2]}, "shape"),
        ({"points": np.array([[{}, {}, {}]])}, "[Oo]bject"),
    ],
)
def test_an_archive_with_no_clear_scan(tmp_path, arrays, cause):
    np.savez(path := tmp_path / "a.npz", **arrays)
    with pytest.raises(BoxwrightError, match=cause):
        read_scene(path)


def test_an_archived_array_that_claims_too_much(tmp_path):
    data = write_sample(tmp_path, "a.npy").read_bytes()
    with zipfile.ZipFile(path := tmp_path / "a.npz", "w") as archive:
        archive.writestr("points.npy", data.replace(b"(200, 6), }     ", b"(20000000, 6), }"))
    with pytest.raises(BoxwrightError, match="promises 480,000,000 bytes"):
        read_scene(path)


def test_an_array_of_pickled_objects_is_not_loaded(tmp_path):
    np.save(path := tmp_path / "pickled.npy", np.array([[{}, {}, {}]]))
    with pytest.raises(BoxwrightError, match="objects"):
        read_scene(path)
