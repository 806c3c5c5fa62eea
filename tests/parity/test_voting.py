"""VoteNet and BRNet, stage by stage, against what their authors' code computed."""

import numpy as np
import pytest
import torch

from boxwright_core.engine.suppression import EMPTY, filled, suppress
from boxwright_core.models.brnet.network import boxes_from
from boxwright_core.models.cards import Suppression
from boxwright_core.models.votenet.loss import VoteGoals
from tests.parity.cases import COORDINATES, FEATURES, assert_same_boxes, cases

ORIGINALS = ("votenet_scannet", "votenet_sunrgbd")
case = cases(
    *ORIGINALS, *(f"mmdet3d_{name}" for name in ORIGINALS), "brnet_scannet", "brnet_sunrgbd"
)
original = cases(*ORIGINALS)
MMDET3D_TERMS = {
    "vote_loss": ("vote_loss", 10),
    "objectness_loss": ("objectness_loss", 5),
    "semantic_loss": ("sem_cls_loss", 1),
    "center_loss": ("center_loss", 10),
    "dir_class_loss": ("heading_cls_loss", 1),
    "dir_res_loss": ("heading_reg_loss", 10),
    "size_class_loss": ("size_cls_loss", 1),
    "size_res_loss": ("size_reg_loss", 10),
}


@pytest.mark.parametrize("gradients", [False, True], ids=["fast path", "trainable path"])
def test_every_stage(case, gradients):
    output = case.forward(gradients=gradients)
    seeds, votes, picks, clusters = output.ballot
    case.check_backbone(seeds)
    for name, level in (("vote", votes), ("cluster", clusters)):
        case.check(f"{name}_xyz", level.xyz, COORDINATES)
        case.check(f"{name}_features_head", level.features, FEATURES)
    case.check("cluster_indices", picks)
    case.check("cluster_groups", clusters.groups[0].indices)
    if case.name.startswith("brnet"):
        check_back_tracing(case, output)
    elif case.name.startswith("mmdet3d"):
        objectness, *box, classes = output.head
        case.check("cls_raw", torch.cat([objectness, classes], dim=2), FEATURES)
        case.check("reg_raw", torch.cat(box, dim=2), FEATURES)
    else:
        case.check("head_raw", torch.cat(output.head, dim=2), FEATURES)


def check_back_tracing(case, output):
    def by_cluster(values):
        return values.unflatten(1, (-1, 12))

    case.check("proposal_cls_raw", output.rays.objectness, FEATURES)
    case.check("proposal_reg_raw", torch.cat(output.rays[1:], dim=2), FEATURES)
    case.check("proposal_distances", output.first.distances, COORDINATES)
    boxes = boxes_from(output.first, output.ballot.clusters.xyz, 0.1)
    assert_same_boxes(boxes[0].numpy(force=True), case.expected["proposal_boxes"])
    points, features, (groups,) = output.representatives
    case.check("rep_points", by_cluster(points), COORDINATES)
    case.check("rep_groups", by_cluster(groups.indices))
    case.check("rep_ball_empty", by_cluster(groups.counts == 0))
    case.check("rep_features_head", by_cluster(features), FEATURES)
    case.check("revisit_features_head", output.revisited, FEATURES)
    case.check("refine_cls_raw", output.corrections.class_logits, FEATURES)
    case.check("refine_reg_raw", torch.cat(output.corrections[:2], dim=2), FEATURES)
    case.check("refined_distances", output.refined.distances, COORDINATES)


def test_decoding_and_suppression(case):
    proposals = case.family.decode(case.forward(), case.config)
    assert_same_boxes(proposals.boxes[0].cpu(), case.expected["boxes"])
    case.check("objectness", proposals.objectness, COORDINATES)
    case.check("class_probs", proposals.class_probabilities, COORDINATES)
    rules = case.weights.card.suppression
    winners, _ = suppress(
        proposals, filled(proposals, case.points[..., :3], rules), rules, within_class=True
    )
    case.check("nonempty", winners != EMPTY)
    case.check("keep", survivors(winners, proposals, 0.05))


def test_the_original_demo_and_clusters_sampled_among_votes(original):
    proposals = original.family.decode(original.forward(), original.config)
    rules = Suppression(by_bounds=True)
    winners, _ = suppress(proposals, filled(proposals, original.points[..., :3], rules), rules)
    original.check("demo_keep", survivors(winners, proposals, 0.5))
    output = original.forward(cluster_sampling="vote_fps")
    original.check("votefps_cluster_indices", output.ballot.picks)
    original.check("votefps_head_raw", torch.cat(output.head, dim=2), FEATURES)


def survivors(winners, proposals, least):
    kept = (winners.cpu() == torch.arange(256)) & (proposals.objectness.cpu() > least)
    return kept.nonzero().T[1:]


def test_every_term_of_the_loss(case):
    output, given = case.forward(), np.load(case.folder / "loss.npz")
    offsets = case.put(given["seed_vote_targets"].reshape(-1, 3, 3))
    allowed = case.put(given["seed_vote_mask"][:, None].repeat(3, axis=1) > 0)
    goals = VoteGoals(output.ballot.seeds.xyz[:, :, None] + offsets, allowed)
    targets = case.targets(64 if case.name in ORIGINALS else None)
    terms = case.family.loss(output, targets, case.config, goals)
    if case.name.startswith("mmdet3d"):
        total, terms = terms["loss"], {k: terms[n] * w for k, (n, w) in MMDET3D_TERMS.items()}
        assert total.item() == pytest.approx(sum(terms.values()).item())
    case.check_losses(terms)
