"""What keys and menus do to the selected boxes."""

import math

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from boxwright.gui.session import Session
from boxwright.gui.tools.gestures import THINNEST
from boxwright_core.annotation.document import PERSON, TRACK, Annotation, Document
from boxwright_core.boxes import Boxes

STEPS = {"rooms": 0.02, "streets": 0.05}
TURN = math.radians(1)


class Editing(QObject):
    new_label_changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.new_label: str | None = None
        """The class of new boxes, or None to have it guessed."""
        self._copied: tuple[list[Annotation], Boxes] = ([], Boxes([], []))

    @property
    def _step(self) -> float:
        return STEPS[self._session.scan.scene.frame.place if self._session.scan else "rooms"]

    def nudge(self, *way: int) -> None:
        """Along each box's own axes."""
        boxes = self._session.selected_boxes
        self._session.reshape(
            boxes.changed(centers=boxes.centers + boxes.rotations() @ way * self._step)
        )

    def resize(self, *way: int) -> None:
        """About the middle of the bottom face."""
        boxes = self._session.selected_boxes
        sizes = np.maximum(boxes.sizes + np.multiply(way, self._step), THINNEST)
        lift = boxes.rotations()[..., 2] * (sizes - boxes.sizes)[:, 2:] / 2
        self._session.reshape(boxes.changed(centers=boxes.centers + lift, sizes=sizes))

    def turn(self, steps: int) -> None:
        self._session.reshape(self._session.selected_boxes.turned(2, steps * TURN))

    def flip(self) -> None:
        self._session.reshape(self._session.selected_boxes.turned(2, math.pi))

    def quarter_turn(self) -> None:
        """The front moves to the next side, and the box stays where it is."""
        boxes = self._session.selected_boxes
        self._session.reshape(boxes.facing(boxes.rotations()[..., 1]))

    def snap_to_floor(self) -> None:
        """The top stays where it is."""
        session, boxes = self._session, self._session.selected_boxes
        assert session.scan is not None
        centers, sizes = boxes.centers.copy(), boxes.sizes.copy()
        for row, top in enumerate(centers[:, 2] + sizes[:, 2] / 2):
            floor = session.scan.cloud.index.floor_under(boxes[row])
            if floor is not None and top - floor > THINNEST:
                centers[row, 2], sizes[row, 2] = (top + floor) / 2, top - floor
        session.reshape(boxes.changed(centers=centers, sizes=sizes))

    def delete(self) -> None:
        if self._session.may_edit:
            self._session.commit(self._session.document.deleting(*self._session.selected_ids))

    def copy(self) -> None:
        self._copied = (self._session.selection, self._session.selected_boxes)

    def paste(self) -> None:
        """In the same place; or, if the boxes are still there, beside them and as other objects."""
        session, (entries, boxes) = self._session, self._copied
        if set(map(_place, entries)) & set(map(_place, session.document.visible)):
            left = boxes.rotations()[0, :, 1]
            beside = left * (np.ptp(boxes.corners() @ left) + 0.2)
            boxes = boxes.changed(centers=boxes.centers + beside)
            entries = [
                replace(e, attributes={k: v for k, v in e.attributes.items() if k != TRACK})
                for e in entries
            ]
        placed = Document().adding(session.in_file(boxes), PERSON).annotations
        session.include(
            [
                replace(new, attributes=old.attributes)
                for new, old in zip(placed, entries, strict=True)
            ]
        )
        self.copy()

    def select_all(self) -> None:
        self._session.select(*(entry.id for entry in self._session.shown))

    def toggle_lock(self) -> None:
        session, ids = self._session, set(self._session.selected_ids)
        session.locked = session.locked - ids if ids <= session.locked else session.locked | ids
        # Or else a detection would replace it.
        session.commit(session.document.accepting(session.locked))

    def hide(self) -> None:
        self._session.hidden |= set(self._session.selected_ids)
        self._session.announce()

    def show_all(self) -> None:
        self._session.hidden = set()
        self._session.announce()

    def take_class(self, number: int) -> None:
        """For the selection or, with none, for new boxes. The first class is 1, and 0 guesses."""
        names = [None, *self._session.classes]
        if number < len(names):
            if self._session.selection and number:
                self._session.edit_selected(label=names[number])
            else:
                self.set_new_label(names[number])

    def set_new_label(self, label: str | None) -> None:
        self.new_label = label
        self.new_label_changed.emit()


def _place(entry: Annotation) -> tuple[float, ...]:
    return tuple(np.round(entry.center, 6))
