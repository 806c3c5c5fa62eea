"""The open scan and all that is known of it. Widgets show this, and change it only through it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from boxwright.gui import preferences
from boxwright.gui.explorer import Explorer
from boxwright.gui.viewport.cloud import Cloud
from boxwright_core.annotation.classes import ClassBook
from boxwright_core.annotation.document import Annotation, Document, as_boxes
from boxwright_core.annotation.history import History
from boxwright_core.annotation.store import DocumentStore, document_path
from boxwright_core.arrays import Floats
from boxwright_core.batch.manifest import Queued
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.class_sets import class_colour
from boxwright_core.engine.tasks import Source
from boxwright_core.errors import BoxwrightError
from boxwright_core.frame.assumptions import assumptions
from boxwright_core.pictures.colours import rgba
from boxwright_core.scene import Scene
from boxwright_core.trace import Stage
from boxwright_core.transforms import transform_points


@dataclass(frozen=True)
class OpenScan:
    source: Source
    scene: Scene
    cloud: Cloud
    assumed: str
    """Its frame, in one line."""

    @classmethod
    def read(cls, source: Source) -> "OpenScan":
        scene = source.read()
        return cls(source, scene, Cloud(scene.surface), assumptions(scene))

    @property
    def path(self) -> Path:
        return self.source.path


class Session(QObject):
    """Boxes are in the working frame here, and annotations in the file's."""

    scan_changed = Signal()
    labels_changed = Signal()
    """The document, the selection, what is hidden or locked, or whether they are saved."""
    dragged = Signal()
    """Only `selected_boxes` changed."""
    save_failed = Signal(str)
    merged = Signal()
    """Someone else changed the labels' file, and their changes are now in the document."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scan: OpenScan | None = None
        self.follows_on = False
        """Whether the scan is the next sweep of the one before."""
        self.working_from_file: Floats = np.eye(4)
        self.history, self.book = History(Document()), ClassBook()
        self.store: DocumentStore | None = None
        self.explorer = Explorer(self)
        self.queue: dict[Path, Queued] = {}
        """The documents of the batch run that is being reviewed, by their scans."""
        self.model_classes: tuple[str, ...] = ()
        self.selected_ids: tuple[int, ...] = ()
        self.hidden: set[int] = set()
        self.locked: set[int] = set()
        self.verdict_colors: dict[int, str] = {}
        self.is_dragging = False
        self._draft: Document | None = None
        self.announce()

    # What there is

    @property
    def document(self) -> Document:
        """With what is being tried out, if anything is."""
        return self.history.document if self._draft is None else self._draft

    @property
    def stage(self) -> Stage | None:
        """What the view shows in place of the labels."""
        return self.explorer.stage

    @property
    def selected(self) -> Annotation | None:
        """The one that was selected last."""
        return self.selection[-1] if self.selection else None

    @property
    def handled_box(self) -> Boxes | None:
        has_handles = len(self.selection) == 1 and self.stage is None and self.may_edit
        return self.selected_boxes if has_handles else None

    @property
    def may_edit(self) -> bool:
        return bool(self.selection) and self.locked.isdisjoint(self.selected_ids)

    @property
    def is_saved(self) -> bool:
        return self.store is None or self.store.saved == self.history.document

    @property
    def classes(self) -> list[str]:
        """The folder's own come first, in their order."""
        others = sorted(
            {*self.model_classes, *(e.label for e in self.document.visible)}, key=class_key
        )
        spellings: dict[str, str] = {}
        for name in (*(info.name for info in self.book.classes), *others):
            spellings.setdefault(class_key(name), name)
        return list(spellings.values())

    def working_file(self, scan: Path) -> Path:
        return self.queue[scan].document if scan in self.queue else preferences.working_file(scan)

    def labels_folder(self, folder: Path) -> Path | None:
        """Where the labels of the open folder are, if not beside its scans."""
        homes = [queued.document.parent for queued in self.queue.values()]
        return Path(os.path.commonpath(homes)) if homes else preferences.labels_folder(folder)

    def is_as_it_was(self, entry: Annotation) -> bool:
        """Whether a late answer about a box may still change it."""
        return self.document.find(entry.id) == entry and entry.id not in self.locked

    def working(self, entries: Sequence[Annotation]) -> Boxes:
        return as_boxes(entries).transformed(self.working_from_file)

    def in_file(self, boxes: Boxes) -> Boxes:
        assert self.scan is not None
        return boxes.transformed(self.scan.scene.file_from_working)

    def point_in_file(self, point: Floats) -> tuple[float, ...]:
        assert self.scan is not None
        return tuple(transform_points(self.scan.scene.file_from_working, point).tolist())

    def color_of(self, entry: Annotation) -> str:
        chosen = self.verdict_colors.get(entry.id) or self.book.find(entry.label).colour
        return chosen or class_colour(entry.label)

    def colors(self, entries: Sequence[Annotation], opacity: float) -> Floats:
        colors = np.reshape([rgba(self.color_of(entry)) for entry in entries], (-1, 4))
        colors[:, 3] = opacity
        return colors

    # Changes

    def show_scan(self, scan: OpenScan) -> None:
        before, self.scan = self.scan, scan
        self.follows_on = before is not None and _follows(before, scan)
        self.working_from_file = np.linalg.inv(scan.scene.file_from_working)
        self.selected_ids, self._draft, self.verdict_colors = (), None, {}
        self.hidden, self.locked = set(), set()
        self.store, problem = DocumentStore(self.working_file(scan.path)), None
        try:
            self.history = History(self.store.load())
        except BoxwrightError as error:
            self.history, problem = History(Document()), f"{error}. It is left as it is"
        self._sort_out()
        self.explorer.clear()
        self.scan_changed.emit()
        self.labels_changed.emit()
        if problem:
            self.save_failed.emit(problem)

    def select(self, *ids: int) -> None:
        self.selected_ids = ids
        self.hidden -= set(ids)
        self.announce()

    def drag(self, boxes: Boxes | None) -> None:
        """Show the selection elsewhere, with no undo step. None puts it back."""
        if boxes is None:
            self.announce()
        else:
            self.selected_boxes, self.is_dragging = boxes, True
            self.dragged.emit()

    def preview(self, document: Document) -> None:
        self._draft = document
        self.announce()

    def commit(self, document: Document, *, shows_in_stages: bool = False) -> None:
        self.history.commit(document)
        self._settle(shows_in_stages=shows_in_stages)

    def reshape(self, boxes: Boxes) -> None:
        """Give the selection these places."""
        if self.may_edit:
            self.commit(self.document.reshaping(self.selected_ids, self.in_file(boxes)))

    def edit_selected(self, **changes: Any) -> None:
        if self.may_edit:
            self.commit(self.document.changing(dict.fromkeys(self.selected_ids, changes)))

    def add(self, boxes: Boxes) -> None:
        """From the file's coordinates."""
        self.include(Document().adding(boxes).annotations)

    def include(self, entries: Sequence[Annotation]) -> None:
        first = self.document.next_id
        self.selected_ids = tuple(range(first, first + len(entries)))
        self.commit(self.document.including(entries))

    def accept_all(self) -> None:
        """But for hidden boxes, which nobody has looked at."""
        self.commit(self.document.accepting(entry.id for entry in self.shown))

    def undo(self) -> None:
        self.history.undo()
        self._settle()

    def redo(self) -> None:
        self.history.redo()
        self._settle()

    def restore(self, earlier: Document) -> None:
        assert self.store is not None
        self.store.keep_next_version()
        self.commit(Document(earlier.annotations, max(earlier.next_id, self.document.next_id)))

    def announce(self) -> None:
        self._sort_out()
        self.labels_changed.emit()

    # Saving

    def save(self, *, even_if_empty: bool = False) -> None:
        if self.store is not None:
            with self._saving():
                if rebase := self.store.save(self.history.document, even_if_empty=even_if_empty):
                    self.history.rebase(self.store.saved, rebase)
                    self.selected_ids, self._draft = (), None  # an id may now be another's
                    self.hidden, self.locked = set(), set()
                    self.merged.emit()

    def catch_up(self) -> None:
        """With what another window or program has saved."""
        if self.store is not None and self.is_saved and self.store.is_outdated:
            self.save()

    def save_in(self, folder: Path) -> bool:
        """Keep the labels of this scan, and of those beside it, in `folder` from now on."""
        assert self.scan is not None
        store = DocumentStore(document_path(self.scan.path, folder))
        with self._saving():
            preferences.check_labels_folder(self.scan.path.parent, folder)
            if store.load() not in (Document(), self.history.document):
                raise BoxwrightError(f"{store.path} holds other labels, which saving would replace")
            store.save(self.history.document)
            preferences.remember_labels_folder(self.scan.path.parent, folder)
            self.store = store
            self.queue.pop(self.scan.path, None)
        return self.store is store

    def _settle(self, *, shows_in_stages: bool = False) -> None:
        self._draft = None
        if self.stage is not None and not shows_in_stages:
            self.explorer.show(None)  # no edit may happen unseen
        if self.is_saved:
            self.announce()
        else:
            self.save()

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except BoxwrightError as error:
            self.save_failed.emit(f"saving failed: {error}")
        self.announce()

    def _sort_out(self) -> None:
        ids = {entry.id for entry in self.history.document.annotations}
        self.hidden, self.locked = self.hidden & ids, self.locked & ids  # undoing frees ids
        self.shown = [entry for entry in self.document.visible if entry.id not in self.hidden]
        by_id = {entry.id: entry for entry in self.shown}
        self.selected_ids = tuple(key for key in self.selected_ids if key in by_id)
        self.selection = [by_id.pop(key) for key in self.selected_ids]
        self.unselected = list(by_id.values())
        self.selected_boxes, self.unselected_boxes = map(
            self.working, (self.selection, self.unselected)
        )
        self.is_dragging = False


def _follows(before: OpenScan, after: OpenScan) -> bool:
    frames = (before.scene.frame, after.scene.frame)
    return (
        before.path.parent == after.path.parent
        and all(frame.place == "streets" for frame in frames)
        and np.array_equal(before.scene.file_from_working, after.scene.file_from_working)
    )
