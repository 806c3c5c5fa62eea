"""Links against the computation, and the causes of misses."""

import numpy as np
import pytest
import torch

import boxwright
from boxwright import Boxes, Scene
from boxwright_core.engine.evaluation import evaluate
from boxwright_core.engine.inputs import prepare
from boxwright_core.engine.scoring import read_example, score
from boxwright_core.explaining.ancestry import RIVAL, ancestry
from boxwright_core.explaining.disagreements import disagreements
from boxwright_core.explaining.misses import why_missed
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.models.table import models_for
from boxwright_core.trace import HAS_POINTS, SCENE, Balls, Links, Points, Stage, Trace
from boxwright_core.transforms import transform_points, translation, turn_about_z

PUBLIC_KEYS = {
    "votenet": {"seeds", "votes", "clusters", "proposals", "boxes"},
    "brnet": {"seeds", "votes", "clusters", "representative", "proposals", "boxes"},
    "groupfree": {"seeds", "candidates", "decoder-1", "decoder-6", "boxes"},
    "std": {"foreground", "anchors", "proposals", "pool", "boxes"},
}


@pytest.fixture(scope="module", params=models_for("detect"), ids=lambda model: model.id)
def run(request, rooms, streets):
    scene = find_labelled_scans(rooms if request.param.place == "rooms" else streets)[1].scene()
    scene = Scene(transform_points(translation([900, 0, 0]) @ turn_about_z(0.4), scene.points))
    model = boxwright.load_model(request.param.id, device="cpu")
    return model, scene, model.trace(scene)


def test_every_link_holds_and_the_last_stage_is_what_detect_gives(run):
    model, scene, trace = run
    found, keys = model.detect(scene), [stage.key for stage in trace.stages]
    assert PUBLIC_KEYS[model.card.model] <= set(keys) and trace.boxes.labels == found.labels != []
    np.testing.assert_array_equal(trace.boxes.rows(), found.rows())
    for number, stage in enumerate(trace.stages):
        assert stage.links and all(len(v) == len(stage.items) for v in stage.values.values())
        for links in stage.links:
            assert links.source in (SCENE, *keys[:number])
            source = Points(scene.points) if links.source == SCENE else trace[links.source].items
            items, sources = links.pairs.T
            gaps = np.linalg.norm(stage.items.centers[items] - source.centers[sources], axis=1)
            if links.kind == "attends":
                np.testing.assert_allclose(np.bincount(items, links.weights), 1, atol=1e-4)
            elif links.kind == "picked" and isinstance(stage.items, Points):
                assert gaps.max() < 1e-4
            elif links.kind == "grouped" and isinstance(stage.items, Balls):
                assert gaps.max() < stage.items.radius + 1e-4


def test_a_box_has_ancestors_at_every_stage_and_on_its_object(run):
    _, scene, trace = run
    lit = ancestry(trace, "boxes", np.array([0]))
    picked, beaten = trace.stages[-1].links
    proposals = lit.strengths[picked.source]
    assert np.flatnonzero(proposals == 1).tolist() == [picked.pairs[0, 1]]
    assert set(np.flatnonzero(proposals == RIVAL)) == set(beaten.pairs[beaten.pairs[:, 0] == 0, 1])
    assert all(lit.strengths[key].any() for key in PUBLIC_KEYS[run[0].card.model] - {"decoder-6"})
    assert trace.boxes[0].holds(scene.points[lit.scene_rows], 0.6).mean() > 0.6


def test_each_vote_is_its_seed_plus_the_networks_offset(detector, rooms):
    scene, offsets = find_labelled_scans(rooms)[1].scene(), []
    hook = detector._network.voting.mlp.register_forward_hook(lambda *call: offsets.append(call[2]))
    trace = detector.trace(scene)
    hook.remove()
    turn = prepare(scene, detector.card.input).file_from_model[:3, :3]
    votes, seeds = trace["votes"].links[0].pairs.T
    moved = trace["seeds"].items.centers[seeds] + torch.cat(offsets)[..., :3][0].numpy() @ turn.T
    np.testing.assert_allclose(trace["votes"].items.centers[votes], moved, atol=1e-5)


CHAIR = Boxes([[0, 0, 0.5]], [[1, 1, 1]], labels=["chair"])
ON_THE_CHAIR = np.random.default_rng(0).uniform(-0.4, 0.4, (50, 3)) + CHAIR.centers
FAR = [5.0, 0, 0.5]


def story(
    seed=(0.4, 0, 0.5),
    vote=(0.1, 0, 0.5),
    is_gathered=True,
    size=1.0,
    label="chair",
    score=0.9,
    has_points=1.0,
    is_beaten=False,
):
    """One seed with all that comes of it, beside a table's."""
    seeds = Stage(
        "a",
        "Seeds",
        "",
        Points(np.array([FAR, seed])),
        {},
        (Links.one_each(SCENE, "picked", np.arange(2)),),
    )
    votes = Stage("b", "Votes", "", Points(np.array([FAR, vote])), {}, (Links.row_by_row(seeds),))
    count = 1 + is_gathered
    members = Links.one_each("b", "grouped", np.arange(count))
    clusters = Stage("c", "Clusters", "", Balls(votes.items.centers[:count], 0.3), {}, (members,))
    table = [0.9, 0, 0.5] if is_beaten else FAR
    boxes = Boxes([table, vote], [[1, 1, 1], [size] * 3], None, ["table", label], [0.95, score])
    filled = {HAS_POINTS: np.array([1.0, has_points])[:count]}
    proposals = Stage("d", "Proposals", "", boxes[:count], filled, (Links.row_by_row(clusters),))
    kept = np.arange(count if has_points and not is_beaten else 1)
    beaten = Links("d", "grouped", np.array([[0, 1]] * is_beaten, int).reshape(-1, 2))
    last = Stage("e", "Boxes", "", boxes[kept], {}, (Links.one_each("d", "picked", kept), beaten))
    return Trace((seeds, votes, clusters, proposals, last))


@pytest.mark.parametrize(
    ("change", "cause", "stage", "words", "has_remedy"),
    [
        ({}, None, "e", "chair at 90%", False),
        ({"seed": (2, 0, 0.5), "vote": (2, 0, 0.5)}, "no seeds", "a", "nearest is 2.00 m", False),
        ({"vote": (1.5, 0, 0.5)}, "votes scattered", "b", "median of 1.50 m", False),
        ({"is_gathered": False}, "no cluster near", "b", "nearest is 5.00 m", False),
        ({"size": 0.5}, "poor fit", "d", "only 0.12", False),
        ({"score": 0.12}, "low score", "e", "chair at 12%", True),
        ({"has_points": 0.0}, "too few points", "d", "IoU of 0.82", True),
        ({"is_beaten": True}, "suppressed", "e", "table at 95% by 0.11", True),
        ({"label": "sofa"}, "wrong class", "e", "as sofa at 90%", True),
    ],
)
def test_each_cause_of_a_miss(change, cause, stage, words, has_remedy):
    verdict = why_missed(story(**change), CHAIR, ON_THE_CHAIR, 0.3)
    assert (verdict.cause, verdict.stage) == (cause, stage) and words in verdict.sentence
    assert (verdict.remedy.labels if verdict.remedy else []) == ["chair"] * has_remedy


def test_a_label_in_thin_air_has_too_few_points():
    verdict = why_missed(story(vote=FAR), CHAIR, ON_THE_CHAIR[:2], 0.3)
    assert (verdict.cause, verdict.sentence) == (
        "too few points",
        "The scan has only 2 points there.",
    )


def test_the_misses_that_get_a_cause_are_those_that_scoring_counts(detector, rooms):
    examples, causes = [read_example(scan) for scan in find_labelled_scans(rooms)], []
    explained = score(
        detector, examples, on_miss=lambda label, verdict: causes.append(verdict.cause)
    )
    assert explained == score(detector, examples)
    usual = evaluate((detector.detect(scene), boxes) for scene, boxes, _ in examples)
    missed = sum(one.objects * (1 - one.recall[0]) for one in usual.classes.values())
    assert len(causes) == round(missed) > 0 and None not in causes


def test_disagreements():
    places = np.array([[0, 0, 0], [3, 0, 0], [6, 0, 0], [9, 0, 0]])
    left = Boxes(places, np.ones((4, 3)), None, [*"aaaa"], [0.9, 0.8, 0.7, 0.6])
    right = Boxes(
        places + np.outer([0, 0, 0.45, 3], [1, 0, 0]), np.ones((4, 3)), None, [*"Abaa"], [0.5] * 4
    )
    assert [one[1:] for one in disagreements(left, right)] == [
        ("a 80%", "b 50%"),
        ("a 70%", "a 50%, another shape (IoU 0.38)"),
        ("a 60%", "nothing"),
        ("nothing", "a 50%"),
    ]
