"""Going through predictions, and finding what is wrong with a scan's boxes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from boxwright.gui.background import Background
from boxwright.gui.session import Session
from boxwright_core.annotation.document import Annotation, Document
from boxwright_core.annotation.review import compare, problems
from boxwright_core.boxes import Boxes
from boxwright_core.engine.tasks import Traced
from boxwright_core.pictures.colours import plain
from boxwright_core.pictures.marks import Marks, box_lines

HIT, FALSE, MISSED = "#56b4e9", "#f06a1e", "#f0e442"
LEGEND = "{} hit (blue), {} false (orange), {} missed (yellow)"
CHECK_DELAY = 120  # milliseconds


class Reviewing(QObject):
    said = Signal(str)
    went_to_box = Signal()
    checked = Signal()
    least_score_changed = Signal()
    compared = Signal(object, str)
    """The lines of the other set's boxes that were missed, and a legend."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.checking = Background(self)
        self.problems: dict[int, list[str]] = {}
        self.least_score = 0.0
        self.others: Boxes | None = None
        self._session = session
        self._reserve: dict[int, Annotation] = {}
        """Predictions that a lower least score brings back."""
        self._examined: tuple[object, ...] = ()
        self._delay = QTimer(self, singleShot=True, interval=CHECK_DELAY)
        self._delay.timeout.connect(self._check)
        session.scan_changed.connect(self._start_afresh)
        session.labels_changed.connect(self._notice_changes)

    # Predictions

    def take_detection(self, traced: Traced) -> None:
        self.least_score = traced.card.suppression.min_score
        self.try_detection(traced, keep=True)
        self.least_score_changed.emit()

    def try_detection(self, traced: Traced, *, keep: bool) -> None:
        """At the least score that is set."""
        session = self._session
        assert session.scan is not None
        scene, document, self._reserve = session.scan.scene, session.history.document, {}
        everything = document.with_predictions(traced.trace.boxes, traced.origin, scene.frame.metre)
        session.explorer.take(traced.trace, scene, self.least_score)
        if keep:
            self._keep(everything, self._filtered(everything))
        else:
            session.preview(self._filtered(everything))

    def try_least_score(self, least: float) -> None:
        self.least_score = least
        self._session.explorer.set_least_score(least)
        self._session.preview(self._filtered(self._session.history.document))

    def keep_least_score(self) -> None:
        self._keep(self._session.history.document, self._session.document)

    def accept(self) -> None:
        self._decide(self._session.document.accepting(self._session.selected_ids))

    def reject(self) -> None:
        self._decide(self._session.document.deleting(*self._session.selected_ids))

    def step(self, by: int) -> None:
        """Through the predictions that are left, or else through all the boxes."""
        session = self._session
        ids = [entry.id for entry in session.shown if entry.state == "predicted"]
        ids = ids or [entry.id for entry in session.shown]
        if ids:
            self._go_to(_after(ids, session.selected_ids[-1] if session.selection else None, by))

    def _decide(self, document: Document) -> None:
        session, last = self._session, self._session.selected
        session.commit(document)
        if last is not None and last.state == "predicted":
            if left := [entry.id for entry in session.shown if entry.state == "predicted"]:
                self._go_to(_after(left, last.id, 1))
            else:
                self.said.emit("Every prediction is checked.")

    def _go_to(self, key: int) -> None:
        self._session.select(key)
        self.went_to_box.emit()

    def _keep(self, before: Document, after: Document) -> None:
        kept = {entry.id for entry in after.annotations}
        known = {e.id: e for e in before.annotations}
        self._reserve = {key: e for key, e in (self._reserve | known).items() if key not in kept}
        self._session.commit(after, shows_in_stages=True)

    def _filtered(self, document: Document) -> Document:
        reserve = [entry for entry in self._reserve.values() if entry.id < document.next_id]
        return document.with_least_score(self.least_score, reserve)

    # Checks

    def compare_with(self, others: Boxes | None) -> None:
        """From the file's coordinates."""
        self.others = (
            None if others is None else others.transformed(self._session.working_from_file)
        )
        self._compare()

    def _start_afresh(self) -> None:
        scores = [e.score for e in self._session.document.annotations if e.state == "predicted"]
        self._reserve, self.problems, self._examined = {}, {}, ()
        self.least_score = np.floor(100 * min(scores, default=0)) / 100
        self.least_score_changed.emit()
        self.others = None
        self.compared.emit(Marks(), "")

    def _notice_changes(self) -> None:
        if self._examined != (self._session.document, self._session.book):
            self._examined = (self._session.document, self._session.book)
            self._delay.start()

    def _check(self) -> None:
        session, entries = self._session, self._session.document.visible
        if session.scan is not None:
            find = partial(
                problems, session.working(entries), session.scan.cloud.index, session.book
            )
            self.checking.start(lambda _: find(), partial(self._show_problems, entries))
        if self.others is not None:
            self._compare()

    def _show_problems(self, entries: list[Annotation], found: list[list[str]]) -> None:
        self.problems = {
            entry.id: words for entry, words in zip(entries, found, strict=True) if words
        }
        self.checked.emit()

    def _compare(self) -> None:
        session, entries = self._session, self._session.document.visible
        session.verdict_colors, lines, legend = {}, Marks(), ""
        if self.others is not None:
            hits, missed = compare(session.working(entries), self.others)
            session.verdict_colors = {
                e.id: HIT if hit else FALSE for e, hit in zip(entries, hits, strict=True)
            }
            lines = box_lines(self.others[missed], plain(MISSED, int(missed.sum())))
            legend = LEGEND.format(hits.sum(), (~hits).sum(), missed.sum())
        self.compared.emit(lines, legend)
        session.announce()


def _after(ids: list[int], current: int | None, by: int) -> int:
    onward = [key for key in ids[::by] if current is not None and (key - current) * by > 0]
    return (onward or ids[::by])[0]
