"""Editing a folder's classes."""

import re

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from boxwright.gui.panels.banner import sentence
from boxwright.gui.panels.form import Form
from boxwright_core.annotation.classes import ClassBook, ClassInfo
from boxwright_core.boxes import class_key
from boxwright_core.class_sets import class_colour
from boxwright_core.errors import BoxwrightError

COLUMNS = ("Name", "Colour", "Size in metres", "Attributes")
NAME, COLOUR, SIZE, ATTRIBUTES = range(4)
SPARE_ROWS = 10
HELP = (
    "Keys 1 to 9 choose the first nine; drag a row's number to move it. A size is like "
    "3.9 1.6 1.5, and attributes are like occluded: no, partly, mostly; note. Clear a name to "
    "drop the class from this list. No box is changed."
)


class ClassForm(Form):
    def __init__(self, parent: QWidget, book: ClassBook, names: list[str]) -> None:
        super().__init__(parent, "Classes of this folder", HELP, "Save")
        self.book = book
        self.resize(680, 480)
        self.table = table = QTableWidget(len(names) + SPARE_ROWS, len(COLUMNS))
        table.setHorizontalHeaderLabels(list(COLUMNS))
        table.horizontalHeader().setSectionResizeMode(ATTRIBUTES, QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().setSectionsMovable(True)
        table.setColumnWidth(NAME, 140)
        table.setColumnWidth(SIZE, 120)
        for row in range(table.rowCount()):
            self._fill(row, book.find(names[row]) if row < len(names) else ClassInfo(""))
        table.cellClicked.connect(self._pick_colour)
        self.rows.addRow(table)

    def accept(self) -> None:
        """A mistake keeps the form open, with all that was typed."""
        self.confirm.setFocus()
        rows = map(self.table.verticalHeader().logicalIndex, range(self.table.rowCount()))
        try:
            classes = tuple(self._read(row) for row in rows if self._text(row, NAME))
            if len({class_key(info.name) for info in classes}) < len(classes):
                raise BoxwrightError("two classes have the same name")
        except BoxwrightError as error:
            self.text.setText(sentence(str(error)))
        else:
            self.book = ClassBook(classes)
            super().accept()

    def _fill(self, row: int, info: ClassInfo) -> None:
        listed = (
            f"{name}: {', '.join(choices)}" if choices else name
            for name, choices in info.attributes.items()
        )
        texts = (
            info.name,
            "",
            " ".join(f"{length:g}" for length in info.size or ()),
            "; ".join(listed),
        )
        for column, text in enumerate(texts):
            self.table.setItem(row, column, QTableWidgetItem(text))
        self._cell(row, COLOUR).setFlags(Qt.ItemFlag.ItemIsEnabled)
        self._cell(row, COLOUR).setData(Qt.ItemDataRole.UserRole, info.colour)
        if info.name:
            self._cell(row, COLOUR).setBackground(QColor(info.colour or class_colour(info.name)))

    def _pick_colour(self, row: int, column: int) -> None:
        cell = self._cell(row, column)
        if (
            column == COLOUR
            and (colour := QColorDialog.getColor(cell.background().color(), self)).isValid()
        ):
            cell.setBackground(colour)
            cell.setData(Qt.ItemDataRole.UserRole, colour.name())

    def _read(self, row: int) -> ClassInfo:
        name, attributes = self._text(row, NAME), {}
        for part in filter(str.strip, self._text(row, ATTRIBUTES).split(";")):
            attribute, _, choices = part.partition(":")
            attributes[attribute.strip()] = [
                word.strip() for word in choices.split(",") if word.strip()
            ]
        colour = self._cell(row, COLOUR).data(Qt.ItemDataRole.UserRole)
        fields = {"name": name, "colour": colour, "attributes": attributes}
        try:
            size = _lengths(typed) if (typed := self._text(row, SIZE)) else None
            return msgspec.convert(fields | {"size": size}, ClassInfo)
        except (ValueError, msgspec.ValidationError) as error:
            raise BoxwrightError(f"the size of {name} must be three lengths above zero") from error

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        cell = self.table.item(row, column)
        assert cell is not None
        return cell

    def _text(self, row: int, column: int) -> str:
        return self._cell(row, column).text().strip()


def _lengths(text: str) -> list[float]:
    """A comma is a decimal mark, unless nothing else parts the numbers."""
    numbers = [word.rstrip(",") for word in re.findall(r"-?[.,]?\d[\d.,]*", text)]
    if len(numbers) == 1:
        numbers = numbers[0].split(",")
    return [float(number.replace(",", ".")) for number in numbers]


def ask_for_classes(parent: QWidget, book: ClassBook, names: list[str]) -> ClassBook | None:
    form = ClassForm(parent, book, [info.name for info in book.classes] or names)
    return form.book if form.ask() else None
