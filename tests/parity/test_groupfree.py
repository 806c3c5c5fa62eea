"""Group-Free-3D, stage by stage, against what its authors' code and mmdetection3d computed."""

import msgspec
import numpy as np
import pytest
import torch

from boxwright_core.engine.suppression import EMPTY, filled, suppress
from boxwright_core.models.groupfree.network import decode, decode_stages
from tests.parity.cases import COORDINATES, FEATURES, FIXTURES, assert_same_boxes, cases

case = cases(*sorted(path.name for path in FIXTURES.glob("*groupfree*")))
MMDET3D_TERMS = {
    "objectness_loss": ("objectness_loss", 1),
    "center_loss": ("center_loss", 10),
    "dir_class_loss": ("heading_cls_loss", 1),
    "dir_res_loss": ("heading_reg_loss", 10),
    "size_class_loss": ("size_cls_loss", 1),
    "size_res_loss": ("size_reg_loss", 10),
    "semantic_loss": ("sem_cls_loss", 1),
}


@pytest.fixture(scope="module")
def output(case):
    """In the fixture's order, since two candidates of nearly one score can trade places."""
    found = case.forward()
    picks, wanted = found.picks[0].cpu().numpy(), case.expected["candidate_indices"]
    assert sorted(picks) == sorted(wanted) and (picks == wanted).mean() > 0.9
    rows = picks.argsort()[wanted.argsort().argsort()]
    return found._replace(
        picks=found.picks[:, rows],
        origins=found.origins[:, rows],
        heads=type(found.heads)(*(part[:, :, rows] for part in found.heads)),
        queries=[query[:, rows] for query in found.queries],
    )


def stage_names(case):
    return ["proposal", *(f"layer{number}" for number in range(case.config.layers))]


def test_every_stage(case, output):
    case.check_backbone(output.seeds)
    case.check("seed_logits", output.seed_logits, FEATURES)
    case.check("candidate_xyz", output.origins)
    for number, queries in enumerate(output.queries):
        case.check(f"layer{number}_query_head", queries, FEATURES)
    boxes = decode_stages(output, case.config).boxes
    for stage, name in enumerate(stage_names(case)):
        assert_same_boxes(boxes[stage, 0].cpu(), case.expected[f"{name}_boxes"])
        objectness, *box, classes = (part[stage] for part in output.heads)
        if not case.name.startswith("mmdet3d"):
            case.check(f"{name}_head_raw", torch.cat([objectness, *box, classes], 2), FEATURES)
        elif f"{name}_cls_raw" in case.expected:
            case.check(f"{name}_cls_raw", torch.cat([objectness, classes], dim=2), FEATURES)
            case.check(f"{name}_reg_raw", torch.cat(box, dim=2), FEATURES)


def test_decoding_and_suppression(case, output):
    def winners_of(proposals):
        rules = case.weights.card.suppression
        has_points = filled(proposals, case.points[..., :3], rules)
        return suppress(proposals, has_points, rules, within_class=True).winners.cpu()

    proposals = decode(output, case.config)
    case.check("objectness", proposals.objectness, COORDINATES)
    case.check("class_probs", proposals.class_probabilities, COORDINATES)
    winners = winners_of(proposals)
    case.check("nonempty", winners != EMPTY)
    case.check("keep", (winners == torch.arange(winners.numel())).nonzero().T[1:])

    for name, order in case.settings.get("extra_stage_orders", {}).items():
        pooled = msgspec.structs.replace(case.config, pooled_layers=len(order))
        winners = winners_of(decode(output, pooled))[0]
        stages, rows = np.divmod(np.flatnonzero(winners == torch.arange(len(winners))), 256)
        places = np.array([order.index(stage) for stage in stage_names(case)[-len(order) :]])
        assert sorted(places[stages] * 256 + rows) == case.expected[f"{name}_keep"].tolist()


def test_every_term_of_the_loss(case, output):
    owners = case.put(case.given["point_instance"].astype(np.int64))
    owners = owners.gather(1, output.seeds.indices.long())
    terms, names = case.family.loss(output, case.targets(), case.config, owners), stage_names(case)
    found = dict(terms)
    if case.name.startswith("mmdet3d"):
        found["sampling_objectness_loss"] = 8 * terms["query_points_generation_loss"]
        terms = {k: terms[n] * w / len(names) for k, (n, w) in MMDET3D_TERMS.items()}
    for name, values in terms.items():
        if values.ndim:
            found |= {f"{stage}_{name}": value for stage, value in zip(names, values, strict=True)}
            found[f"sum_heads_{name}"] = values.sum()
    case.check_losses(found)
