"""Every model gives on a CUDA GPU what it gives on a CPU, and learns there."""

import numpy as np
import pytest
import torch

import boxwright
from boxwright_core.engine.devices import choose_device
from boxwright_core.engine.evaluation import overlaps
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.models.table import MODELS
from boxwright_core.training.courses import COURSES
from boxwright_core.training.plan import Job, Stepped
from boxwright_core.training.run import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
DETECTORS = [row for row in MODELS if row.task == "detect"]


def each_of(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: row.id)


@pytest.fixture
def folder(request, row):
    yield request.getfixturevalue(row.place)
    choose_device("cpu")


@each_of(MODELS)
def test_it_scores_as_on_a_cpu(row, folder):
    scans = find_labelled_scans(folder)[:3]
    here, there = (
        COURSES[row.task].score(boxwright.load_model(row.id, device=device), scans)
        for device in ("cpu", "cuda")
    )
    assert there == pytest.approx(here, abs=0.02)


@each_of(DETECTORS)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_trace_ends_in_the_detected_boxes(row, folder, precision):
    scene = find_labelled_scans(folder)[0].scene()
    model = boxwright.load_model(row.id, device="cuda", precision=precision)
    detected, traced = model.detect(scene), model.trace(scene).stages[-1].items
    assert len(traced) > 0 and detected.labels == traced.labels
    np.testing.assert_allclose(detected.rows(), traced.rows(), atol=1e-4)


@each_of(DETECTORS)
def test_a_batch_gives_each_scans_own_boxes(row, folder):
    scenes = [scan.scene() for scan in find_labelled_scans(folder)[:3]]
    model = boxwright.load_model(row.id, device="cuda")
    for scene, survey in zip(scenes, model.surveys(scenes), strict=True):
        assert overlaps(model.detect(scene, 0.4), survey.boxes()).max(axis=1).min() > 0.95


@each_of(MODELS)
def test_its_loss_falls(row, folder, tmp_path):
    progress = []
    job = Job(folder, tmp_path / "new.safetensors", {"steps": 40}, row.id, device="cuda")
    train(job, progress.append)
    losses = [report.loss for report in progress if isinstance(report, Stepped)]
    assert np.mean(losses[-5:]) < np.mean(losses[:5])
