"""The selected box's class and numbers: lengths as in the scan's file, and angles to its floor."""

import math
from functools import partial

import numpy as np
from PySide6.QtWidgets import (
    QGridLayout,
    QWidget,
)

from boxwright.gui.panels.fields import FARTHEST, NumberField, TextField, field_title
from boxwright.gui.session import Session
from boxwright.gui.theme import plain_label
from boxwright.gui.tools.gestures import THINNEST
from boxwright.gui.viewport.look import Looks
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.transforms import wrap_angle


class Inspector(QWidget):
    def __init__(self, session: Session, looks: Looks) -> None:
        super().__init__()
        self._session, self._looks = session, looks
        self.label = TextField()
        self.label.setToolTip("Choose a class, or type a new one")
        self.center = [NumberField(-FARTHEST, FARTHEST, 0.01, 3) for _ in range(3)]
        self.extent = [NumberField(THINNEST, FARTHEST, 0.01, 3) for _ in range(3)]
        self.angles = [NumberField(-360, 360, 1, 1) for _ in range(3)]
        self.yaw, self._heading = self.angles[0], plain_label(style="heading")

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self._heading, 0, 0, 1, 4)
        for row, title in enumerate(("Class", "Centre", "Size", "Turn"), 1):
            grid.addWidget(field_title(title), row, 0)
        grid.addWidget(self.label, 1, 1, 1, 3)
        for axis, (field, tip) in enumerate(
            zip(self.angles, ("Yaw", "Pitch", "Roll"), strict=True)
        ):
            field.setSuffix("°")
            field.setToolTip(tip)
            field.valueChanged.connect(partial(self._set_angle, axis))
            grid.addWidget(field, 4, axis + 1)
        for row, name, fields, tips in (
            (2, "center", self.center, ("x", "y", "z")),
            (3, "size", self.extent, ("Length, along the heading", "Width", "Height")),
        ):
            for axis, field in enumerate(fields):
                field.setToolTip(tips[axis])
                field.valueChanged.connect(partial(self._set_axis, name, axis))
                grid.addWidget(field, row, axis + 1)
                grid.setColumnStretch(axis + 1, 1)

        self.label.entered.connect(self._set_label)
        session.labels_changed.connect(self._refresh)
        session.dragged.connect(self._show_numbers)
        looks.changed.connect(self._show_numbers)
        self._refresh()

    def _set_axis(self, name: str, axis: int, value: float) -> None:
        """The other axes keep their exact values, not the rounded ones on show."""
        if (selected := self._session.selected) is not None:
            values = list(getattr(selected, name))
            values[axis] = value
            self._session.edit_selected(**{name: tuple(values)})

    def _set_angle(self, axis: int, degrees: float) -> None:
        box = self._session.selected_boxes
        angles = np.append(box.yaws, box.tilts)
        angles[axis] = math.radians(degrees)
        self._session.reshape(box.changed(yaws=angles[:1], tilts=[angles[1:]]))

    def _set_label(self, typed: str) -> None:
        session, key = self._session, class_key(typed)
        known = {class_key(name): name for name in session.classes}
        if typed and any(class_key(entry.label) != key for entry in session.selection):
            session.edit_selected(label=known.get(key, typed))
        else:
            self._refresh()

    def _refresh(self) -> None:
        self.label.offer(self._session.classes)
        self.label.show_shared({entry.label for entry in self._session.selection})
        count, is_locked = len(self._session.selection), not self._session.may_edit
        title = f"{count} boxes" if count > 1 else "Selected box" if count else "No box selected"
        self._heading.setText(title + ", locked" * (is_locked and count > 0))
        self.setEnabled(not is_locked)
        self._show_numbers()

    def _show_numbers(self) -> None:
        fields = (*self.center, *self.extent, *self.angles)
        is_one = len(self._session.selection) == 1
        box = self._session.selected_boxes if is_one else Boxes(np.zeros((1, 3)), np.zeros((1, 3)))
        angles = np.degrees(wrap_angle(np.append(box.yaws, box.tilts)))
        placed = self._session.in_file(box) if is_one else box
        values = (*placed.centers[0], *placed.sizes[0], *angles)
        for field, value in zip(fields, values, strict=True):
            field.setEnabled(is_one)
            if is_one:
                field.show_value(value)
            else:
                field.clear()
        for field in self.angles[1:]:
            field.setVisible(self._looks.now.tilting or bool(np.abs(angles[1:]).max() > 0.05))
