"""Boxwright's VoteNet against what the original authors' code computed."""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import pytest
import torch

import boxwright
from boxwright_core.engine.devices import choose_device
from boxwright_core.engine.evaluation import evaluate, overlaps
from boxwright_core.engine.suppression import EMPTY, suppress
from boxwright_core.models.cards import Suppression
from boxwright_core.models.family import Targets
from boxwright_core.models.table import find_model
from boxwright_core.models.votenet.decoding import decode
from boxwright_core.models.votenet.loss import VoteGoals, loss
from boxwright_core.models.votenet.network import VoteNet
from boxwright_core.models.weights import config_of, read_weights
from tests.parity.fixtures.seeded_weights import seeded_tensor

FIXTURES = Path(__file__).parent / "fixtures"
COORDINATES, FEATURES = 2e-4, 5e-4
no_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")


@dataclass
class Case:
    folder: Path
    checkpoint: Path
    device: str

    def __post_init__(self):
        self.settings = json.loads((self.folder / "config.json").read_text())
        self.room = np.load(FIXTURES / self.settings["input"]["file"])
        self.expected = np.load(self.folder / "io.npz")
        self.weights = read_weights(self.checkpoint, find_model("votenet"))
        self.config = config_of(self.weights.card)
        self.points = self.put(self.room["points"])

    def put(self, array):
        return torch.from_numpy(array)[None].to(self.device)

    def forward(self, *, gradients=False, **changes):
        network = VoteNet(msgspec.structs.replace(self.config, **changes))
        network.load_state_dict(self.weights.tensors)
        with torch.set_grad_enabled(gradients):
            return network.to(choose_device(self.device)).eval()(self.points)

    def check(self, name, batch, tolerance=0):
        expected = self.expected[name]
        found = batch[0].numpy(force=True)[: len(expected) if name.endswith("_head") else None]
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, err_msg=name)


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=no_gpu)])
def device(request):
    return request.param


@pytest.fixture(scope="module", params=["votenet_scannet", "votenet_sunrgbd"])
def case(request, device, tmp_path_factory):
    folder = FIXTURES / request.param
    entries = json.loads((folder / "weights.json").read_text())["tensors"]
    state = {e["key"]: torch.from_numpy(seeded_tensor(e["key"], e["shape"])) for e in entries}
    path = tmp_path_factory.mktemp("weights") / "checkpoint.tar"
    torch.save(
        {"epoch": 1, "optimizer_state_dict": {}, "loss": 1.0, "model_state_dict": state}, path
    )
    return Case(folder, path, device)


def assert_same_boxes(found, expected):
    difference = found - expected
    difference[:, 6] = np.sin(difference[:, 6] / 2) * 2
    np.testing.assert_allclose(difference, 0, atol=COORDINATES)


@pytest.mark.parametrize("gradients", [False, True], ids=["fast path", "trainable path"])
def test_every_stage(case, gradients):
    seeds, votes, clusters, head = case.forward(gradients=gradients)
    case.check("sa1_indices", seeds.levels[0].picks)
    for number, level in enumerate(seeds.levels, 1):
        case.check(f"sa{number}_groups_head", level.groups.indices)
        case.check(f"sa{number}_features_head", level.features, FEATURES)
    case.check("seed_indices", seeds.indices)
    for name, stage in (("seed", seeds), ("vote", votes), ("cluster", clusters)):
        case.check(f"{name}_xyz", stage.xyz, COORDINATES)
        case.check(f"{name}_features_head", stage.features, FEATURES)
    case.check("cluster_indices", clusters.picks)
    case.check("cluster_groups", clusters.groups.indices)
    case.check("head_raw", torch.cat(head, dim=2), FEATURES)


def test_clusters_sampled_among_votes(case):
    output = case.forward(cluster_sampling="vote_fps")
    case.check("votefps_cluster_indices", output.clusters.picks)
    case.check("votefps_head_raw", torch.cat(output.head, dim=2), FEATURES)


def test_decoding_and_suppression(case):
    proposals = decode(case.forward(), case.config)
    assert_same_boxes(proposals.boxes[0].cpu().numpy(), case.expected["boxes"])
    case.check("objectness", proposals.objectness, COORDINATES)
    case.check("class_probs", proposals.class_probabilities, COORDINATES)
    for name, within_class, least in (("keep", True, 0.05), ("demo_keep", False, 0.5)):
        rules = Suppression(by_bounds=True)
        winners, _ = suppress(proposals, case.points[..., :3], rules, within_class=within_class)
        case.check("nonempty", winners != EMPTY)
        kept = (winners.cpu() == torch.arange(256)) & (proposals.objectness.cpu() > least)
        case.check(name, kept.nonzero().T[1:])


def test_from_a_file_through_detect(case):
    model = boxwright.load_model("votenet", case.checkpoint, case.device)
    scene, expected = boxwright.Scene(case.room["points"][:, :3]), case.expected
    assert model.classes == tuple(case.settings["classes"])

    boxes = model.detect(scene, min_score=0)
    rows = np.linalg.norm(boxes.centers[:, None] - expected["boxes"][:, :3], axis=2).argmin(axis=1)
    assert_same_boxes(boxes.rows(), expected["boxes"][rows])
    # The original's survivors, less those that are another class's box of the same object.
    assert set(rows[expected["objectness"][rows] > 0.05]) <= set(expected["keep"])
    dropped = boxwright.Boxes.from_rows(expected["boxes"][np.setdiff1d(expected["keep"], rows)])
    assert (overlaps(dropped.axis_aligned(), boxes.axis_aligned()).max(axis=1) > 0.6).all()
    probabilities = expected["class_probs"][rows]
    assert boxes.labels == [model.classes[index] for index in probabilities.argmax(axis=1)]
    scores = expected["objectness"][rows] * probabilities.max(axis=1)
    np.testing.assert_allclose(boxes.scores, scores, atol=COORDINATES)

    every = model.detect_per_class(scene)
    classes = np.array([model.classes.index(name) for name in every.labels])
    ours = np.lexsort([every.centers[:, 0], classes])
    theirs = np.lexsort([expected["final_boxes"][:, 0], expected["final_labels"]])
    assert_same_boxes(every.rows()[ours], expected["final_boxes"][theirs])
    np.testing.assert_allclose(every.scores[ours], expected["final_scores"][theirs], atol=2e-4)


def test_every_term_of_the_loss(case):
    output, given = case.forward(gradients=True), np.load(case.folder / "loss.npz")
    count = len(case.room["gt_boxes"])
    spare = [0, 0, 0, *case.config.mean_sizes[0], 0]  # the original pads its targets with zeros
    boxes = np.vstack([case.room["gt_boxes"], [spare] * (64 - count)], dtype=np.float32)
    classes = np.pad(case.room["gt_labels"], (0, 64 - count)).astype(np.int64)
    targets = Targets(*map(case.put, (boxes, classes, np.arange(64) < count, np.array(True))))
    offsets = case.put(given["seed_vote_targets"].reshape(-1, 3, 3))
    allowed = case.put(given["seed_vote_mask"][:, None].repeat(3, axis=1) > 0)
    terms = loss(
        output, targets, case.config, VoteGoals(output.seeds.xyz[:, :, None] + offsets, allowed)
    )

    expected = json.loads((case.folder / "loss.json").read_text())["terms"]
    assert terms.keys() == {name for name in expected if name.endswith("loss")}
    for name, value in terms.items():
        assert value.item() == pytest.approx(expected[name], rel=1e-4, abs=1e-4), name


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
