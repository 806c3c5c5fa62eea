"""Undo and redo, as stacks of documents."""

from collections.abc import Callable

from boxwright_core.annotation.document import Document


class History:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._past: list[Document] = []
        self._future: list[Document] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def commit(self, document: Document) -> None:
        """One undo step, unless nothing changed."""
        if document != self.document:
            self._past.append(self.document)
            self._future.clear()
            self.document = document

    def rebase(self, document: Document, change: Callable[[Document], Document]) -> None:
        """Make a change to every other step, so that no undoing takes it back."""
        self.document = document
        self._past, self._future = (list(map(change, s)) for s in (self._past, self._future))

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: list[Document], target: list[Document]) -> None:
        if source:
            target.append(self.document)
            self.document = source.pop()
