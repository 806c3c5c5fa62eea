"""No work is lost: to a second editor, a kill, or a full disk."""

import errno
import json
import os
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxwright import BoxwrightError
from boxwright_core.annotation import versions
from boxwright_core.annotation.document import Document, document_schema
from boxwright_core.annotation.history import History
from boxwright_core.annotation.merging import merged
from boxwright_core.annotation.store import DocumentStore, read_document
from tests.core.examples import cubes

HERE = Path(__file__).parent
EDITS = st.lists(st.tuples(st.sampled_from(["add", "rename", "delete"]), st.integers(1, 5)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "room.ply.boxwright.json"


def edited(document, edits, editor):
    for number, (kind, key) in enumerate(edits):
        name = f"{editor} {number}"
        if kind == "add":
            document = document.adding(cubes(0, label=name))
        else:
            document = (
                document.editing(key, label=name) if kind == "rename" else document.deleting(key)
            )
    return document


@given(EDITS, EDITS)
def test_a_merge_keeps_all_that_either_editor_made(ours, theirs):
    base = Document().adding(cubes(0, 1, 2, label="old"))
    sides = [edited(base, ours, "we"), edited(base, theirs, "they")]
    both = merged(base, *sides)
    made = [entry.label for side in sides for entry in side.annotations if entry.label != "old"]
    untouched = [entry for entry in base.annotations if all(entry in s.annotations for s in sides)]
    assert sorted(entry.label for entry in both.annotations) == sorted(
        made + ["old"] * len(untouched)
    )
    ids = [entry.id for entry in both.annotations]
    assert len(set(ids)) == len(ids) and max(ids, default=0) < both.next_id


def test_undoing_does_not_take_back_anothers_work(path):
    ours, history = DocumentStore(path), History(Document())
    DocumentStore(path).save(Document().adding(cubes(0, label="theirs")))
    history.commit(history.document.adding(cubes(3, label="ours")))
    rebase = ours.save(history.document)
    history.rebase(ours.saved, rebase)
    assert history.document == read_document(path)
    assert history.document.boxes().labels == ["theirs", "ours"]
    history.undo()
    assert history.document.boxes().labels == ["theirs"]


@pytest.mark.parametrize("window_saves_first", [False, True])
def test_a_run_does_not_predict_again_what_a_person_decides_meanwhile(path, window_saves_first):
    window, run = DocumentStore(path), DocumentStore(path)
    window.predict(cubes(0, 10, 20), "old")
    saves = [
        (run, run.load().with_predictions(cubes(0.1, 0.5, 10.1, 20.1, 30.1), "new")),
        (window, window.saved.accepting([1]).deleting(2).adding(cubes(30))),
    ]
    for store, document in reversed(saves) if window_saves_first else saves:
        store.save(document)
    assert sorted((e.center[0], e.state) for e in read_document(path).annotations) == [
        (0, "accepted"),
        (0.5, "predicted"),
        (10, "rejected"),
        (20.1, "predicted"),
        (30, "accepted"),
    ]


def test_catching_up_keeps_anothers_mark_that_a_scan_is_empty(path):
    ours, theirs = DocumentStore(path), DocumentStore(path)
    ours.predict(cubes(), "model")
    theirs.load()
    theirs.save(Document())
    ours.save(ours.saved)
    assert read_document(path).is_checked


def test_editors_that_save_at_once_lose_nothing(path):
    def add_many(editor):
        store = DocumentStore(path)
        for number in range(15):
            store.save(store.saved.adding(cubes(0, label=f"{editor} {number}")))

    editors = [threading.Thread(target=add_many, args=(name,)) for name in "abc"]
    for editor in editors:
        editor.start()
    for editor in editors:
        editor.join()
    labels = read_document(path).boxes().labels
    assert len(labels) == len(set(labels)) == 45


def test_an_unedited_file_is_not_rewritten_and_an_edited_one_is_kept(path):
    path.write_bytes(first := (HERE / "samples" / "version-1.boxwright.json").read_bytes() + b"  ")
    store = DocumentStore(path)
    store.save(store.load())
    assert path.read_bytes() == first and not versions.versions_of(path)
    for place in range(3):
        store.save(store.saved.adding(cubes(place)))
    assert [version.path.read_bytes() for version in versions.versions_of(path)] == [first]


def test_old_versions_thin_out_to_one_a_day(path, monkeypatch):
    monkeypatch.setattr(versions, "MOST_KEPT", 2)
    path.write_text("{}")
    folder = path.parent / versions.FOLDER / path.name
    folder.mkdir(parents=True)
    times = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=8 * step) for step in range(7)]
    for time in times:
        (folder / f"{time:{versions.STAMP}}.json").write_text("{}")
    versions.keep_version(path)
    assert [v.replaced_at for v in versions.versions_of(path)[1:]] == [times[6], times[3], times[0]]


def test_a_full_disk_leaves_the_old_document(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = DocumentStore(path)
    store.save(before := Document().adding(cubes(0)))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BoxwrightError, match="No space left"):
        store.save(before.adding(cubes(1)))
    assert read_document(path) == store.saved == before and not list(path.parent.rglob("*.part"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="200 processes start too slowly with no fork")
def test_200_kills_while_saving_each_leave_a_whole_document(path):
    command = [sys.executable, "-m", "tests.core.killing", path, "200"]
    sizes = json.loads(subprocess.check_output(command, cwd=HERE.parents[1]))
    assert len(sizes) == 200 and set(sizes) == {200, 300}


def test_the_published_schema_is_current():
    assert json.loads(
        (HERE.parents[1] / "docs" / "document.schema.json").read_text()
    ) == json.loads(json.dumps(document_schema()))


def test_undoing_after_a_clash_adds_no_box(path):
    ours, theirs = DocumentStore(path), DocumentStore(path)
    history = History(Document().adding(cubes(0)))
    history.commit(history.document.editing(1, yaw=1.0))
    ours.save(history.document)
    theirs.save(theirs.load().editing(1, label="van"))
    rebase = ours.save(history.document)
    history.rebase(ours.saved, rebase)
    history.undo()
    assert history.document.boxes().labels == ["van"]


def test_neither_a_broken_cache_nor_a_failed_backup_stops_a_save(path, tmp_path, monkeypatch):
    (blocked := tmp_path / versions.FOLDER).write_text("")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: blocked)
    store = DocumentStore(path)
    for place in range(2):
        store.save(store.saved.adding(cubes(place)))
    assert len(read_document(path).visible) == 2
