import shutil
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from hypothesis import given
from scipy.spatial import KDTree

import boxwright
from boxwright import Boxes, BoxwrightError
from boxwright_core.engine.detector import Detector
from boxwright_core.engine.evaluation import overlaps
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.models.cards import locate_weights, read_card
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import read_weights
from boxwright_core.training import wear
from boxwright_core.training.feeding import batch_indices
from boxwright_core.training.optimisers import ProductsInFloat32
from boxwright_core.training.plan import Job, Stepped
from boxwright_core.training.run import train
from boxwright_core.training.scenes import Sample, augment
from boxwright_core.training.start import starting_weights
from tests.core.examples import GENERATORS

VOTENET = find_model("votenet")


def test_it_learns_classes_of_the_users_own(tmp_path):
    """Crates and poles on a floor, labelled as a user might: any names, in any case."""
    random = np.random.default_rng(0)
    for scan in range(10):
        places = random.permutation([(x, y) for x in (-1.5, 0, 1.5) for y in (-1.5, 0, 1.5)])[:6]
        sizes = np.array([[0.7, 0.7, 0.5], [0.4, 0.4, 1.5]] * 3)
        boxes = Boxes(
            np.c_[places, sizes[:, 2] / 2],
            sizes,
            labels=["Crate", "pole", "crate", *["pole", "Crate", "pole"]],
        )
        faces = random.uniform(-1, 1, (6, 500, 3))
        faces /= np.abs(faces).max(axis=2, keepdims=True)
        objects = (faces * sizes[:, None] / 2 + boxes.centers[:, None]).reshape(-1, 3)
        floor = random.uniform(-2.2, 2.2, (2000, 3)) * [1, 1, 0]
        np.save(tmp_path / f"{scan}.npy", np.vstack([objects, floor]))
        boxwright.write_labels(boxes, tmp_path / f"{scan}.txt", "openpcdet")

    progress = []
    out = tmp_path / "new.safetensors"
    outcome = train(
        Job(tmp_path, out, {"steps": 160, "learning_rate": 6e-3, "batch_size": 1}, licence="CC0"),
        progress.append,
    )
    losses = [report.loss for report in progress if isinstance(report, Stepped)]
    assert np.mean(losses[-5:]) < 0.6 * np.mean(losses[:5])
    assert (outcome.trained_on, outcome.held_out) == (8, 2)
    assert outcome.after > 0.5
    card = read_card(out)
    assert (card.classes, card.licence, card.recipe["steps"]) == (("Crate", "pole"), "CC0", 160)


def test_muon_steps_alike_without_multiplying_in_bfloat16():
    def step(mode):
        weight = torch.zeros(32, 48, requires_grad=True)
        weight.grad = torch.randn(32, 48, generator=torch.Generator().manual_seed(0))
        with torch.profiler.profile(record_shapes=True) as profile, mode:
            torch.optim.Muon([weight], lr=1).step()
        products = [e for e in profile.events() if e.name in ("aten::mm", "aten::addmm")]
        return weight.detach(), {event.input_dtypes[0] for event in products}

    (plain, plain_types), (widened, types) = step(nullcontext()), step(ProductsInFloat32())
    assert (plain_types, types) == ({"c10::BFloat16"}, {"float"})
    torch.testing.assert_close(widened, plain, rtol=0, atol=0.02)


def test_a_killed_run_resumes_to_the_same_weights(rooms, tmp_path):
    whole, killed = tmp_path / "whole.safetensors", tmp_path / "killed.safetensors"
    recipe = {"steps": 10, "learning_rate": 1e-3, "batch_size": 1}
    options = ["--steps", "10", "--learning-rate", "1e-3", "--batch-size", "1", "--device", "cpu"]
    command = [sys.executable, "-m", "boxwright", "train", rooms, "--out", killed, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("step 4"))
        process.kill()
    assert not killed.exists()

    with pytest.raises(BoxwrightError, match="other scans, labels or settings"):
        train(Job(rooms, killed, recipe | {"steps": 11}, device="cpu"))
    progress = []
    train(Job(rooms, killed, recipe, device="cpu"), progress.append)
    assert next(report.step for report in progress if isinstance(report, Stepped)) > 3
    train(Job(rooms, whole, recipe, device="cpu"))
    torch.testing.assert_close(*(read_weights(path).tensors for path in (killed, whole)))
    assert sorted(tmp_path.glob("[!.]*")) == [killed, whole]


def test_scans_that_cannot_be_scored_do_not_stop_a_run(tmp_path):
    for name in ("crate", "pole"):
        (tmp_path / name).mkdir()
        for folder in (tmp_path, tmp_path / name):
            np.save(folder / f"{name}.npy", np.random.default_rng(0).uniform(0, 2, (3000, 3)))
            boxes = Boxes([[1, 1, 1]], [[1, 1, 1]], labels=[name])
            boxwright.write_labels(boxes, folder / f"{name}.txt", "openpcdet")
    out, recipe = tmp_path / "new.safetensors", {"steps": 1, "batch_size": 1}
    with pytest.raises(BoxwrightError, match="pole holds none of the classes"):
        train(Job(tmp_path / "crate", out, recipe, validation=tmp_path / "pole"))
    for name in ("crate", "pole"):
        shutil.rmtree(tmp_path / name)
    outcome = train(Job(tmp_path, out, recipe))
    assert (outcome.trained_on, outcome.after) == (2, None)
    assert read_card(out).classes == ("crate", "pole")


def test_weights_are_never_overwritten(rooms, tmp_path):
    (out := tmp_path / "mine.safetensors").write_bytes(b"precious")
    with pytest.raises(BoxwrightError, match="never replaced"):
        train(Job(rooms, out))
    assert out.read_bytes() == b"precious"


def test_a_new_class_leaves_the_old_ones_as_they_were(rooms, detector):
    base = read_weights(locate_weights("votenet-rooms"))
    grown = starting_weights(VOTENET, dict.fromkeys(["Piano", "CHAIR"], np.ones(3)), base, {}, 0)
    assert grown.card.classes == (*base.card.classes, "Piano")
    scene = boxwright.read_scene(find_labelled_scans(rooms)[0].scan)
    before, after = detector.detect(scene)[:3], Detector(grown).detect(scene)
    after = after[overlaps(before, after).argmax(axis=1)]
    assert after.labels == before.labels
    np.testing.assert_allclose(after.corners(), before.corners(), atol=0.01)


@given(GENERATORS)
def test_wear_changes_a_room_but_keeps_it_within_a_scrap_of_where_it_was(random):
    xyz = random.uniform(0, [4, 4, 0.5], (2000, 3))
    points = np.c_[xyz, xyz[:, 2]].astype(np.float32)
    after = wear.worn(points, random)
    np.testing.assert_allclose(after[:, 2], after[:, 3], atol=1e-6)
    assert KDTree(xyz).query(after[:, :3])[0].max() < wear.LITTER_RADII[1] + 0.2
    assert len(after) > len(points) / 2


@given(GENERATORS)
def test_augmentation_keeps_boxes_on_their_points(detector, monkeypatch, random):
    monkeypatch.setattr(wear, "SPARED", 1)
    row = np.r_[random.uniform(-3, 3, 3), random.uniform(0.2, 2, 3), random.uniform(-3, 3)]
    front = Boxes.from_rows(row).corners()[0, [0, 1, 4, 5]]
    points = np.c_[front, front[:, 2]].astype(np.float32)
    varied = augment(Sample(points, row[None], np.zeros(1, int), True), detector.card, random)
    corners = Boxes.from_rows(varied.boxes).corners()[0, [0, 1, 4, 5]]
    assert np.linalg.norm(varied.points[:4, None, :3] - corners, axis=2).min(axis=0).max() < 1e-4


def test_every_scan_comes_once_an_epoch():
    order = [index for step in range(7) for index in batch_indices(step, 3, 7, seed=1)]
    assert [sorted(order[start : start + 7]) for start in (0, 7, 14)] == [list(range(7))] * 3
