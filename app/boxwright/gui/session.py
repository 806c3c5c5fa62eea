"""The open scan and all that is known of it. Widgets show this, and change it only through it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from boxwright.gui import preferences
from boxwright.gui.viewport.cloud import Cloud
from boxwright_core.annotation.document import Annotation, Document
from boxwright_core.annotation.history import History
from boxwright_core.annotation.store import DocumentStore, document_path
from boxwright_core.boxes import UNLABELLED, Boxes, class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.frame.assumptions import assumptions
from boxwright_core.scene import Scene
from boxwright_core.trace import Stage, Trace


@dataclass(frozen=True)
class OpenScan:
    path: Path
    scene: Scene
    cloud: Cloud
    assumed: str
    """Its frame, in one line."""

    @classmethod
    def of(cls, path: Path, scene: Scene) -> "OpenScan":
        return cls(path.absolute(), scene, Cloud(scene.surface), assumptions(scene))


class Session(QObject):
    scan_changed = Signal()
    labels_changed = Signal()
    """The document, the selection, or whether they are saved."""
    stage_changed = Signal()
    save_failed = Signal(str)
    merged = Signal()
    """Someone else changed the labels' file, and their changes are now in the document."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scan: OpenScan | None = None
        self.history = History(Document())
        self.store: DocumentStore | None = None
        self.trace: Trace | None = None
        self.stage: Stage | None = None
        """What the view shows in place of the labels."""
        self.model_classes: tuple[str, ...] = ()
        self.last_label = UNLABELLED
        self._selected_id: int | None = None
        self._draft: Document | None = None

    @property
    def document(self) -> Document:
        """With the gesture under way, if there is one."""
        return self.history.document if self._draft is None else self._draft

    @property
    def selected(self) -> Annotation | None:
        return self.document.find(self._selected_id)

    @property
    def is_saved(self) -> bool:
        return self.store is None or self.store.saved == self.history.document

    @property
    def classes(self) -> list[str]:
        names = (*self.model_classes, *(entry.label for entry in self.document.visible))
        return sorted({class_key(name): name for name in names}.values(), key=class_key)

    def show_scan(self, scan: OpenScan) -> None:
        self.scan, self.trace, self.stage = scan, None, None
        self._selected_id = self._draft = None
        self.store, self.history = (
            DocumentStore(preferences.working_file(scan.path)),
            History(Document()),
        )
        self.scan_changed.emit()
        try:
            self.history = History(self.store.load())
        except BoxwrightError as error:
            self.save_failed.emit(f"{error}. It is left as it is")
        self.stage_changed.emit()
        self.labels_changed.emit()

    def select(self, annotation_id: int | None) -> None:
        self._selected_id = annotation_id
        if self.selected is not None:
            self.last_label = self.selected.label
        self.labels_changed.emit()

    def preview(self, document: Document | None) -> None:
        """Show a gesture as it goes, with no undo step. None drops it."""
        self._draft = document
        self.labels_changed.emit()

    def commit(self, document: Document) -> None:
        self.history.commit(document)
        self._settle()

    def edit_selected(self, **changes: Any) -> None:
        if self.selected is not None:
            self.last_label = changes.get("label", self.last_label)
            self.commit(self.document.editing(self.selected.id, **changes))

    def delete_selected(self) -> None:
        if self.selected is not None:
            self.commit(self.document.deleting(self.selected.id))

    def add(self, boxes: Boxes) -> None:
        self._selected_id = self.document.next_id
        self.commit(self.document.adding(boxes))

    def undo(self) -> None:
        self.history.undo()
        self._settle()

    def redo(self) -> None:
        self.history.redo()
        self._settle()

    def take_detection(self, trace: Trace, origin: str) -> None:
        assert self.scan is not None
        self.show_trace(trace, None)
        metre = self.scan.scene.frame.metre
        self.commit(self.history.document.with_predictions(trace.boxes, origin, metre))

    def restore(self, earlier: Document) -> None:
        assert self.store is not None
        self.store.keep_next_version()
        self.commit(Document(earlier.annotations, max(earlier.next_id, self.document.next_id)))

    def show_trace(self, trace: Trace, stage: Stage | None) -> None:
        self.trace = trace
        self.show_stage(stage)

    def show_stage(self, stage: Stage | None) -> None:
        self.stage = stage
        self.stage_changed.emit()

    def step_stage(self, by: int) -> None:
        """The labels come after the last stage, and before the first."""
        stages = [*(self.trace.stages if self.trace else ()), None]
        self.show_stage(stages[(stages.index(self.stage) + by) % len(stages)])

    def save(self) -> None:
        if self.store is not None:
            with self._saving():
                if rebase := self.store.save(self.history.document):
                    self.history.rebase(rebase)
                    self._selected_id = self._draft = None  # its id may now be another's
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
        return self.store is store

    def _settle(self) -> None:
        self._draft = None
        if self.stage is not None:
            self.show_stage(None)  # no edit may happen unseen
        if self.is_saved:
            self.labels_changed.emit()
        else:
            self.save()

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except BoxwrightError as error:
            self.save_failed.emit(f"saving failed: {error}")
        self.labels_changed.emit()
