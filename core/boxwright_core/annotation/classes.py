"""A folder's own classes: their order, colours, sizes and attributes."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from boxwright_core.boxes import class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json, read_text, refusing, write_atomically

NAME = "boxwright-classes.json"
Length = Annotated[float, msgspec.Meta(gt=0, le=1e4)]


class ClassInfo(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    colour: Annotated[str, msgspec.Meta(pattern="^#[0-9a-fA-F]{6}$")] | None = None
    size: tuple[Length, Length, Length] | None = None
    """In metres."""
    attributes: dict[str, tuple[str, ...]] = {}
    """Each with its choices. With none, it takes any text."""


class ClassBook(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    classes: tuple[ClassInfo, ...] = ()
    version: Literal[1] = 1

    def find(self, name: str) -> ClassInfo:
        known = (info for info in self.classes if class_key(info.name) == class_key(name))
        return next(known, ClassInfo(name))


def read_classes(folder: Path) -> ClassBook:
    path = folder / NAME
    with refusing(path):
        try:
            return (
                msgspec.json.decode(read_text(path), type=ClassBook)
                if path.exists()
                else ClassBook()
            )
        except msgspec.DecodeError as error:
            raise BoxwrightError(f"it is not a list of classes ({error})") from error


def write_classes(book: ClassBook, folder: Path) -> None:
    read_classes(folder)  # one that cannot be read is not replaced
    write_atomically(folder / NAME, as_json(book))
