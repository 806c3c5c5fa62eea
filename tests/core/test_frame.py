import laspy
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

import boxwright
from boxwright import BoxwrightError, Scene
from boxwright_core.annotation.document import Document
from boxwright_core.engine.inputs import prepare
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.frame.assumptions import assumptions, why_empty
from boxwright_core.transforms import AXES, file_from_z_up
from tests.core.examples import GENERATORS, cubes

Y_UP, UTM = file_from_z_up("y"), np.array([512_345.0, 5_412_345, 312])
TILT = Rotation.from_rotvec([6, 8, 0], degrees=True).as_matrix()
TURN = Rotation.from_euler("z", 125, degrees=True).as_matrix()
CASES = {
    "millimetres": (1000 * np.eye(3), 0, "millimetres, z up"),
    "centimetres": (100 * np.eye(3), 0, "centimetres, z up"),
    "feet": (np.eye(3) / 0.3048, 0, "feet, z up"),
    "y up": (Y_UP, 0, "metres, y up"),
    "turned": (TURN, 0, "metres, z up"),
    "tilted": (TILT, 0, "metres, z up, tilted by"),
    "on a map": (np.eye(3), UTM, "metres, z up, centred on (5123"),
    "all at once": (1000 * Y_UP @ TILT @ TURN, UTM, "millimetres, y up, tilted by"),
}


@pytest.fixture(scope="module")
def clouds(rooms):
    """The first room leans by 4 degrees."""
    return [scan.scene().points.astype(float) for scan in find_labelled_scans(rooms)[1:4]]


@pytest.mark.parametrize(("matrix", "offset", "words"), CASES.values(), ids=CASES)
def test_a_room_gives_the_same_boxes_in_any_frame(detector, clouds, matrix, offset, words):
    again = []
    for points in clouds:
        scene = Scene(points @ matrix.T + offset)
        assert assumptions(scene).startswith(words)
        best, found = detector.detect(Scene(points))[:4], detector.detect(scene, 0.1)
        centers = (found.centers - offset) @ np.linalg.inv(matrix).T
        again += list(np.linalg.norm(best.centers[:, None] - centers, axis=2).min(axis=1) < 0.25)
        ups = found.rotations()[..., 2] @ matrix[:, 2] / np.linalg.norm(matrix[:, 2])
        assert ups.min() > np.cos(np.radians(5)) and np.abs(found.tilts).max() < np.radians(16)
    assert np.mean(again) >= 0.9


def test_scans_in_shape_are_left_alone_and_their_place_is_known(clouds, streets):
    sweeps = [scan.scene().points for scan in find_labelled_scans(streets)]
    for place, scans in (("rooms", clouds), ("streets", sweeps)):
        for frame in (Scene(points).frame for points in scans):
            assert frame.place == place and np.array_equal(frame.file_from_working, np.eye(4))


def test_each_assumption_can_be_overridden(clouds, detector):
    scene = Scene(clouds[0] @ (1000 * TILT).T)
    assert str(scene.with_frame(units="CM", up="-x", level=False).frame) == "centimetres, -x up"
    assert scene.frame.units == "mm" and scene.frame.tilt > 0.1
    chosen = scene.with_frame(level=False, floor=-500, walls=30)
    assert assumptions(chosen).endswith("floor at -500, walls at 30°")
    points = prepare(chosen, detector.card.input).points
    np.testing.assert_allclose(points[:, 3] - points[:, 2], 0.5, atol=1e-5)
    with pytest.raises(BoxwrightError, match="units are m, cm, mm, ft"):
        scene.with_frame(units="cubits")


def test_degrees_are_refused_and_nothing_found_is_explained(clouds, detector):
    scene = Scene(clouds[0] / [73_000, 111_000, 1] + [8.4, 49.0, 0])
    with pytest.raises(BoxwrightError, match="degrees of longitude"):
        detector.detect(scene)
    assert "read as metres, z up, the scan is 0.0" in why_empty(
        Scene(clouds[0] / 100), detector.classes
    )


def test_open_country_is_not_taken_for_a_room_in_millimetres():
    x, y = np.random.default_rng(0).uniform(0, 4000, (2, 5000))
    hills = np.column_stack([x, y, 90 * np.sin(x / 500) * np.cos(y / 700)])
    assert str(Scene(hills + UTM).frame).startswith("metres, z up, centred")


@pytest.mark.parametrize("text", ['UNIT["US survey foot",0.3048]', 'LENGTHUNIT["foot",0.3048]'])
def test_a_las_file_declares_its_unit(tmp_path, text):
    las = laspy.create(point_format=6)
    las.xyz = np.eye(3)
    las.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(f'PROJCS[UNIT["degree",0.017],{text}]'))
    las.write(tmp_path / "a.las")
    assert boxwright.read_scene(tmp_path / "a.las").frame.units == "ft"
    assert boxwright.read_scene(tmp_path / "a.las", units="m").frame.units == "m"


def test_a_mesh_is_seen_by_its_surface(tmp_path, detector):
    trimesh.creation.box([2000, 900, 500]).export(tmp_path / "a.stl")
    scene = boxwright.read_scene(tmp_path / "a.stl", units="mm", up="z")
    seeds = detector.trace(scene)["seeds"].items.centers
    assert len(np.unique(seeds, axis=0)) == 1024
    np.testing.assert_allclose(np.abs(seeds / [1000, 450, 250]).max(axis=1), 1, atol=1e-4)


@settings(max_examples=10)
@given(GENERATORS)
def test_yaws_are_about_the_up_axis_and_documents_keep_the_corners(random):
    boxes = cubes(0, 3).changed(yaws=[random.uniform(-3, 3), np.pi / 2], sizes=[[3, 2, 1]] * 2)
    for up in AXES:
        file_from_working = np.eye(4)
        file_from_working[:3, :3] = 100 * file_from_z_up(up)
        placed = boxes.transformed(file_from_working, up)
        np.testing.assert_allclose(placed.yaws, boxes.yaws)
        assert not placed.tilts.any()
        expected = boxes.corners() @ file_from_working[:3, :3].T
        np.testing.assert_allclose(Document().adding(placed).boxes().corners(), expected, atol=1e-6)
