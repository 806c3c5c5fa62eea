"""The selected box's class and numbers: lengths as in the scan's file, and angles to its floor."""

import math
import re
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDoubleSpinBox,
    QGridLayout,
    QSizePolicy,
    QWidget,
)

from boxwright.gui.session import Session
from boxwright.gui.theme import plain_label
from boxwright.gui.tools.gestures import THINNEST
from boxwright.gui.viewport.look import Looks
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.transforms import wrap_angle

FARTHEST = 1e9


class NumberField(QDoubleSpinBox):
    def __init__(self, least: float, most: float, step: float, decimals: int) -> None:
        super().__init__(decimals=decimals, minimum=least, maximum=most, singleStep=step)
        self.setKeyboardTracking(False)  # one undo step for a typed number, not one a digit
        self.lineEdit().returnPressed.connect(self.clearFocus)  # keys are shortcuts again
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """A comma or a point is the decimal mark, whichever the locale has."""
        return super().validate(re.sub("[,.]", self.locale().decimalPoint(), text), position)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)


class Inspector(QWidget):
    def __init__(self, session: Session, looks: Looks) -> None:
        super().__init__()
        self._session, self._looks = session, looks
        self.label = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if completer := self.label.completer():  # completing inline would turn book into bookshelf
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.label.setToolTip("Choose a class, or type a new one")
        self.center = [NumberField(-FARTHEST, FARTHEST, 0.01, 3) for _ in range(3)]
        self.extent = [NumberField(THINNEST, FARTHEST, 0.01, 3) for _ in range(3)]
        self.angles = [NumberField(-360, 360, 1, 1) for _ in range(3)]
        self.yaw, self._heading = self.angles[0], plain_label(style="heading")

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self._heading, 0, 0, 1, 4)
        for row, title in enumerate(("Class", "Centre", "Size", "Turn"), 1):
            grid.addWidget(plain_label(title, "muted"), row, 0)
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

        self.label.activated.connect(self._set_label)
        if editor := self.label.lineEdit():
            editor.editingFinished.connect(self._set_label)
            editor.returnPressed.connect(self.label.clearFocus)
        session.labels_changed.connect(self._refresh)
        session.dragged.connect(self._show_numbers)
        looks.changed.connect(self._show_numbers)
        for entry in (self.label, *self.center, *self.extent, *self.angles):
            entry.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            entry.installEventFilter(self)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A wheel that only passes over a field must not edit the box."""
        is_wheel = event.type() == QEvent.Type.Wheel
        return is_wheel and isinstance(watched, QWidget) and not watched.hasFocus()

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

    def _set_label(self) -> None:
        typed, selected = self.label.currentText().strip(), self._session.selected
        known = {class_key(name): name for name in self._session.classes}
        if typed and selected and class_key(typed) != class_key(selected.label):
            self._session.edit_selected(label=known.get(class_key(typed), typed))
        else:
            self._refresh()

    def _refresh(self) -> None:
        selected = self._session.selected
        with QSignalBlocker(self.label):
            classes = self._session.classes
            if classes != [self.label.itemText(row) for row in range(self.label.count())]:
                self.label.clear()
                self.label.addItems(classes)
            self.label.setCurrentIndex(self.label.findText(selected.label) if selected else -1)
            self.label.setEditText(selected.label if selected else "")
        count, is_locked = len(self._session.selection), not self._session.may_edit
        title = f"{count} boxes" if count > 1 else "Selected box" if count else "No box selected"
        self._heading.setText(title + ", locked" * (is_locked and count > 0))
        self.setEnabled(not is_locked)
        self._show_numbers()

    def _show_numbers(self) -> None:
        fields, is_one = (
            (*self.center, *self.extent, *self.angles),
            len(self._session.selection) == 1,
        )
        box = self._session.selected_boxes if is_one else Boxes(np.zeros((1, 3)), np.zeros((1, 3)))
        angles = np.degrees(wrap_angle(np.append(box.yaws, box.tilts)))
        placed = self._session.in_file(box) if is_one else box
        for field, value in zip(
            fields, (*placed.centers[0], *placed.sizes[0], *angles), strict=True
        ):
            field.setEnabled(is_one)
            field.show_value(value) if is_one else field.clear()
        for field in self.angles[1:]:
            field.setVisible(self._looks.now.tilting or bool(np.abs(angles[1:]).max() > 0.05))
