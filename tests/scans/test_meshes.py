import json
import struct

import numpy as np
import pytest
import trimesh

from boxwright import BoxwrightError, read_scene
from tests.scans.samples import write_sample

# A unit square at z = 0, and a triangle of twice its area at z = 1.
OBJ = """mtllib paint.mtl
v 0 0 0 1 0 0
v 1 0 0 1 0 0
v 1 1 0 1 0 0
v 0 1 0 1 0 0
vt 0 0
usemtl red
f -4/1 -3/1 \\
  -2/1 -1/1
v nan 0 0 0 0 0
v 0 0 1 0 0 1
v 2 0 1 0 0 1
v 0 2 1 0 0 1  # a remark
v 9 9 9 0 1 0
f 6//1 7//1 8//1
f 1 2 5
f 1 2
"""


def test_a_surface_is_sampled_evenly_and_always_alike(tmp_path):
    (path := tmp_path / "a.obj").write_text(OBJ)
    mesh = read_scene(path)
    assert len(mesh) == 8 and mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [4, 5, 6]]
    points, colors = mesh.surface.points, mesh.surface.colors
    upper = points[:, 2] > 0.5
    assert upper.mean() == pytest.approx(2 / 3, abs=0.01)
    np.testing.assert_allclose(points[upper].mean(axis=0), [2 / 3, 2 / 3, 1], atol=0.01)
    np.testing.assert_allclose(points[~upper].var(axis=0), [1 / 12, 1 / 12, 0], atol=0.002)
    assert (colors[upper] == [0, 0, 255]).all() and (colors[~upper] == [255, 0, 0]).all()
    np.testing.assert_array_equal(read_scene(path).surface.points, points)


def test_a_mesh_with_no_area_stands_for_itself(tmp_path):
    (path := tmp_path / "modelnet.off").write_text("OFF3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n")
    assert read_scene(path).surface.points[:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("face", ["f 1 2 4", "f 0 1 2", "f -4 1 2"])
def test_a_face_must_name_vertices_that_exist(tmp_path, face):
    (path := tmp_path / "a.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{face}\n")
    with pytest.raises(BoxwrightError, match="names a vertex"):
        read_scene(path)


def test_nested_nodes_place_each_copy_of_a_mesh(tmp_path):
    scene, box = trimesh.Scene(), trimesh.creation.box()
    scene.add_geometry(box, "parent", "box", transform=np.diag([2.0, 2, 2, 1]))
    shift = trimesh.transformations.translation_matrix([5, 0, 0])
    scene.graph.update("child", "parent", matrix=shift, geometry="box")
    scene.export(path := tmp_path / "a.glb")
    mesh = read_scene(path)
    assert len(mesh) == 16 and mesh.points.max(axis=0).tolist() == [11, 1, 1]
    assert (mesh.surface.points[:, 0] > 5).mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda gltf: gltf["buffers"][0].update(uri="beside.bin"), "another file"),
        (lambda gltf: gltf.update(extensionsRequired=["KHR_draco_mesh_compression"]), "draco"),
        (lambda gltf: [entry.pop("bufferView") for entry in gltf["accessors"]], "missing"),
        (lambda gltf: [entry.update(count=9999) for entry in gltf["accessors"]], "truncated"),
    ],
)
def test_a_glb_must_hold_its_own_vertices(tmp_path, change, cause):
    whole = (path := write_sample(tmp_path, "a.glb")).read_bytes()
    end = 20 + int.from_bytes(whole[12:16], "little")
    (tmp_path / "beside.bin").write_bytes(whole[end + 8 :])
    change(gltf := json.loads(whole[20:end]))
    text = json.dumps(gltf).encode()
    sizes = struct.pack("<II", 20 + len(text) + len(whole) - end, len(text))
    path.write_bytes(whole[:8] + sizes + b"JSON" + text + whole[end:])
    with pytest.raises(BoxwrightError, match=cause):
        read_scene(path)


def test_a_binary_stl_may_begin_like_a_text_one(tmp_path):
    whole = (path := write_sample(tmp_path, "binary.stl")).read_bytes()
    path.write_bytes(b"solid caf\xe9".ljust(80) + whole[80:])
    assert len(read_scene(path)) == 600
