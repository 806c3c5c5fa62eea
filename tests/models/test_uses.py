"""What is particular to each model."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial import KDTree

import boxwright
from boxwright import Boxes, BoxwrightError, Scene
from boxwright_core.engine.evaluation import overlaps
from boxwright_core.engine.label_scoring import score_points
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.scenes.fields import Cloud
from boxwright_core.formats.scenes.mesh import Mesh
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.set_abstraction import Level
from boxwright_core.models.std.config import STDConfig
from boxwright_core.models.std.points_pool import PointsPool
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import read_weights
from boxwright_core.training.courses import COURSES
from boxwright_core.training.plan import Job
from boxwright_core.training.run import train
from boxwright_core.training.start import starting_weights
from boxwright_core.transforms import transform_points, translation, turn_about_z


@pytest.fixture(scope="module")
def room(rooms):
    scan = find_labelled_scans(rooms)[0]
    return scan.scene(), scan.boxes()


def test_std_finds_the_same_cars_all_round_at_any_height_and_intensity(streets):
    scene, model = find_labelled_scans(streets)[0].scene(), boxwright.load_model("std")
    found = model.detect(scene)[:6]
    moved = translation([0, 0, 1.7]) @ turn_about_z(2.5)
    again = model.detect(Scene(transform_points(moved, scene.points)), 0.1)
    assert len(found) == 6 and (overlaps(found.transformed(moved), again).max(axis=1) > 0.6).all()
    bright = model.detect(Scene(scene.points, intensity=scene.intensity * 255))[:6]
    np.testing.assert_array_equal(bright.rows(), found.rows())


def test_std_finds_nothing_on_bare_ground():
    ground = np.random.default_rng(0).uniform(-30, 30, (5000, 3)) * [1, 1, 0]
    assert len(boxwright.load_model("std").detect(Scene(ground))) == 0


def test_gradients_reach_exactly_the_points_that_are_pooled():
    config = STDConfig(voxel_widths=(8, 8), pool_margin=0)
    xyz = torch.tensor([[[0.1, 0.2, 0.0], [-0.7, 0.3, 0.4], [3.0, 0.0, 0.0]]])
    features = torch.randn(1, 3, 4, generator=torch.Generator().manual_seed(0), requires_grad=True)
    dense, _ = PointsPool(4, config).eval()(
        Level(xyz, features), torch.tensor([[[0, 0, 0, 2, 1, 1, 0.0]]])
    )
    dense.sum().backward()
    assert features.grad[0].any(1).tolist() == [True, True, False]
    assert dense.view(216, 8).any(1).sum() == 2


def test_group_free_attends_to_seeds_near_its_boxes(room):
    trace = boxwright.load_model("groupfree").trace(room[0])
    (attention,) = (links for links in trace["decoder-6"].links if links.kind == "attends")
    boxes, seeds = attention.pairs.T
    assert 0.2 < np.median(np.bincount(boxes, attention.weights)) <= 1.001
    gaps = trace["candidates"].items.centers[boxes] - trace["seeds"].items.centers[seeds]
    assert np.average(np.linalg.norm(gaps, axis=1), weights=attention.weights) < 1


def test_kps_nms_spreads_the_candidates(room):
    def crowded(sampling):
        model = boxwright.load_model("groupfree", sampling=sampling, candidates=64)
        centers = model.trace(room[0])["first-boxes"].items.centers
        return (np.linalg.norm(centers[:, None] - centers, axis=2) < 0.049).sum() - len(centers)

    assert crowded("kps_nms") == 0 < crowded("kps")


@pytest.mark.parametrize("views", [(), (0, 3, 6, 9)], ids=["all views", "four views"])
def test_rotationnet_turns_boxes_to_face_front_and_keeps_their_volumes(rooms, views):
    model, right = boxwright.load_model("rotationnet", views=views), []
    for scan in find_labelled_scans(rooms):
        truth = scan.boxes()
        truth = truth[np.isin(truth.labels, ["chair", "sofa", "bed"])]
        sideways = truth.facing(truth.rotations()[..., 1])
        found = model.classify(scan.scene(), sideways)
        assert (overlaps(found, truth).diagonal() > 0.999).all()
        right += list(np.cos(found.yaws - truth.yaws) > 0.99)
    assert np.mean(right) > 0.6


def test_a_classifier_takes_a_lone_object_an_empty_box_and_a_choice_of_classes(room):
    (scene, truth), model = room, boxwright.load_model("pointnet2-msg")
    bed = truth[truth.labels.index("bed")]
    own = np.abs((scene.points - bed.centers) @ bed.rotations()[0])
    assert model.classify(Scene(scene.points[(own <= bed.sizes / 2).all(axis=1)])).labels == ["bed"]
    empty = model.classify(scene, Boxes([[50, 0, 0]], [[1, 1, 1]], labels=["mine"]))
    assert (empty.labels, empty.scores[0]) == (["mine"], 0)
    assert len(model.classify(scene, truth[:0])) == 0
    assert set(model.classify(scene, truth, among=["Chair", "table"]).labels) <= {"chair", "table"}
    with pytest.raises(BoxwrightError, match="choose the classes from"):
        model.classify(scene, truth, among=["piano"])
    with pytest.raises(BoxwrightError, match="holds no points"):
        model.trace(scene, empty)


def test_the_critical_points_alone_give_pointnet_the_same_summary():
    model = boxwright.load_model("pointnet")
    points = torch.randn(
        1, 400, 3 + model.card.input.feature_count, generator=torch.Generator().manual_seed(0)
    )
    with torch.no_grad():
        output = model._network(points)
        deep = model._network.deep(
            model._network.local(
                torch.cat([points[..., :3] @ output.input_transform, points[..., 3:]], 2)
            )
            @ output.feature_transform
        )
    torch.testing.assert_close(deep[:, output.winners[0].unique()].amax(1), output.summary)


def test_a_backbone_is_borrowed_and_held_still(rooms, tmp_path):
    job = Job(
        rooms, tmp_path / "b.safetensors", {"steps": 2, "batch_size": 1}, "brnet", "votenet-rooms"
    )
    lender, learnt = boxwright.load_model("votenet"), boxwright.load_model("brnet", train(job).path)
    torch.testing.assert_close(
        learnt._network.backbone.state_dict(), lender._network.backbone.state_dict()
    )
    with pytest.raises(BoxwrightError, match="do not fit this STD"):
        train(Job(rooms, tmp_path / "s.safetensors", {"steps": 1}, "std", "votenet-rooms"))


def test_group_free_finds_the_same_boxes_wherever_the_origin_is(room):
    model, moved = boxwright.load_model("groupfree"), translation([1, 5, -1.3])
    found = model.detect(room[0])[:4]
    again = model.detect(Scene(transform_points(moved, room[0].points)), 0.1)
    assert len(found) == 4 and (overlaps(found.transformed(moved), again).max(axis=1) > 0.8).all()


def test_fine_tuning_at_another_size_is_refused():
    base = read_weights(locate_weights("groupfree-rooms"))
    with pytest.raises(BoxwrightError, match="do not fit"):
        starting_weights(
            find_model("groupfree"), {"Piano": np.ones(3)}, base, {"backbone_width": 2}, 0
        )


@pytest.mark.parametrize("model", ["pointnet-scene", "pointnet-parts"])
def test_a_segmenter_is_scored_on_the_vertices_of_a_mesh(rooms, model):
    scan, segmenter = find_labelled_scans(rooms)[0], boxwright.load_model(model)
    points = scan.scene().points
    triangles = KDTree(points).query(points, 3)[1]
    meshed = replace(scan, read=lambda _: Mesh(Cloud(points, None, None), triangles))
    as_mesh, as_points = (score_points(segmenter, [each]) for each in (meshed, scan))
    assert as_mesh.overall == pytest.approx(as_points.overall, abs=0.15)


@pytest.mark.parametrize("model", ["pointnet2-parts", "pointnet2-scene"])
def test_a_segmenter_learns_the_surface_of_a_mesh(rooms, model):
    scan, card = find_labelled_scans(rooms)[0], boxwright.load_model(model).card
    points = scan.scene().points
    mesh = Mesh(Cloud(points, None, None), KDTree(points).query(points, 3)[1])
    as_mesh, as_points = (
        np.concatenate([s.classes for s in COURSES[find_model(model).task].samples(each, card)])
        for each in (replace(scan, read=lambda _: mesh), scan)
    )
    assert np.isin(as_mesh, as_points).mean() > 0.99
    assert np.isin(as_points, as_mesh).mean() > 0.95


def test_std_proposes_no_more_boxes_than_it_has_anchors(streets):
    scene = find_labelled_scans(streets)[0].scene()
    trace = boxwright.load_model("std", proposals=500).trace(scene)
    counts = {stage.key: len(stage.items) for stage in trace.stages}
    assert counts["proposals"] == counts["anchors"] and counts["boxes"] > 0
