import numpy as np
import pytest
import trimesh

from boxwright import BoxwrightError, read_scene
from boxwright_core.formats.scenes.ply import encode_ply, read_point_fields


def test_named_fields_line_up_with_the_finite_points(tmp_path):
    points = np.array([[1, 2, 3], [np.nan, 0, 0], [4, 5, 6]])
    extras = {"instance": np.int32([-1, 5, 70_000]), "class": np.uint8([1, 2, 3])}
    (path := tmp_path / "a.ply").write_bytes(encode_ply(points, np.zeros((3, 3), "u1"), extras))
    fields = read_point_fields(path, ["instance", "class"])
    np.testing.assert_equal(fields, {"instance": [-1, 70_000], "class": [1, 3]})
    with pytest.raises(BoxwrightError, match=r"a\.ply.* no part field"):
        read_point_fields(path, ["class", "part"])


def test_written_points_keep_their_precision_in_types_that_other_programs_know(tmp_path):
    points, colors = np.array([[500_000.123, 5_000_000.123, 1.5]]), np.uint8([[1, 2, 3]])
    (path := tmp_path / "a.ply").write_bytes(encode_ply(points, colors, {"members": np.int64([7])}))
    cloud = trimesh.load(path, process=False)
    np.testing.assert_equal([cloud.vertices, cloud.colors[:, :3]], [points, colors])
    assert b"property double members" in path.read_bytes()
    assert read_point_fields(path, ["members"])["members"].tolist() == [7]


@pytest.mark.parametrize(
    ("faces", "triangles"),
    [
        ([3, 0, 1, 2, 4, 0, 1, 2, 3], [[0, 1, 2], [0, 1, 2], [0, 2, 3]]),
        ([4, 3, 2, 1, 0, 3, 0, 1, 2], [[3, 2, 1], [3, 1, 0], [0, 1, 2]]),
        ([4, 3, 2, 1, 0, 4, 0, 1, 2, 3], [[3, 2, 1], [3, 1, 0], [0, 1, 2], [0, 2, 3]]),
    ],
)
def test_a_big_endian_mesh_is_refused_if_it_lacks_one_byte(tmp_path, faces, triangles):
    header = (
        b"ply\nformat binary_big_endian 1.0\ncomment caf\xe9\nelement camera 1\nproperty short f\n"
        b"element vertex 4\nproperty double x\nproperty double y\nproperty double z\n"
        b"element face 2\nproperty list uchar ushort vertex_indices\nend_header\n"
    )
    points = np.arange(12, dtype=">f8").reshape(4, 3)
    polygons = faces[: faces[0] + 1], faces[faces[0] + 1 :]
    packed = b"".join(bytes(p[:1]) + np.array(p[1:], ">u2").tobytes() for p in polygons)
    (path := tmp_path / "a.ply").write_bytes(header + b"\1\2" + points.tobytes() + packed)
    mesh = read_scene(path)
    assert np.array_equal(mesh.points, points) and mesh.triangles.tolist() == triangles
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(BoxwrightError, match="truncated"):
        read_scene(path)


@pytest.mark.parametrize(
    "header",
    [
        "# old\r\nVERSION .5\nFIELDS X Y Z Scalar_field_#1\nSIZE 4 4 4 4\nTYPE F F F F\nPOINTS 2",
        "COLUMNS x y z imX\nWIDTH 1\nHEIGHT 2",
    ],
)
def test_a_loosely_written_pcd(tmp_path, header):
    (path := tmp_path / "a.pcd").write_text(f"{header}\nDATA ASCII\n1  2\t3 0 \r\n\nnan 0 0 0\n")
    scene = read_scene(path)
    assert scene.points.tolist() == [[1, 2, 3]] and scene.dropped_points == 1


def test_a_pcd_with_padding_and_fields_of_several_values(tmp_path):
    header = b"FIELDS x y z _ hist intensity _\nSIZE 4 4 4 1 8 2 1\nTYPE F F F U F U U\n"
    header += b"COUNT 1 1 1 4 2 1 2\nWIDTH 1\nPOINTS 1\nDATA binary\n"
    row = np.float32([1, 2, 3]).tobytes() + b"\7" * 20 + np.uint16([900, 7]).tobytes()
    (path := tmp_path / "a.pcd").write_bytes(header + row + bytes(len(row) * 3))
    scene = read_scene(path)
    assert scene.points.tolist() == [[1, 2, 3]] and scene.intensity.tolist() == [900]


@pytest.mark.parametrize("rgb", [0xFF102030, f"{np.uint32(0x102030).view(np.float32):.9g}"])
def test_packed_colour_as_text(tmp_path, rgb):
    (path := tmp_path / "a.pcd").write_text(f"FIELDS x y z rgb\nPOINTS 1\nDATA ascii\n1 2 3 {rgb}")
    assert read_scene(path).colors.tolist() == [[0x10, 0x20, 0x30]]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("POINTS 1\nDATA ascii\nSENSOR left\n1 2 3\n", "line 4 .*SENSOR left"),
        ("POINTS 1\nDATA ascii\n1 2 3 4\n", "line 4 should be 3 numbers"),
        ("WIDTH 2\nHEIGHT 2\nPOINTS 1\nDATA ascii\n1 2 3\n", "WIDTH and HEIGHT promise 4"),
        ("COUNT 1 1 999999999\nPOINTS 1\nDATA binary\n", "limit"),
        ("SIZE 4 4\nPOINTS 1\nDATA binary\n", "differ in length"),
    ],
)
def test_a_pcd_at_odds_with_its_header(tmp_path, rest, cause):
    (path := tmp_path / "a.pcd").write_text(f"FIELDS x y z\n{rest}")
    with pytest.raises(BoxwrightError, match=cause):
        read_scene(path)
