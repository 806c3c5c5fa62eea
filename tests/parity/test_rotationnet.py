"""RotationNet's scoring of poses, and its targets, against what its authors' code computed."""

import numpy as np
import pytest
import torch

from boxwright_core.models.family import Labels
from boxwright_core.models.rotationnet import network
from boxwright_core.models.rotationnet.viewpoints import set_up
from tests.parity.cases import FIXTURES


@pytest.mark.parametrize("case", [1, 2, 3])
def test_poses_classes_targets_and_loss(case, device):
    given = np.load(FIXTURES / f"rotationnet_case{case}" / "io.npz")
    ours = set_up(case).candidates.tolist()
    order = [ours.index(row) for row in given["candidates"].tolist()]
    assert sorted(order) == list(range(len(ours)))

    objects, _, classes = given["pose_class_scores"].shape
    config = network.RotationNetConfig(classes, case)
    shape = (objects, config.viewpoints, config.viewpoints, classes + 1)
    logits = torch.from_numpy(given["network_output"]).view(shape).to(device)
    scores = network.pose_scores(logits, config)[:, order].cpu()
    np.testing.assert_allclose(scores, given["pose_class_scores"], rtol=0, atol=1e-3)
    assert scores.amax(2).argmax(1).tolist() == given["best_pose"].tolist()
    output = network.RotationNetOutput(None, logits, logits.new_zeros(classes, 3))
    predicted = network.decode(output, config).log_probabilities.argmax(1)
    assert predicted.tolist() == given["predicted_class"].tolist()

    truth = torch.from_numpy(given["true_class"]).long().to(device)
    poses = network.poses_for(logits, truth, config)[:, order].argmax(1)
    assert poses.tolist() == given["train_pose"].tolist()
    assert network.view_targets(logits, truth, config).tolist() == given["train_targets"].tolist()
    loss = network.loss(output, Labels(truth, None), config)["loss"]
    assert loss.item() == pytest.approx(given["train_loss"], rel=1e-4)


def test_a_missing_view_adds_nothing():
    logits, seen = torch.randn(2, 12, 12, 4, generator=torch.Generator().manual_seed(0)), [1, 2, 7]
    silent = logits * torch.isin(torch.arange(12), torch.tensor(seen))[:, None, None]
    partial = network.pose_scores(logits[:, seen], network.RotationNetConfig(3, views=(7, 1, 2)))
    torch.testing.assert_close(partial, network.pose_scores(silent, network.RotationNetConfig(3)))
