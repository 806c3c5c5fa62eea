import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from html.parser import HTMLParser

import msgspec
import numpy as np
import pytest

import boxwright
from boxwright import BoxwrightError
from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import DocumentStore, document_path, read_document
from boxwright_core.batch import run as run_module
from boxwright_core.batch.job import MANIFEST, REPORT
from boxwright_core.batch.ledger import FOLDER, NAME, ledger_of
from boxwright_core.batch.manifest import review_queue
from boxwright_core.engine.tasks import Source
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.weights import read_weights, write_weights
from tests.batch.outputs import contents
from tests.core.examples import cubes


class Explosive(Source):
    def read(self):
        return os.abort() if self.path.stem == "crash" else super().read()


def test_only_what_is_missing_or_changed_is_done_again(scans, tmp_path, detector):
    out, folder = tmp_path / "out", scans / "a"
    first, second, third = sorted(folder.iterdir())[:3]

    def redone(**options):
        summary = boxwright.detect_folder(folder, out, format="openpcdet", **options)
        return summary.detected, list(summary.failures)

    assert redone() == (6, []) and redone() == (0, [])
    (out / f"{first.stem}.txt").unlink()
    shutil.copy(first, second)
    (mine := out / f"{third.stem}.txt").write_text("0 0 0 1 1 1 0 mine\n")
    assert redone() == (2, [])
    written = boxwright.read_labels(out / f"{second.stem}.txt", "openpcdet")
    np.testing.assert_allclose(
        written.rows(), detector.detect(boxwright.read_scene(first)).rows(), atol=1e-3
    )
    assert redone(min_score=0.8) == (5, [third]) and mine.read_text() == "0 0 0 1 1 1 0 mine\n"
    with pytest.raises(BoxwrightError, match="choose another folder"):
        boxwright.detect_folder(scans / "b", out, format="openpcdet")


def test_a_persons_work_outlasts_new_weights_of_the_same_name(scans, tmp_path):
    folder, weights = scans / "a", tmp_path / "mine.safetensors"
    shutil.copy(locate_weights("votenet-rooms"), weights)
    boxwright.detect_folder(folder, folder, weights=weights)
    store = DocumentStore(min(folder.glob("*.boxwright.json")))
    store.save(store.load().editing(1, label="mine").deleting(2))
    decided = store.saved.annotations[:2]
    shutil.copy(locate_weights("brnet-rooms"), weights)
    assert boxwright.detect_folder(folder, folder, weights=weights).detected == 6
    after = store.load().annotations
    assert after[:2] == decided and after[-1].origin == "brnet:mine"


def test_checked_labels_and_a_persons_empty_export_are_left_alone(scans, tmp_path):
    folder, out = scans / "a", tmp_path / "out"
    first, second = sorted(folder.iterdir())[:2]
    boxwright.write_labels(cubes(0), document_path(first, out))
    DocumentStore(document_path(second, out)).save(Document(), even_if_empty=True)
    (mine := out / f"{first.stem}.txt").touch()
    before = contents(out)
    boxwright.detect_folder(folder, out)
    boxwright.detect_folder(folder, out, format="openpcdet", min_score=1)
    assert list(boxwright.detect_folder(first, out, format="openpcdet").failures) == [first]
    assert before.items() <= contents(out).items() and mine.exists()
    with pytest.raises(BoxwrightError, match="choose another folder"):
        boxwright.detect_folder(scans / "b" / first.name, out)
    boxwright.detect_folder(first, out, overwrite=True)
    assert read_document(document_path(first, out)).unchecked > 0


def test_exports_are_reviewed_as_they_now_are_and_are_not_taken_for_labels(scans, tmp_path):
    folder = scans / "a"
    for least in (0.3, 1):
        options = {"format": "openpcdet", "min_score": least, "reading": {"up": "z"}}
        boxwright.detect_folder(folder, folder, **options)
        document, reading = review_queue(folder / MANIFEST)[min(folder.glob("*.ply"))]
        assert bool(read_document(document).unchecked) == (least < 1) and reading == {"up": "z"}
    boxwright.detect_folder(folder, folder, format="openpcdet")
    assert "polyline" not in boxwright.detect_folder(folder, tmp_path / "out").report.read_text()


def test_bad_files_are_named_even_if_they_crash_their_reader(scans, tmp_path, monkeypatch):
    monkeypatch.setattr(run_module, "Source", Explosive)
    shutil.copy(min(scans.rglob("*.ply")), crash := scans / "a/crash.ply")
    (cut := scans / "b/cut.ply").write_bytes(crash.read_bytes()[:-1000])
    (gone := scans / "b/gone.ply").symlink_to("nowhere")
    shutil.copy(crash, long := scans / f"{'x' * 245}.ply")
    summary = boxwright.detect_folder(scans, tmp_path / "out")
    assert summary.detected == 18 and list(summary.failures) == [crash, cut, gone, long]
    assert "crashes its reader" in summary.failures[crash] and "truncated" in summary.failures[cut]
    failures = json.loads(summary.manifest.read_text())["failures"]
    assert [one["scan"] for one in failures] == list(map(str, summary.failures))


def test_a_cancelled_run_resumes(scans, tmp_path):
    stop, out, seen = threading.Event(), tmp_path / "out", []

    def watch(progress):
        seen.append(progress)
        if progress.done == 3:
            stop.set()

    assert boxwright.detect_folder(scans, out, on_progress=watch, cancelled=stop).left == 15
    assert (
        seen[-1].rate > 0 and seen[-1].seconds_left > 0 and len(review_queue(out / MANIFEST)) == 3
    )
    assert str(boxwright.detect_folder(scans, out)) == "18 scans: 15 detected, 3 done before"
    with ledger_of(out), pytest.raises(BoxwrightError, match="another run"):
        boxwright.detect_folder(scans, out)


def test_a_ledger_with_further_facts_still_lets_a_run_resume(scans, tmp_path):
    boxwright.detect_folder(scans / "a", out := tmp_path / "out")
    with closing(sqlite3.connect(out / FOLDER / NAME)) as database, database:
        database.execute("update entries set facts = json_set(facts, '$.min_score', 0.3)")
    assert boxwright.detect_folder(scans / "a", out).skipped == 6


def test_kills_leave_no_half_written_output_and_change_nothing(scans, tmp_path):
    broken, whole, chance = tmp_path / "broken", tmp_path / "whole", random.Random(0)
    boxwright.detect_folder(scans, whole)
    command = [sys.executable, "-u", "-m", "boxwright", "detect", scans, "--out", broken]
    for _ in range(3):
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            process.stdout.readline()
            time.sleep(chance.uniform(0, 0.08))
            process.kill()
        assert all(read_document(path).annotations for path in broken.rglob("*.boxwright.json"))
    (broken / "a" / f".{'0' * 16}.part").write_text("{")
    assert 0 < boxwright.detect_folder(scans, broken).skipped < 18
    assert contents(broken) == contents(whole)


def test_a_script_needs_no_main_guard(scans, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import boxwright\nprint(boxwright.detect_folder('scans/a', 'out'))")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "6 scans: 6 detected\n"


def test_the_report_has_curves_and_keeps_names_as_text(rooms, tmp_path):
    markup = "<img src=x onerror='alert(1)'>&amp;\""
    folder = shutil.copytree(rooms, tmp_path / "rooms")
    shutil.copy(min(folder.rglob("*.ply")), folder / f"{markup}.ply")
    boxwright.write_labels(cubes(0), document_path(max(folder.glob("points/*"))))  # two sets
    (folder / "<script>.ply").write_text("ply")
    weights = read_weights(locate_weights("votenet-rooms"))
    classes = tuple(f"<u>{n}" if n == "cabinet" else n for n in weights.card.classes)
    card = msgspec.structs.replace(weights.card, classes=classes)
    write_weights(weights._replace(card=card), path := tmp_path / "<i>.safetensors")
    boxwright.detect_folder(folder, tmp_path / "out", weights=path, min_score=0.05)

    class Page(HTMLParser):
        tags, words = [], ""

        def handle_starttag(self, tag, attrs):
            self.tags.append(tag)
            assert all(not name.startswith("on") for name, _ in attrs)
            assert dict(attrs).get("src", "data:").startswith("data:")

        def handle_data(self, data):
            self.words += data

    (page := Page()).feed((tmp_path / "out" / REPORT).read_text())
    assert page.tags.count("img") == 7 and "polyline" in page.tags
    assert not {"script", "u", "i", "link", "a"} & set(page.tags)
    assert all(text in page.words for text in (markup, "<script>.ply", "<u>cabinet", "AP "))


def test_a_manifest_cannot_send_labels_elsewhere(scans, tmp_path):
    listed = [
        {
            "scan": str(min(scans.rglob("*.ply"))),
            "output": "../x/a.txt",
            "doubt": 1,
            "format": "csv",
            "model": "m",
        }
    ]
    (tmp_path / MANIFEST).write_text(json.dumps({"scans": listed}))
    with pytest.raises(BoxwrightError, match="outside its own folder"):
        review_queue(tmp_path / MANIFEST)
