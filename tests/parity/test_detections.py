"""Each published detector from its file to its boxes, and the scoring of boxes."""

import numpy as np

import boxwright
from boxwright_core.engine.devices import choose_device
from boxwright_core.engine.evaluation import evaluate, overlaps
from tests.parity.cases import COORDINATES, FIXTURES, assert_same_boxes, cases

case = cases(*sorted(path.parent.name for path in FIXTURES.glob("*/loss.json")))


def test_from_a_file_through_detect(case):
    model_id = case.name.removeprefix("mmdet3d_").split("_")[0]
    model = boxwright.load_model(model_id, case.path, case.device, **case.choices)
    scene, expected = boxwright.Scene(case.given["points"][:, :3]), case.expected
    assert model.classes == tuple(case.settings["classes"])

    boxes = model.detect(scene, min_score=0)
    gaps = np.linalg.norm(boxes.rows()[:, None, :6] - expected["boxes"][:, :6], axis=2)
    rows = gaps.argmin(axis=1)
    assert_same_boxes(boxes.rows(), expected["boxes"][rows])
    # The original's survivors, less those that are another class's box of the same object.
    least = case.settings["postprocess"]["objectness_above"]
    assert set(rows[expected["objectness"][rows] > least]) <= set(expected["keep"])
    dropped = boxwright.Boxes.from_rows(expected["boxes"][np.setdiff1d(expected["keep"], rows)])
    assert (overlaps(dropped.axis_aligned(), boxes.axis_aligned()).max(axis=1) > 0.6).all()
    probabilities = expected["class_probs"][rows]
    assert boxes.labels == [model.classes[index] for index in probabilities.argmax(axis=1)]
    scores = expected["objectness"][rows] * probabilities.max(axis=1)
    np.testing.assert_allclose(boxes.scores, scores, atol=COORDINATES)

    every, survivors = model.detect_per_class(scene), len(expected["keep"])
    assert len(every) == len(expected["final_boxes"])
    gaps = every.rows()[:survivors, None, :6] - expected["final_boxes"][:survivors, :6]
    order = np.linalg.norm(gaps, axis=2).argmin(axis=0)
    ours = (np.arange(len(model.classes))[:, None] * survivors + order).ravel()
    assert_same_boxes(every.rows()[ours], expected["final_boxes"])
    assert every[ours].labels == [model.classes[index] for index in expected["final_labels"]]
    np.testing.assert_allclose(every.scores[ours], expected["final_scores"], atol=COORDINATES)


def test_average_precision(device):
    choose_device(device)
    given = np.load(FIXTURES / "map_small" / "io.npz")
    found = boxwright.Boxes.from_rows(
        given["pred_boxes"], given["pred_labels"], given["pred_scores"]
    )
    truth = boxwright.Boxes.from_rows(given["gt_boxes"], given["gt_labels"])
    scans = [(given["pred_scene"] == scan, given["gt_scene"] == scan) for scan in range(5)]
    for ours, theirs in scans:
        ious = overlaps(found[ours], truth[theirs])
        np.testing.assert_allclose(ious, given["iou"][ours][:, theirs], rtol=0, atol=1e-6)
    result = evaluate((found[ours], truth[theirs]) for ours, theirs in scans)
    scores = result.classes.values()
    np.testing.assert_allclose([s.average_precision for s in scores], given["ap"].T, atol=1e-6)
    np.testing.assert_allclose([s.recall for s in scores], given["recall"].T, atol=1e-6)
    np.testing.assert_allclose(result.mean_average_precision, given["mean_ap"], atol=1e-6)
