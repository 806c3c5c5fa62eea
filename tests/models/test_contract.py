"""What every row of the model table must do."""

import numpy as np
import pytest
import torch

import boxwright
from boxwright_core.engine import devices
from boxwright_core.engine.loading import runnable
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.models import affine
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.table import MODELS, find_model
from boxwright_core.models.weights import read_weights, write_weights
from boxwright_core.trace import SCENE
from boxwright_core.training.courses import COURSES
from boxwright_core.training.plan import Recipe
from boxwright_core.training.start import starting_weights
from boxwright_core.training.trainer import Trainer

every_model = pytest.mark.parametrize("row", MODELS, ids=lambda row: row.id)
LEAST_SCORE = {"detect": 0.6, "classify": 0.55, "parts": 0.3, "scene": 0.1}


@pytest.fixture
def scans(request, row):
    return find_labelled_scans(request.getfixturevalue(row.place))


def inputs(row, scan):
    boxes = scan.boxes()
    largest = boxes[boxes.sizes.prod(axis=1).argmax()]
    return (scan.scene(), largest) if row.task in ("classify", "parts") else (scan.scene(),)


def answer(row, model, *given):
    if row.task == "detect":
        return model.detect(*given, min_score=0).rows()
    return model.classify(*given).scores if row.task == "classify" else model.segment(*given).labels


def one_step(row, scans, base, settings=()):
    course = COURSES[row.task]
    start = starting_weights(
        row, course.classes(scans) | {"Piano": np.ones(3)}, base, dict(settings), 0
    )
    samples = [sample for scan in scans for sample in course.samples(scan, start.card)]
    # Normalised over two objects, no unit of a trained transform's head passes its ReLU.
    batch_size = 16 if row.task in ("classify", "parts") else 2
    trainer = Trainer(start, samples, Recipe(2, 1e-3, batch_size=batch_size), torch.device("cpu"))
    assert np.isfinite(trainer.take_step())
    return trainer


@every_model
def test_the_bundled_weights_do_their_job(row, scans):
    model = boxwright.load_model(row.id, device="cpu")
    assert model.card.description and model.card.licence and model.card.recipe["steps"]
    assert COURSES[row.task].score(model, scans[:3]) > LEAST_SCORE[row.task]


@every_model
def test_it_traces_in_bfloat16(row, scans, monkeypatch):
    if not devices.has_bfloat16(torch.device("cpu")):  # torch emulates it, and oneDNN does not
        monkeypatch.setattr(devices, "has_bfloat16", lambda device: True)
        monkeypatch.setattr(affine, "HAS_ONEDNN", False)
    model = boxwright.load_model(row.id, device="cpu", precision="bfloat16")
    for stage in model.trace(*inputs(row, scans[0])).stages:
        assert len(stage.items)
        assert all(values.shape == (len(stage.items),) for values in stage.values.values())


@every_model
def test_the_trace_is_whole(row, scans):
    given, heard = inputs(row, scans[0]), []
    trace = boxwright.load_model(row.id, device="cpu").trace(*given, on_stage=heard.append)
    sizes = {SCENE: len(given[0])}
    for stage in trace.stages:
        assert stage.key not in sizes and stage.title and stage.caption and len(stage.items)
        assert all(values.shape == (len(stage.items),) for values in stage.values.values())
        for links in stage.links:
            assert links.pairs.min(initial=0) >= 0
            assert (
                links.pairs.max(axis=0, initial=0) < (len(stage.items), sizes[links.source])
            ).all()
            if links.source == SCENE and links.kind == "picked":
                here, there = links.pairs.T
                np.testing.assert_allclose(
                    stage.items.centers[here], given[0].points[there], atol=1e-3
                )
        sizes[stage.key] = len(stage.items)
    assert sum(stage.seconds for stage in trace.stages) > 0 and sizes.keys() & heard


@every_model
def test_it_learns_a_new_class_and_is_saved_and_reloaded(row, scans, tmp_path):
    trainer = one_step(row, scans[:2], read_weights(locate_weights(row.default_weights)))
    gradients = [parameter.grad for parameter in trainer._network.parameters()]
    assert all(gradient.isfinite().all() for gradient in gradients)
    assert np.mean([bool(gradient.any()) for gradient in gradients]) > 0.9
    write_weights(trainer.weights(), tmp_path / "new.safetensors")
    reloaded, given = (
        boxwright.load_model(row.id, tmp_path / "new.safetensors", "cpu"),
        inputs(row, scans[0]),
    )
    assert reloaded.classes[-1] == "Piano"
    expected = answer(row, runnable(trainer.weights(), "cpu"), *given)
    np.testing.assert_array_equal(answer(row, reloaded, *given), expected)


@pytest.mark.parametrize(
    ("row", "settings"),
    [
        *((row, {}) for row in MODELS),
        (find_model("groupfree"), {"sampling": "fps", "layers": 12, "backbone_width": 2}),
        (find_model("groupfree"), {"sampling": "kps_nms", "candidates": 512, "pooled_layers": 1}),
        (find_model("rotationnet"), {"case": 2}),
        (find_model("rotationnet"), {"case": 3, "views": "0, 16, 159"}),
    ],
    ids=lambda value: getattr(value, "id", None) or "-".join(map(str, value.values())),
)
def test_it_trains_from_nothing_in_each_size(row, settings, scans):
    model = runnable(one_step(row, scans[:1], None, settings).weights(), "cpu")
    assert all(
        str(model.card.architecture[k]) == str(v) for k, v in settings.items() if k != "views"
    )
    assert np.isfinite(answer(row, model, *inputs(row, scans[0]))).all()
