"""PointNet and PointNet++ against what yanx27's code computed."""

import numpy as np
import pytest

import boxwright
from boxwright_core.engine.inputs import ModelInput
from boxwright_core.engine.pieces import Room, object_columns
from tests.parity.cases import FIXTURES, Case, cases

TOLERANCE = 3e-4
MODELS = {
    "pointnet_cls": "pointnet",
    "pointnet2_cls_ssg": "pointnet2-ssg",
    "pointnet2_cls_msg": "pointnet2-msg",
    "pointnet2_part_seg_msg": "pointnet2-parts",
    "pointnet2_sem_seg": "pointnet2-scene",
}
case = cases(*MODELS)


def columns(case):
    points, spec = case.given["points"], case.weights.card.input
    kinds = np.tile([kind == "Chair" for kind in spec.categories], (len(points), 1))
    xyz, rest = points[:, :3], points[:, 3:]
    given = {"xyz": xyz, "normals": rest, "colors": rest[:, :3], "place": rest[:, 3:]}
    return np.hstack([xyz, *(given.get(name, kinds) for name in spec.features)], dtype=np.float32)


@pytest.mark.parametrize("gradients", [False, True], ids=["fast path", "trainable path"])
def test_every_stage(case, gradients):
    assert case.weights.card.model == MODELS[case.name]
    output = case.forward(case.put(columns(case)), gradients=gradients)
    case.check("log_probs", case.family.decode(output, case.config)[0], TOLERANCE)
    if case.name == "pointnet_cls":
        case.check("input_transform", output.input_transform, TOLERANCE)
        case.check("feature_transform", output.feature_transform, TOLERANCE)
        case.check("global_feature", output.summary, TOLERANCE)
        return
    case.check("sa1_indices", output.seeds.picks)
    for number, level in enumerate(output.seeds.levels, 1):
        case.check(f"sa{number}_features_head", level.features, TOLERANCE)
        for scale, groups in enumerate(level.groups):
            case.check(f"sa{number}_scale{scale}_groups_head", groups.indices)
    if case.config.backbone.propagations:
        case.check("fp1_features_head", output.seeds.features, TOLERANCE)


@pytest.mark.parametrize("name", ["pointnet_cls", "pointnet2_cls_ssg"])
def test_from_a_file_through_classify(name, tmp_path):
    case = Case(name, "cpu", tmp_path)
    x, y, z = case.given["raw_xyz"].T  # ModelNet has y up
    model = boxwright.load_model(MODELS[name], case.path, "cpu")
    scores = model.trace(boxwright.Scene(np.column_stack([x, -z, y])))["classes"].items.scores
    np.testing.assert_allclose(np.log(scores), case.expected["log_probs"], atol=TOLERANCE)


def test_blocks_are_made_as_the_authors_make_them(tmp_path):
    case = Case("pointnet2_sem_seg", "cpu", tmp_path)
    xyz = np.vstack([case.given["raw_xyz"], [0, 0, 0], case.given["room_max"]])
    sample = ModelInput(np.column_stack([xyz, xyz[:, 2]]), np.arange(len(xyz)), np.eye(4))
    room, spec = Room(sample, case.given["raw_rgb"]), case.weights.card.input
    found = room.block_columns(np.arange(4096), case.given["block_centre_xy"], spec)
    np.testing.assert_allclose(found, columns(case), atol=1e-6)


def test_objects_are_made_as_the_authors_make_them(tmp_path):
    shape = np.load(FIXTURES / "inputs" / "shape_2048.npz")
    x, y, z = shape["raw_xyz"].T
    spec = Case("pointnet2_cls_msg", "cpu", tmp_path).weights.card.input
    found, _ = object_columns(np.column_stack([x, -z, y]), spec, None)
    np.testing.assert_allclose(found[:, :3], shape["points"][:, :3], atol=1e-6)
    assert np.median(np.abs((found[:, 3:] * shape["points"][:, 3:]).sum(axis=1))) > 0.9
