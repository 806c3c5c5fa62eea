"""The fixtures as checkpoint files, with what the authors' code computed from them."""

import argparse
import json
from pathlib import Path

import msgspec
import numpy as np
import pytest
import torch

from boxwright_core.engine.devices import choose_device
from boxwright_core.models.family import Targets
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import config_of, read_weights
from tests.parity.fixtures.seeded_weights import seeded_tensor

FIXTURES = Path(__file__).parent / "fixtures"
COORDINATES, FEATURES = 2e-4, 5e-4
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=NO_GPU)]
EXTRAS = {
    "config": argparse.Namespace(sampling="kps", nhead=8),
    "meta": {},
    "instance_acc": np.float64(0.9),
    "class_avg_iou": np.float32(0.5),
}


def checkpoint_of(name):
    listed = json.loads((FIXTURES / name / "weights.json").read_text())
    entries, wrapper = listed["tensors"], listed["checkpoint"]
    state = {e["key"]: torch.from_numpy(seeded_tensor(e["key"], e["shape"])) for e in entries}
    others = {key: EXTRAS.get(key, 1) for key in wrapper["other_entries"]}
    return {wrapper["state_dict_at"]: state, **others}


class Case:
    def __init__(self, name, device, folder):
        self.name, self.device, self.folder = name, device, FIXTURES / name
        self.settings = json.loads((self.folder / "config.json").read_text())
        self.given = np.load(FIXTURES / self.settings["input"]["file"])
        self.expected = dict(np.load(self.folder / "io.npz"))
        self.path = folder / "checkpoint.pth"
        torch.save(checkpoint_of(name), self.path)
        self.choices = {"heading": "anticlockwise"} if name == "mmdet3d_votenet_sunrgbd" else {}
        self.weights = read_weights(self.path, self.choices)
        self.family = find_model(self.weights.card.model).family()
        self.config = config_of(self.weights.card)
        self.points = self.put(self.given["points"])

    def put(self, array):
        return torch.from_numpy(np.asarray(array))[None].to(self.device)

    def forward(self, points=None, *, gradients=False, **changes):
        network = self.family.network(msgspec.structs.replace(self.config, **changes))
        network.load_state_dict(self.weights.tensors)
        network.to(choose_device(self.device)).eval()
        with torch.set_grad_enabled(gradients):
            return network(self.points if points is None else points)

    def check(self, name, batch, tolerance=0):
        expected = self.expected[name]
        found = batch[0].numpy(force=True)[: len(expected) if name.endswith("_head") else None]
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, err_msg=name)

    def check_backbone(self, seeds):
        self.check("sa1_indices", seeds.picks)
        for number, level in enumerate(seeds.levels, 1):
            self.check(f"sa{number}_groups_head", level.groups[0].indices)
            self.check(f"sa{number}_features_head", level.features, FEATURES)
        self.check("seed_indices", seeds.indices)
        self.check("seed_xyz", seeds.xyz)
        self.check("seed_features_head", seeds.features, FEATURES)

    def targets(self, rows=None):
        """The original VoteNet pads its targets to 64 `rows`, at the origin."""
        count = len(self.given["gt_boxes"])
        spare = (rows or count) - count
        size = self.config.mean_sizes[0] if rows else (1, 1, 1)  # its padding has no residual
        padding = np.tile([0, 0, 0, *size, 0], (spare, 1))
        boxes = np.vstack([self.given["gt_boxes"], padding], dtype=np.float32)
        classes = np.pad(self.given["gt_labels"], (0, spare)).astype(np.int64)
        return Targets(*map(self.put, (boxes, classes, np.arange(len(boxes)) < count, True)))

    def check_losses(self, found):
        expected = json.loads((self.folder / "loss.json").read_text())["terms"]
        for name in filter(lambda name: name.endswith("loss"), expected):
            assert float(found[name]) == pytest.approx(expected[name], rel=1e-4, abs=1e-4), name


def cases(*names):
    @pytest.fixture(scope="module", params=names)
    def case(request, device, tmp_path_factory):
        made = Case(request.param, device, tmp_path_factory.mktemp("weights"))
        yield made
        made.path.unlink()

    return case


def assert_same_boxes(found, expected):
    difference = np.asarray(found) - expected
    difference[:, 3:6] = np.asarray(found)[:, 3:6] - np.abs(expected[:, 3:6])
    difference[:, 6] = np.sin(difference[:, 6] / 2) * 2
    np.testing.assert_allclose(difference, 0, atol=COORDINATES)
