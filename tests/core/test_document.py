from pathlib import Path

import pytest

from boxwright import Boxes, BoxwrightError
from boxwright_core.annotation.document import (
    NOTHING_DETECTED,
    Annotation,
    Document,
    decode_document,
)
from boxwright_core.annotation.history import History
from boxwright_core.annotation.store import DocumentStore
from tests.core.examples import cubes

VERSION_1 = (Path(__file__).parent / "samples" / "version-1.boxwright.json").read_text()


def test_version_1_opens_whole():
    box = Annotation(
        4,
        "sofa",
        (1, 2, 3),
        (4, 5, 6),
        0.5,
        (0.1, 0.2),
        0.75,
        "votenet:mine",
        "rejected",
        {"worn": True},
    )
    assert decode_document(VERSION_1) == Document((box,), 9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VERSION_1.replace('"version": 1', '"version": 2'), "later Boxwright"),
        (VERSION_1.replace('"yaw"', '"note": "keep me", "yaw"'), "note"),
        (VERSION_1[:-9], "not a whole"),
        ("", "not a whole"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_never_written_over(tmp_path, text, cause):
    (path := tmp_path / "a.json").write_text(text)
    store = DocumentStore(path)
    for attempt in (store.load, lambda: store.save(Document().adding(cubes(0)))):
        with pytest.raises(BoxwrightError, match=cause):
            attempt()
    assert path.read_text() == text


def test_a_rerun_replaces_only_untouched_predictions():
    document = Document().with_predictions(cubes(0, 10, 20), "model").adding(cubes(30))
    document = document.editing(1, label="stool").deleting(2)
    rerun = document.with_predictions(cubes(0.1, 10.1, 20.1, 30.1, 40), "model")
    assert [(box.center[0], box.label, box.state) for box in rerun.visible] == [
        (0, "stool", "accepted"),
        (30, "chair", "accepted"),
        (20.1, "chair", "predicted"),
        (40, "chair", "predicted"),
    ]
    assert [box.id for box in rerun.visible] == [1, 4, 5, 6]


def test_a_decided_box_claims_its_own_prediction_and_not_its_neighbours():
    chairs = Document().with_predictions(cubes(0, 0.5), "model").editing(1)
    assert len(chairs.with_predictions(cubes(0, 0.5), "model").visible) == 2
    door = Boxes([[0, 0, 1]], [[0.05, 0.9, 2]])
    nudged = Document().with_predictions(door, "model").editing(1, center=(0.06, 0, 1))
    assert len(nudged.with_predictions(door, "model").visible) == 1


def test_the_same_predictions_change_nothing():
    document = Document().with_predictions(cubes(0, 10), "model").editing(2, label="stool")
    assert document.with_predictions(cubes(0, 10), "model") is document


def test_history():
    empty, one = Document(), Document().adding(cubes(0))
    history = History(empty)
    history.commit(one)
    history.commit(one.editing(1))  # no change, so no step
    history.undo()
    assert (history.document, history.can_undo) == (empty, False)
    history.redo()
    assert history.document == one
    history.undo()
    history.commit(empty.adding(cubes(3)))
    assert not history.can_redo


@pytest.mark.parametrize(
    ("document", "started", "worked_on", "checked"),
    [
        (NOTHING_DETECTED, False, False, False),
        (Document().adding(cubes(0)).deleting(1), False, False, False),
        (Document().adding(cubes(0, 9), "model"), True, False, False),
        (Document().adding(cubes(0, 9), "model").accepting([1]), True, True, False),
        (Document().adding(cubes(0, 9), "model").deleting(1, 2), True, True, True),
        (Document(), True, True, True),
    ],
)
def test_how_far_a_saved_document_has_come(document, started, worked_on, checked):
    assert document.is_started == started
    assert (document.is_worked_on, document.is_checked) == (worked_on, checked)
