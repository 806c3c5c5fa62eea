"""The mesh library, on a tiny one that is made here."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import platformdirs
import pytest
import trimesh

from boxwright_core.errors import BoxwrightError
from boxwright_core.synth import CLASSES, MeshLibrary, library, simulate_room
from boxwright_core.synth.shape import Shape

CATALOGUE = """license=CC0
name#1=Oak chair
model#1=/chair.obj
width#1=50
depth#1=55
height#1=90
creator#1=Ada
name#2=Bus
model#2=/missing.obj
"""


def write_library(folder: Path, catalogue: str = CATALOGUE, obj: str = "") -> Path:
    """One chair, with y up and its back towards -z."""
    seat = trimesh.creation.box(bounds=[(0, 0, 0), (10, 5, 10)])
    back = trimesh.creation.box(bounds=[(0, 5, 0), (10, 10, 1)])
    with zipfile.ZipFile(folder / "tiny.sh3f", "w") as archive:
        archive.writestr("PluginFurnitureCatalog.properties", catalogue)
        archive.writestr("chair.obj", obj or (seat + back).export(file_type="obj"))
    return folder


@pytest.fixture(autouse=True)
def cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("rotation", "back_at"), [("", 0.0), ("modelRotation#1=-1 0 0 0 1 0 0 0 -1", 0.55)]
)
def test_meshes_are_sized_and_turned(tmp_path: Path, rotation: str, back_at: float) -> None:
    (mesh,) = MeshLibrary.load(write_library(tmp_path, CATALOGUE + rotation)).meshes
    assert mesh.kind == "chair"
    assert mesh.points.min(axis=1) == pytest.approx([0, -0.25, 0], abs=0.01)
    assert mesh.points.max(axis=1) == pytest.approx([0.55, 0.25, 0.9], abs=0.01)
    assert mesh.points[0, mesh.points[2] > 0.5] == pytest.approx(back_at, abs=0.06)


def test_relative_indices_count_back_from_their_own_line(tmp_path: Path) -> None:
    seat = "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf -4 -3 -2 -1\n"
    back = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf -4 -3 -2 -1\n"
    (mesh,) = MeshLibrary.load(write_library(tmp_path, obj=seat + back)).meshes
    assert np.ptp(mesh.points, axis=1) == pytest.approx([0.55, 0.5, 0.9], abs=0.01)


def test_credits_are_kept(tmp_path: Path) -> None:
    assert MeshLibrary.load(write_library(tmp_path)).credits == ["Ada: CC0"]


def test_a_second_load_comes_from_the_cache(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (first,) = MeshLibrary.load(write_library(tmp_path)).meshes
    monkeypatch.delattr(library, "read_meshes")
    (second,) = MeshLibrary.load(tmp_path).meshes
    for name, value in vars(first).items():
        assert np.array_equal(value, getattr(second, name))


def test_a_damaged_cache_is_rebuilt(tmp_path: Path, cache: Path) -> None:
    MeshLibrary.load(write_library(tmp_path))
    (saved,) = cache.iterdir()
    saved.write_bytes(saved.read_bytes()[:100])
    assert len(MeshLibrary.load(tmp_path).meshes) == 1
    assert saved.stat().st_size > 100


def test_meshes_stand_in_only_for_their_kind_and_size(tmp_path: Path) -> None:
    meshes = MeshLibrary.load(write_library(tmp_path))

    def replaced(kind: str, height: float) -> int:
        shapes = [Shape("chair", 0.5, 0.5, height + i / 1000, kind=kind) for i in range(30)]
        return sum(bool(meshes.stand_in(shape).sheets) for shape in shapes)

    assert 0 < replaced("chair", 0.9) < 30
    assert replaced("chair", 2.0) == replaced("sofa", 0.9) == 0


def test_a_pickled_library_furnishes_rooms(tmp_path: Path) -> None:
    meshes = pickle.loads(pickle.dumps(MeshLibrary.load(write_library(tmp_path))))
    scans = [simulate_room(seed, library=meshes, place="lounge") for seed in range(4)]
    from_meshes = np.concatenate([scan.point_classes[scan.point_parts == -1] for scan in scans])
    assert set(from_meshes) == {-1, CLASSES.index("chair")}


def test_a_folder_without_libraries_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BoxwrightError, match=r"no \.sh3f"):
        MeshLibrary.load(tmp_path / "missing")


def test_a_library_without_furniture_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BoxwrightError, match="no furniture"):
        MeshLibrary.load(write_library(tmp_path, CATALOGUE.replace("Oak chair", "Tram")))


def test_a_broken_library_is_refused_by_name(tmp_path: Path) -> None:
    (tmp_path / "broken.sh3f").write_text("not a zip file")
    with pytest.raises(BoxwrightError, match=r"broken\.sh3f"):
        MeshLibrary.load(tmp_path)
