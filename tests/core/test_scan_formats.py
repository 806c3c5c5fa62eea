import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypcd4 import Encoding, PointCloud

from boxwright import BoxwrightError, read_scene
from boxwright_core.formats.scenes import SCENE_FORMATS, find_scans
from boxwright_core.formats.scenes.ply import encode_ply
from tests.core.examples import GENERATORS


def write_text_ply(path, points, colors):
    header = ["ply", "format ascii 1.0", f"element vertex {len(points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {band}" for band in ("red", "green", "blue")] + ["end_header"]
    table = np.hstack([points, colors])
    np.savetxt(path, table, "%.9g", header="\n".join(header), comments="")


def pcd_writer(encoding):
    def write(path, points, colors):
        packed = colors.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)
        types = (np.float32,) * 3 + (np.uint32,)
        cloud = PointCloud.from_points([*points.T, packed], ("x", "y", "z", "rgb"), types)
        cloud.save(path, encoding)

    return write


WRITERS = {
    "binary.ply": lambda path, points, colors: path.write_bytes(encode_ply(points, colors, {})),
    "text.PLY": write_text_ply,
    "text.pcd": pcd_writer(Encoding.ASCII),
    "binary.pcd": pcd_writer(Encoding.BINARY),
    "compressed.pcd": pcd_writer(Encoding.BINARY_COMPRESSED),
    "点云 ä.npy": lambda path, points, colors: np.save(path, np.hstack([points, colors])),
}


def cloud(random, count):
    points = random.integers(-800, 800, (count, 3)) / np.float32(16)
    return points.astype(np.float32), random.integers(2, 256, (count, 3), np.uint8)


@pytest.mark.parametrize("name", WRITERS)
@given(random=GENERATORS, count=st.integers(1, 60))
def test_points_and_colours_come_back(tmp_path, name, random, count):
    points, colors = cloud(random, count)
    WRITERS[name](tmp_path / name, points, colors)
    scene = read_scene(tmp_path / name)
    np.testing.assert_array_equal(scene.points, points)
    np.testing.assert_array_equal(scene.colors, colors)


@pytest.mark.parametrize("name", WRITERS)
@given(share=st.floats(0, 0.97))
def test_a_truncated_file_is_refused_in_one_sentence(tmp_path, name, share):
    path = tmp_path / name
    WRITERS[name](path, *cloud(np.random.default_rng(0), 200))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(BoxwrightError, match=name) as refusal:
        read_scene(path)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("columns", [3, 4, 5, 6])
def test_a_bin_file_is_read_with_its_own_columns(tmp_path, columns):
    low, high = [-40, -20, -2, 0, 30, 100], [60, 20, 1, 1, 60, 255]
    table = np.random.default_rng(0).uniform(low, high, (1200, 6)).astype("<f4")[:, :columns]
    table.tofile(path := tmp_path / "sweep.bin")
    np.testing.assert_array_equal(read_scene(path).points, table[:, :3])
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(BoxwrightError, match="truncated"):
        read_scene(path)


@pytest.mark.parametrize("suffix", [entry.suffix for entry in SCENE_FORMATS])
def test_missing_and_empty_files(tmp_path, suffix):
    with pytest.raises(BoxwrightError, match="No such file"):
        read_scene(path := tmp_path / f"scan{suffix}")
    path.touch()
    with pytest.raises(BoxwrightError, match="empty"):
        read_scene(path)


def test_a_big_endian_mesh_of_mixed_polygons(tmp_path):
    header = (
        b"ply\nformat binary_big_endian 1.0\ncomment caf\xe9\nelement vertex 4\n"
        b"property double x\nproperty double y\nproperty double z\n"
        b"element face 2\nproperty list uchar uchar vertex_indices\nend_header\n"
    )
    points = np.arange(12, dtype=">f8").reshape(4, 3)
    whole = header + points.tobytes() + bytes([3, 0, 1, 2, 4, 0, 1, 2, 3])
    (path := tmp_path / "a.ply").write_bytes(whole)
    np.testing.assert_array_equal(read_scene(path).points, points)
    for damaged in (whole[:-5], whole.replace(b"vertex 4", b"vertex 4000000000000")):
        path.write_bytes(damaged)
        with pytest.raises(BoxwrightError, match="truncated"):
            read_scene(path)


def test_a_loosely_written_pcd(tmp_path):
    header = "# old\r\nVERSION .5\nFIELDS X Y Z Scalar_field_#1\nSIZE 4 4 4 4\nTYPE F F F F\n"
    rows = "1  2\t3 0 \r\n\nnan 0 0 0\n"
    (path := tmp_path / "a.pcd").write_text(f"{header}WIDTH 2\nPOINTS 2\nDATA ASCII\n{rows}")
    assert read_scene(path).points.tolist() == [[1, 2, 3]]


def test_an_array_of_pickled_objects_is_not_loaded(tmp_path):
    np.save(path := tmp_path / "objects.npy", np.array([[{}, {}, {}]]))
    with pytest.raises(BoxwrightError, match="objects"):
        read_scene(path)


def test_a_folder_lists_scans_but_not_their_companions(tmp_path):
    for name in ("b/x_vert.npy", "b/x_bbox.npy", "a.PCD", ".cache/c.ply", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_scans(tmp_path) == [tmp_path / "a.PCD", tmp_path / "b/x_vert.npy"]


def test_public_files(shared):
    folder = shared / "data" / "clouds"
    expected = json.loads((folder / "expected.json").read_text())
    for path in find_scans(folder):
        facts = expected[path.name]
        if facts["finite_points"] == 0:
            with pytest.raises(BoxwrightError, match="no points"):
                read_scene(path)
            continue
        scene = read_scene(path)
        found = len(scene), scene.colors is not None, scene.intensity is not None
        assert found == (facts["finite_points"], facts["has_colour"], facts["has_intensity"]), path
        bounds = scene.points.min(axis=0), scene.points.max(axis=0)
        np.testing.assert_allclose(bounds, [facts["min"], facts["max"]], rtol=0, atol=1e-4)
