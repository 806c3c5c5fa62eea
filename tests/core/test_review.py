import numpy as np
from hypothesis import given

from boxwright import Boxes
from boxwright_core.annotation import tracks
from boxwright_core.annotation.classes import ClassBook, ClassInfo
from boxwright_core.annotation.document import Document
from boxwright_core.annotation.review import PointIndex, compare, problems
from boxwright_core.engine.evaluation import overlaps
from boxwright_core.formats.cameras import find_shots
from boxwright_core.formats.labels import read_labels
from tests.core.examples import GENERATORS, cubes


def test_checks_flag_empty_duplicate_floating_and_odd_boxes():
    random = np.random.default_rng(0)
    centers = [[0, 0, 0.5], [3, 0, 0.5], [3.05, 0, 0.5], [6, 0, 1.5], [9, 0, 3], [12, 0, 0.5]]
    boxes = Boxes(centers, np.ones((6, 3)), labels=["crate"] * 5 + ["Mug"])
    filled = [random.uniform(-0.5, 0.5, (200, 3)) + centers[row] for row in (0, 1, 3, 5)]
    floor = random.uniform([-2, -2, 0], [14, 2, 0], (5000, 3))
    index, book = (
        PointIndex(np.vstack([*filled, floor])),
        ClassBook((ClassInfo("mug", size=(0.1, 0.1, 0.1)),)),
    )
    assert problems(boxes, index, book) == [
        [],
        ["duplicate"],
        ["duplicate"],
        ["floating"],
        ["empty"],
        ["odd size"],
    ]


def test_a_comparison_matches_each_box_once_and_by_class():
    ours = cubes(0, 0.1, 5, 10).changed(labels=["a", "a", "B", "a"])
    hits, missed = compare(ours, cubes(0.1, 5, 10, 20).changed(labels=["a", "b", "c", "a"]))
    assert (hits.tolist(), missed.tolist()) == (
        [False, True, True, False],
        [False, False, True, True],
    )


@given(GENERATORS)
def test_rough_overlaps_are_exact_for_boxes_that_are_square_to_each_other(random):
    yaws = random.uniform(-3, 3) + random.integers(4, size=5) * np.pi / 2
    boxes = Boxes(random.uniform(-1, 1, (5, 3)), random.uniform(0.2, 3, (5, 3)), yaws)
    np.testing.assert_allclose(boxes.rough_overlaps(boxes, 0), overlaps(boxes, boxes), atol=1e-4)


def test_interpolation_turns_the_short_way_and_spares_what_a_person_decided():
    first, last = (
        Document()
        .adding(cubes(0, 4).changed(yaws=[3.0, -3.0]))
        .changing({key: {"attributes": {"track_id": "7"}} for key in (1, 2)})
        .annotations
    )
    between = tracks.interpolated({0: first, 4: last})
    assert list(between) == [1, 2, 3] and between[2].center[0] == 2 and abs(between[2].yaw) > 3.14

    once = tracks.with_tracked(Document().adding(cubes(2, 9), "model"), [between[2]], 1)
    assert [(e.origin, e.center[0]) for e in once.annotations] == [
        ("model", 9),
        ("interpolated", 2),
    ]
    for decided in (once.editing(3, label="mine"), once.deleting(3)):
        assert tracks.with_tracked(decided, [between[2]], 1) == decided
    (joined,) = tracks.with_tracked(Document().adding(cubes(2.1)), [between[2]], 1).annotations
    assert (joined.center[0], tracks.track_of(joined)) == (2.1, "7")


def test_kitti_boxes_project_into_their_rectangles(shared):
    (shot,) = find_shots(shared / "data/kitti/velodyne/000134.bin")
    path = shared / "data/kitti/label_2/000134.txt"
    pixels, _ = shot.project_lines(read_labels(path, "kitti").corners()[0])
    np.testing.assert_allclose(
        [*pixels.min(0), *pixels.max(0)], np.float64(path.read_text().split()[4:8]), atol=3
    )


def test_tracks_outlast_a_detection_stay_apart_and_spare_other_classes():
    document = Document().adding(cubes(0, 5, label="car"), "carried")
    changes = {k: {"attributes": {"track_id": 1e6 + k}, "state": "predicted"} for k in (1, 2)}
    document = document.changing(changes)
    assert list(map(tracks.track_of, document.annotations)) == ["1000001", "1000002"]
    assert document.with_predictions(cubes(0.1), "model") == document
    tree = Document().adding(cubes(0, label="tree"))
    both = tracks.with_tracked(tree, document.annotations[:1], 1)
    assert both.annotations[0] == tree.annotations[0] and both.boxes().labels == ["tree", "car"]
