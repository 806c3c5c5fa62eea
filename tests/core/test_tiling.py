"""Whole buildings and long streets."""

import laspy
import numpy as np
import pytest

import boxwright
from benchmarks.layouts import side_by_side, two_storeys
from boxwright import Boxes, Scene
from boxwright_core import thinning
from boxwright_core.engine import detector as detector_module
from boxwright_core.engine import devices
from boxwright_core.engine.evaluation import evaluate, overlaps
from boxwright_core.engine.seams import ELSEWHERE, settle_seams
from boxwright_core.engine.tiling import Column, columns_of
from boxwright_core.explaining.ancestry import ancestry
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.scenes import read_to_look_at
from boxwright_core.formats.scenes.ply import encode_ply
from boxwright_core.frame.storeys import floors_of
from boxwright_core.transforms import file_from_z_up, translation


@pytest.fixture(scope="module")
def labelled(rooms):
    """The first room leans."""
    return [(scan.scene().points, scan.boxes()) for scan in find_labelled_scans(rooms)[1:]]


@pytest.fixture(scope="module")
def floor(labelled):
    points, boxes = side_by_side(labelled, 0.2, in_a_row=3)
    return Scene(points), boxes


def score(pairs):
    """By objects, since a class of one object would decide a mean over classes."""
    classes = evaluate(pairs).classes.values()
    return np.average(
        [c.average_precision[0] for c in classes], weights=[c.objects for c in classes]
    )


def test_a_floor_and_a_building_score_as_their_rooms_do(detector, labelled, floor):
    alone = score((detector.detect(Scene(points), 0.01), boxes) for points, boxes in labelled)
    points, boxes = two_storeys(labelled, 0.2, in_a_row=3)
    turn = np.eye(4)
    turn[:3, :3] = 1000 * file_from_z_up("y")
    building = Scene(points @ turn[:3, :3].T)
    assert str(building.frame) == "millimetres, y up"
    for found, truth in (
        (detector.detect(floor[0], 0.01), floor[1]),
        (detector.detect(building, 0.01).transformed(np.linalg.inv(turn)), boxes),
    ):
        assert score([(found, truth)]) > alone - 0.08
        sure = found[found.scores > 0.3]
        assert np.triu(overlaps(sure, sure), 1).max() < 0.5


def test_a_room_and_a_sweep_are_taken_whole_but_a_long_street_is_not(detector, labelled, streets):
    std, sweeps = boxwright.load_model("std", device="cpu"), find_labelled_scans(streets)
    assert not columns_of(Scene(labelled[0][0]), detector.card.input)
    assert not any(columns_of(sweep.scene(), std.card.input) for sweep in sweeps)
    clouds, cars, alone = [], [], []
    for number, sweep in enumerate(sweeps * 2):
        points, boxes = sweep.scene().points, sweep.boxes()
        near = Scene(points[np.abs(points[:, :2]).max(axis=1) < 35])
        boxes = boxes[(np.abs(boxes.centers).max(axis=1) < 32) & np.equal(boxes.labels, "Car")]
        clouds.append(near.points + np.array([70.0 * number, 0, 0]))
        cars.append(boxes.transformed(translation([70.0 * number, 0, 0])))
        alone.append((std.detect(near, 0.01), boxes))
    street = Scene(np.vstack(clouds))
    assert street.frame.place == "streets" and len(columns_of(street, std.card.input)) > 8
    assert score([(std.detect(street, 0.01), Boxes.joined(cars))]) > score(alone) - 0.15 > 0.4


def test_floors_are_told_from_ceilings_and_tables():
    random = np.random.default_rng(0)

    def slab(height, share=1.0):
        return np.c_[random.uniform(0, [6 * share, 6], (4000, 2)), np.full(4000, height)]

    wall = random.uniform(0, [0, 6, 9.2], (15_000, 3))
    levels = [
        slab(z + above, share)
        for z in (0, 3.1, 6.4)
        for above, share in ((0, 1), (0.75, 0.3), (2.7, 1))
    ]
    np.testing.assert_allclose(floors_of(np.vstack([wall, *levels])), [0, 3.1, 6.4], atol=0.05)
    assert len(floors_of(np.vstack([wall, slab(0), slab(9.2)]))) == 1


def test_a_whole_box_beats_a_surer_half_and_neighbours_both_stay():
    columns = [Column(np.array([x, 0.0]), np.full(2, 1.5), np.full(2, 2.0)) for x in (0, 3)]
    rows = [
        [1.6, 0, 0, 0.8, 1, 1, 0],  # cut off at x = 2
        [2.2, 0, 0, 2.0, 1, 1, 0],
        [1.4, 1.1, 0, 0.8, 1, 1, 0],
        [2.1, -1, 0, 0.2, 0.2, 1, 0],  # well within the other tile
    ]
    boxes = Boxes.from_rows(rows, ["sofa"] * 4, [0.9, 0.7, 0.8, 0.9])
    assert settle_seams(boxes, np.array([0, 1, 0, 0]), columns).tolist() == [1, 1, 2, ELSEWHERE]


def test_a_tiled_trace_explains_the_boxes_near_its_focus(detector, floor, monkeypatch):
    scene, found = floor[0], detector.detect(floor[0])
    for most, shares in ((10**9, (1, 1)), (100_000, (0.02, 0.6))):
        monkeypatch.setattr(detector_module, "MOST_LINKS", most)
        trace = detector.trace(scene, near=found.centers[0])
        np.testing.assert_array_equal(trace.boxes.rows(), found.rows())
        assert shares[0] <= len(trace["boxes"].links[0].pairs) / len(found) <= shares[1]
        covered = trace.kept.holds(found.centers).any(axis=0).mean() if trace.kept else 1
        assert shares[0] <= covered <= shares[1]
        rows = ancestry(trace, "boxes", np.array([0])).scene_rows
        assert found[0].holds(scene.points[rows], 0.7).mean() > 0.9


def test_batches_give_what_single_tiles_give(detector, labelled, monkeypatch):
    scenes = [Scene(points) for points, _ in labelled]
    singly = [detector.detect(scene) for scene in scenes]
    monkeypatch.setattr(devices, "batch_size", lambda device: 3)
    for survey, boxes in zip(detector.surveys(scenes), singly, strict=True):
        assert survey.boxes().labels == boxes.labels
        np.testing.assert_allclose(survey.boxes().rows(), boxes.rows(), atol=1e-3)


def test_one_click_on_an_upper_storey(labelled):
    points, boxes = two_storeys(labelled, 0.2, in_a_row=3)
    bed = boxes[len(boxes) - 1 - boxes.labels[::-1].index("bed")]
    on_it = points[bed.holds(points)[0]]
    point = on_it[np.linalg.norm(on_it - np.median(on_it, axis=0), axis=1).argmin()]
    assert overlaps(boxwright.fit_box(Scene(points), point, "bed"), bed)[0, 0] > 0.5


@pytest.mark.parametrize("suffix", [".ply", ".las", ".laz"])
def test_a_streamed_scan_is_the_surface_of_the_whole(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(thinning, "MOST_SEEN", 30_000)
    random, path = np.random.default_rng(0), tmp_path / f"vast{suffix}"
    points = random.uniform(0, 50, (250_000, 3)).astype(np.float32)
    if suffix == ".ply":
        points[random.choice(len(points), 20_000), 1] = np.nan  # so that one halving fewer does
        path.write_bytes(
            encode_ply(points, random.integers(256, size=points.shape, dtype="u1"), {})
        )
    else:
        file = laspy.create()
        file.x, file.y, file.z = points.T
        file.write(path)
    whole, streamed = boxwright.read_scene(path), read_to_look_at(path)
    assert len(whole) > 230_000 and 15_000 < len(streamed) <= 30_000
    for name in ("points", "colors", "intensity"):
        np.testing.assert_array_equal(getattr(whole.surface, name), getattr(streamed, name))
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(boxwright.BoxwrightError, match=r"truncated|damaged"):
        read_to_look_at(path)
