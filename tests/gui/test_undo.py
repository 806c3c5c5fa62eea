"""Any run of edits, undone, restores the document; and redone, brings it back."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PySide6.QtCore import QObject

from boxwright.gui.editing import Editing
from boxwright.gui.reviewing import Reviewing
from boxwright.gui.session import OpenScan, Session
from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import DocumentStore, document_path, read_document
from boxwright_core.engine.tasks import Source
from tests.core.examples import cubes

WAYS = st.tuples(*[st.integers(-1, 1)] * 3)
has_selection = precondition(lambda self: self.session.may_edit)


def test_any_run_of_edits_is_undone_step_by_step(qapp, tmp_path):
    np.save(
        path := tmp_path / "floor.npy",
        np.random.default_rng(0).uniform(-9, 9, (300, 3)) * [1, 1, 0.01] + 5e5,
    )
    scan, place = OpenScan.read(Source(path)), cubes(0, 2, 4).centers + 5e5
    start = Document().adding(
        cubes(0, 2, 4).changed(centers=place, scores=[0.2, 0.5, 0.9]), "model"
    )

    class Edits(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            document_path(path).unlink(missing_ok=True)
            DocumentStore(document_path(path)).save(start)
            self.owner = QObject()
            self.session = Session(self.owner)
            self.editing, self.reviewing = (
                Editing(self.session, self.owner),
                Reviewing(self.session, self.owner),
            )
            self.session.show_scan(scan)
            self.steps = [start]

        @rule(ids=st.sets(st.integers(1, 6)))
        def select(self, ids):
            self.session.select(*ids)

        @rule(x=st.integers(-5, 5))
        def add(self, x):
            self.session.add(cubes(x).changed(centers=cubes(x).centers + 5e5))

        @has_selection
        @rule(
            name=st.sampled_from(
                ["flip", "quarter_turn", "snap_to_floor", "delete", "hide", "toggle_lock", "copy"]
            )
        )
        def command(self, name):
            getattr(self.editing, name)()

        @has_selection
        @rule(name=st.sampled_from(["nudge", "resize"]), way=WAYS)
        def nudge(self, name, way):
            getattr(self.editing, name)(*way)

        @has_selection
        @rule(name=st.sampled_from(["accept", "reject"]))
        def decide(self, name):
            getattr(self.reviewing, name)()

        @rule()
        def paste(self):
            self.editing.paste()

        @rule(tries=st.lists(st.floats(0, 1), min_size=1, max_size=3))
        def slide(self, tries):
            for least in tries:
                self.reviewing.try_least_score(least)
            self.reviewing.keep_least_score()

        @precondition(lambda self: len(self.steps) > 1)
        @rule()
        def undo(self):
            self.session.undo()
            self.steps.pop()
            assert self.session.document == self.steps[-1]

        @invariant()
        def each_step_is_saved(self):
            if self.session.document != self.steps[-1]:
                self.steps.append(self.session.document)
            assert read_document(document_path(path)) == self.session.document

        def teardown(self):
            for earlier in self.steps[-2::-1]:
                self.session.undo()
                assert self.session.document == earlier
            assert not self.session.history.can_undo and read_document(document_path(path)) == start
            for later in self.steps[1:]:
                self.session.redo()
                assert self.session.document == later
            self.reviewing._delay.stop()
            self.reviewing.checking.abandon()

    run_state_machine_as_test(Edits, settings=settings(max_examples=25, stateful_step_count=20))
