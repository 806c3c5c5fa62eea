"""Why this box, and why not here?"""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from boxwright.gui.making import Making
from boxwright.gui.reviewing import Reviewing
from boxwright.gui.session import Session
from boxwright_core.annotation.document import SAME_OBJECT_OVERLAP
from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, Boxes
from boxwright_core.engine import tasks
from boxwright_core.explaining.misses import Verdict, rough_overlaps, why_missed

THE_VERY_BOX = 0.95


class Questioning(QObject):
    answered = Signal(str, str, object)
    """A sentence, the name of a remedy, and the function that applies it or None."""
    looked_at = Signal(object)

    def __init__(
        self, session: Session, making: Making, reviewing: Reviewing, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._session, self._making, self._reviewing = session, making, reviewing
        self._explorer, self._followed = session.explorer, tuple[object, ...]()
        session.labels_changed.connect(self._follow_selection)

    def about_selection(self) -> None:
        """A detection plays its story, and a label that the model has no box for is a miss."""
        entry, box = self._session.selected, self._session.selected_boxes[-1:]
        if entry is None or not self._explorer.has_detections:
            self.answered.emit("press Detect first: stages are not saved with the labels", "", None)
            return
        verdict = self._verdict(box)
        if verdict.cause is None:
            self.looked_at.emit(box)
            self._explorer.light(verdict.stage, verdict.rows)
            self._explorer.show(None)
            self._explorer.toggle_playing()
        else:
            self._tell(box, verdict, offers=False)

    def about_point(self, point: Floats) -> None:
        """The object there is a compared label, one of the scan's own, or else is fitted."""
        session, others = self._session, self._reviewing.others
        if not self._explorer.has_detections:
            return
        for boxes, offers in ((others, True), (session.working(session.shown), False)):
            if boxes is not None and len(holding := boxes[boxes.holds(point, 0.03)[:, 0]]):
                box = holding[int(holding.sizes.prod(axis=1).argmin())]
                self._tell(box, self._verdict(box), offers=offers)
                return
        at = session.point_in_file(point)
        self._making.ask(partial(tasks.fit_at, at, None, None), self._about_fitted)

    def _about_fitted(self, fitted: Boxes) -> None:
        self._making.said.emit("")
        if self._explorer.has_detections:
            box = fitted.transformed(self._session.working_from_file).changed(labels=[UNLABELLED])
            self._tell(box, self._verdict(box), offers=True)

    def _verdict(self, box: Boxes) -> Verdict:
        scan, whole = self._session.scan, self._explorer.whole
        assert scan is not None and whole is not None
        near = scan.cloud.index.near(box.centers[0], float(np.linalg.norm(box.sizes)))
        return why_missed(whole, box, near, self._explorer.least_score)

    def _tell(self, box: Boxes, verdict: Verdict, *, offers: bool) -> None:
        explorer = self._explorer
        explorer.light(verdict.stage, verdict.rows, box)
        explorer.show(verdict.stage, None)
        self.looked_at.emit(box)
        words = f"{verdict.cause}. {verdict.sentence}" if verdict.cause else verdict.sentence
        name, remedy = self._remedy(verdict.remedy) if offers and verdict.remedy else ("", None)
        self.answered.emit(words[0].upper() + words[1:], name, remedy)

    def _remedy(self, box: Boxes) -> tuple[str, Callable[[], None]]:
        session, scan = self._session, self._session.scan

        def apply() -> None:
            if session.scan is not scan:
                return
            fits = rough_overlaps(session.working(session.shown), box)[:, 0]
            if fits.max(initial=0) > THE_VERY_BOX:
                session.select(session.shown[int(fits.argmax())].id)
                session.edit_selected(label=box.labels[0])
            else:
                session.add(session.in_file(box).changed(scores=None))

        return f"Take it as {box.labels[0][:30].replace('&', '&&')}", apply

    def _follow_selection(self) -> None:
        """The selected box's ancestry is lit at every stage."""
        session, explorer = self._session, self._explorer
        now = (explorer.whole, explorer.least_score, session.selected_ids)
        if now != self._followed and explorer.trace is not None and explorer.has_detections:
            fits = rough_overlaps(session.selected_boxes[:50], explorer.trace.boxes)
            rows = (
                fits.argmax(axis=1)[fits.max(axis=1) > SAME_OBJECT_OVERLAP] if fits.size else None
            )
            explorer.light(explorer.keys[-1], rows)
        self._followed = now
