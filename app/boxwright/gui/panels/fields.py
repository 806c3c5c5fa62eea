"""Fields that edit a box. Return leaves them, and a wheel that only passes does nothing."""

import re

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QDoubleSpinBox, QLabel, QSizePolicy

from boxwright.gui.theme import plain_label

FARTHEST = 1e9


class NumberField(QDoubleSpinBox):
    def __init__(self, least: float, most: float, step: float, decimals: int) -> None:
        super().__init__(decimals=decimals, minimum=least, maximum=most, singleStep=step)
        self.setKeyboardTracking(False)  # one undo step for a typed number, not one a digit
        self.lineEdit().returnPressed.connect(self.clearFocus)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """A comma or a point is the decimal mark, whichever the locale has."""
        return super().validate(re.sub("[,.]", self.locale().decimalPoint(), text), position)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)


class TextField(QComboBox):
    """Any text, with some choices."""

    entered = Signal(str)
    """Only a text other than the one that was shown."""

    def __init__(self) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._shown = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        editor, completer = self.lineEdit(), self.completer()
        assert editor is not None and completer is not None
        self._editor = editor
        # Completing inline would turn book into bookshelf.
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.activated.connect(self._enter)
        editor.editingFinished.connect(self._enter)
        editor.returnPressed.connect(self.clearFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)

    def offer(self, choices: list[str]) -> None:
        if choices != [self.itemText(row) for row in range(self.count())]:
            with QSignalBlocker(self):
                self.clear()
                self.addItems(choices)

    def show_shared(self, texts: set[str]) -> None:
        """Of the selected boxes. Where they differ it shows none, so that any is a change."""
        self._shown = min(texts) if len(texts) == 1 else ""
        self._editor.setPlaceholderText("several" if len(texts) > 1 else "")
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findText(self._shown))
            self.setEditText(self._shown)

    def _enter(self) -> None:
        if (typed := self.currentText().strip()) != self._shown.strip():
            self.entered.emit(typed)


def field_title(text: str) -> QLabel:
    """Short ones are all as wide, so that the fields of separate panels line up."""
    label = plain_label(text, "muted")
    label.setMinimumWidth(3 * label.fontMetrics().height())
    return label
