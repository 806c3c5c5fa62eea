import msgspec
import numpy as np
import pytest
import torch

import boxwright
from boxwright import BoxwrightError, Scene
from boxwright_core.engine.evaluation import evaluate, overlaps
from boxwright_core.engine.scoring import read_example, score
from boxwright_core.engine.suppression import EMPTY, filled, suppress
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.models.cards import Suppression
from boxwright_core.models.family import Proposals
from boxwright_core.models.set_abstraction import Level, LevelSpec, SetAbstraction
from boxwright_core.models.votenet import FAMILY
from boxwright_core.models.votenet.network import VoteNet
from boxwright_core.transforms import transform_points, translation, turn_about_z
from boxwright_resources import SAMPLE_ROOM, SAMPLE_ROOM_BOXES, WEIGHTS_FOLDER


@pytest.fixture(scope="module")
def examples(rooms):
    return [read_example(scan) for scan in find_labelled_scans(rooms)]


def test_the_bundled_weights_find_furniture(detector, examples):
    assert score(detector, examples).mean_average_precision[0] > 0.5


@pytest.mark.parametrize("degrees", [17, 45, 110])
def test_at_any_heading_and_offset(detector, examples, degrees):
    motion = translation([4e5, 5e6, 250]) @ turn_about_z(np.radians(degrees))
    result = evaluate(
        (
            detector.detect(Scene(transform_points(motion, scene.points)), 0.01),
            boxes.transformed(motion),
        )
        for scene, boxes, _ in examples
    )
    upright = score(detector, examples).mean_average_precision[0]
    assert result.mean_average_precision[0] > upright - 0.1


def test_the_sample_comes_with_what_the_bundled_weights_find(detector):
    found, stored = (
        detector.detect(boxwright.read_scene(SAMPLE_ROOM)),
        boxwright.read_labels(SAMPLE_ROOM_BOXES),
    )
    assert found.labels == stored.labels
    np.testing.assert_allclose(found.corners(), stored.corners(), atol=1e-3)


def test_each_object_once_best_first_and_the_same_every_time(detector, examples):
    boxes = detector.detect(examples[0].scene, min_score=0.1)
    assert boxes.scores.tolist() == sorted(boxes.scores, reverse=True)
    assert boxes.scores.min() >= 0.1
    assert np.triu(overlaps(boxes, boxes), 1).max() < 0.5
    np.testing.assert_array_equal(detector.detect(examples[0].scene, 0.1).rows(), boxes.rows())


@pytest.mark.parametrize("points", [[[1, 2, 3]], np.zeros((3000, 3)), np.eye(3) * 1e6])
def test_scenes_with_nothing_in_them(detector, points):
    assert len(detector.detect(Scene(points))) == 0


@pytest.mark.parametrize("sampling", ["vote_fps", "seed_fps", "random"])
def test_several_votes_a_seed_with_every_sampling(sampling):
    config = FAMILY.new_config.with_classes(np.ones((2, 3)))
    config = msgspec.structs.replace(config, vote_factor=2, cluster_sampling=sampling)
    network, points = VoteNet(config).eval(), torch.rand(2, 3000, 4) * 4
    with torch.no_grad():
        output, again = network(points).ballot, network(points).ballot
    assert output.votes.xyz.shape == (2, 2048, 3)
    assert torch.equal(output.picks, again.picks)
    assert len(output.picks[0].unique()) > 200


def test_merging_averages_a_box_with_its_twin_turned_a_quarter():
    rows = [[0, 0, 0, 2, 1, 1, 0], [0.2, 0, 0, 1.2, 2.2, 1, np.pi / 2 + 0.1], [9, 0, 0, 1, 1, 1, 0]]
    boxes = torch.tensor([rows], dtype=torch.float32)
    proposals = Proposals(boxes, torch.tensor([[0.9, 0.8, 0.7]]), torch.eye(3)[None])
    rules = Suppression(min_points=1, merge=True)
    winners, final = suppress(proposals, filled(proposals, boxes[:, :2, :3], rules), rules)
    assert winners.tolist() == [[0, 0, EMPTY]]
    share = final.class_probabilities[0, 0, 1].item()
    assert 0.2 < share < 0.5
    expected = np.array(rows[0]) + share * np.array([0.2, 0, 0, 0.2, 0.2, 0, 0.1])
    np.testing.assert_allclose(final.boxes[0, [0, 2]], [expected, rows[2]], atol=1e-5)


def test_training_normalises_as_plain_batch_normalisation_does():
    """With few enough rows for all of them to give the statistics, values and gradients agree."""
    torch.manual_seed(0)
    module = SetAbstraction(12, LevelSpec(20, 0.4, 8, (16, 24)))
    xyz, features = torch.rand(2, 100, 3), torch.rand(2, 100, 12)
    level = module(Level(xyz, features), xyz[:, :20])
    at = torch.arange(2)[:, None, None], level.groups[0].indices
    rows = torch.cat([(xyz[at] - level.xyz[:, :, None]) / 0.4, features[at]], dim=3)
    plain = module.blocks(rows.flatten(0, 2)).view(2, 20, 8, -1).amax(2)
    torch.testing.assert_close(level.features, plain, atol=1e-4, rtol=1e-4)
    ours, theirs = (
        torch.autograd.grad(result.square().mean(), list(module.parameters()))
        for result in (level.features, plain)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-3)


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Touches:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"model_state_dict": Touches()}, tmp_path / "bad.tar")
    with pytest.raises(BoxwrightError, match="plain data"):
        boxwright.load_model("votenet", tmp_path / "bad.tar")
    assert not (tmp_path / "ran").exists()


def test_wrong_choices_are_refused(tmp_path):
    torch.save({"weight": torch.ones(1)}, tmp_path / "other.pth")
    whole = (WEIGHTS_FOLDER / "votenet-rooms.safetensors").read_bytes()
    (tmp_path / "cut.safetensors").write_bytes(whole[:-100])
    for arguments, cause in (
        (["yolo"], "choose from votenet"),
        (["votenet", "mine"], "votenet-rooms"),
        (["votenet", tmp_path / "other.pth"], "no model that Boxwright has"),
        (["votenet", tmp_path / "cut.safetensors"], "cut.safetensors"),
        (["votenet", None, "tpu"], "no device"),
    ):
        with pytest.raises(BoxwrightError, match=cause):
            boxwright.load_model(*arguments)


def test_a_missing_gpu_is_an_error_and_not_a_fallback(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(BoxwrightError, match="no CUDA GPU"):
        boxwright.load_model("votenet", device="cuda")
