import numpy as np
import pytest

from boxwright import Boxes
from boxwright_core.engine.kitti_evaluation import evaluate_kitti
from tests.labels.examples import calibration


def label(y, name="Car", truncated=0, occluded=0, pixels=50):
    return f"{name} {truncated} {occluded} 0 0 100 9 {100 + pixels} 2 2 4 {-y} 1 20 {-np.pi / 2}\n"


def found(y, score=0.5, name="Car", x=20, z=0):
    return [x, y, z, 4, 2, 2, 0], name, score


@pytest.fixture
def scored(folder):
    (folder.parent / "calib/a.txt").write_text(calibration())

    def score(labels, detections, view="3d", iou=0.7, name="Car", more=()):
        (path := folder / "a.txt").write_text("".join(labels))
        frames = [Boxes.from_rows(*zip(*each, strict=True)) for each in (detections, *more) if each]
        frames += [frames[0][:0]] * sum(not each for each in more)
        return evaluate_kitti((boxes, path) for boxes in frames).score(name, view, iou)

    return score


def test_difficulties(scored):
    moderate = [label(3, pixels=40), label(6, occluded=1), label(9, truncated=0.3)]
    hard = [label(-3, occluded=2), label(-6, truncated=0.5)]
    never = [label(12, pixels=25), label(-9, occluded=3), label(-12, truncated=0.51)]
    score = scored([label(0), *moderate, *hard, *never], [found(0), found(-3, 0.9), found(12, 0.9)])
    assert score.objects == (1, 4, 6)
    assert score.average_precision == (1, 10 / 40, 13 / 40)


@pytest.mark.parametrize(
    ("other", "detection", "precision"),
    [
        (label(5, "Van"), found(5, 0.9), 1),
        (label(5, "Truck"), found(5, 0.9), 0.5),
        ("", found(5, 0.9), 0.5),
        ("", found(5, 0.1), 1),
        ("", found(0.1, 0.9), 1),  # whichever is surer is the hit, and the other comes after it
        ("", found(5, 0.9, "Cyclist"), 1),
        ("", found(5, 0.9, x=70), 1),
        ("", found(5, 0.9, x=-20), 1),
        ("", found(40, 0.9), 1),
    ],
)
def test_what_counts_as_a_false_alarm(scored, other, detection, precision):
    assert scored([label(0), other], [found(0), detection]).average_precision[1] == precision


def test_a_sitting_person_is_a_pedestrians_neighbour(scored):
    labels = [label(0, "Pedestrian"), label(5, "Person_sitting")]
    detections = [found(0, name="pedestrian"), found(5, 0.9, "pedestrian")]
    assert scored(labels, detections, iou=0.5, name="Pedestrian").average_precision == (1, 1, 1)


def test_views_and_overlaps(scored):
    lifted = [found(0, z=0.5)]  # an IoU of 0.6
    cases = (("bev", 0.7), ("3d", 0.7), ("3d", 0.5))
    assert [scored([label(0)], lifted, *case).average_precision[0] for case in cases] == [1, 0, 1]


def test_many_objects_are_sampled_as_the_benchmark_does(scored):
    """21 hits of 50: the benchmark also counts the point at 17/40, which is past their recall."""
    score = scored([label(0)], [found(0)], more=[[found(0)]] * 20 + [[]] * 29)
    assert score.average_precision[0] == 17 / 40


def test_a_difficulty_with_no_objects_has_no_score(scored):
    assert scored([label(0, occluded=2)], [found(0)]).average_precision == (None, None, 1)
