"""The open folder as a sequence: how far its labelling is, and the objects that run through it."""

import contextlib
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from boxwright.gui.background import Background
from boxwright.gui.making import Making
from boxwright.gui.session import Session
from boxwright_core.annotation import tracks
from boxwright_core.annotation.document import Annotation, Document, as_boxes
from boxwright_core.annotation.store import DocumentStore, read_document
from boxwright_core.boxes import Boxes
from boxwright_core.engine import tasks
from boxwright_core.errors import BoxwrightError
from boxwright_core.pictures.marks import Marks
from boxwright_core.transforms import transform_points
from boxwright_core.words import counted

TRAIL = 20  # scans either way


class Sequence(QObject):
    said = Signal(str)
    told = Signal(str)
    wanted = Signal(Path)
    listed = Signal()
    changed = Signal(int)
    """The document of the scan with this number."""

    def __init__(self, session: Session, making: Making, parent: QObject) -> None:
        super().__init__(parent)
        self.reading = Background(self)
        self.folder: Path | None = None
        self.scans: list[Path] = []
        self.documents: list[Document | None] = []
        """None for a scan that has no labels yet."""
        self.number: int | None = None
        self._session, self._making = session, making
        self._in_hand: tuple[Path, list[Annotation]] | None = None
        session.scan_changed.connect(self._find_scan)
        session.labels_changed.connect(self._note_labels)

    def list_folder(self, folder: Path, scans: list[Path]) -> None:
        """Also opens the first scan."""
        self.folder, self.scans, self.documents, self.number = (
            folder,
            scans,
            [None] * len(scans),
            None,
        )
        self.listed.emit()
        self.wanted.emit(scans[0])
        self.read_documents()

    def read_documents(self) -> None:
        scans = self.scans
        self.reading.start(
            lambda _: [_stored(self._session.working_file(scan)) for scan in scans],
            self._take_documents,
        )

    @property
    def is_in_order(self) -> bool:
        """A review queue is not, so nothing can be tracked through it."""
        return self.number is not None and not self._session.queue

    def neighbour(self, by: int) -> Path | None:
        is_there = self.number is not None and 0 <= self.number + by < len(self.scans)
        return self.scans[self.number + by] if is_there and self.number is not None else None

    def step(self, by: int) -> None:
        if scan := self.neighbour(by):
            self.wanted.emit(scan)

    def finish(self) -> None:
        """Accept all, which also marks a scan with no objects as checked, and go on."""
        self._session.accept_all()
        if not self._session.document.annotations:
            self._session.commit(Document())
        self._session.save(even_if_empty=True)
        self.step(1)

    def carry(self) -> None:
        """The selection, or all the boxes, to the next scan, where they are fitted again."""
        session, scan = self._session, self.neighbour(1)
        if scan is None or self.number is None:
            return
        ids = session.selected_ids or [entry.id for entry in session.shown]
        session.commit(
            tracks.with_track_ids(session.document, ids, self._known(0, len(self.scans)))
        )
        entries = [entry for entry in session.document.visible if entry.id in ids]
        self._in_hand = (scan, entries)
        self.wanted.emit(scan)

    def interpolate(self) -> None:
        """Fill the scans between the accepted boxes of the selected tracks, or of all."""
        session, additions = self._session, dict[int, list[Annotation]]()
        assert session.scan is not None
        chosen = set(map(tracks.track_of, session.selection))
        for name, track in tracks.tracks_in(self._known(0, len(self.scans))).items():
            for number, entry in (
                tracks.interpolated(track) if name in chosen or not chosen else {}
            ).items():
                additions.setdefault(number, []).append(entry)
        try:
            for number, entries in additions.items():
                self._add_to(number, entries, session.scan.scene.frame.metre)
        except BoxwrightError as error:
            self.told.emit(str(error))
        else:
            hint = "It takes accepted boxes of one track in two scans that are not neighbours."
            self.said.emit(
                f"Interpolated into {counted(len(additions), 'scan')}. {'' if additions else hint}"
            )

    def trajectories(self) -> Marks:
        """Of the tracks in the open scan, as each scan's own coordinates have them."""
        session, trails = self._session, []
        if (
            self.number is not None
            and self.is_in_order
            and any(map(tracks.track_of, session.shown))
        ):
            every = tracks.tracks_in(self._known(self.number - TRAIL, self.number + TRAIL + 1))
            for entry in session.shown:
                places = [
                    box.center for box in every.get(tracks.track_of(entry) or "", {}).values()
                ]
                if len(places) > 1:
                    ends = transform_points(
                        session.working_from_file, np.array(list(pairwise(places)))
                    )
                    trails.append(Marks.of(ends.reshape(1, -1, 3), session.colors([entry], 0.7)))
        return Marks.joined(trails)

    def _known(self, start: int, stop: int) -> list[Document]:
        return [document or Document() for document in self.documents[max(start, 0) : stop]]

    def _add_to(self, number: int, entries: list[Annotation], metre: float) -> None:
        if number == self.number:
            self._session.commit(tracks.with_tracked(self._session.document, entries, metre))
            return
        store = DocumentStore(self._session.working_file(self.scans[number]))
        store.save(tracks.with_tracked(store.load(), entries, metre))
        self.documents[number] = store.saved
        self.changed.emit(number)

    def _take_documents(self, documents: list[Document | None]) -> None:
        self.documents = [
            (known if number == self.number else None) or read or known
            for number, (known, read) in enumerate(zip(self.documents, documents, strict=True))
        ]
        self.listed.emit()

    def _find_scan(self) -> None:
        """One from elsewhere closes the folder."""
        assert self._session.scan is not None
        path, in_hand, self._in_hand = self._session.scan.path, self._in_hand, None
        self.number = self.scans.index(path) if path in self.scans else None
        if self.number is None:
            self.reading.abandon()
            self.folder, self.scans, self.documents, self._session.queue = None, [], [], {}
            self.listed.emit()
        if in_hand is not None and in_hand[0] == path:
            self._making.ask(
                partial(tasks.carry, as_boxes(in_hand[1])), partial(self._put_down, in_hand[1])
            )

    def _put_down(self, entries: list[Annotation], fitted: list[Boxes | None]) -> None:
        if self.number is None or self._session.scan is None:
            return
        found = [
            tracks.moved_to([e], box, tracks.CARRIED)[0]
            for e, box in zip(entries, fitted, strict=True)
            if box
        ]
        self._add_to(self.number, found, self._session.scan.scene.frame.metre)
        self.said.emit(f"Carried {len(found)} of {counted(len(entries), 'box')}")

    def _note_labels(self) -> None:
        store, scan = self._session.store, self._session.scan
        if (
            self.number is not None
            and store is not None
            and scan
            and scan.path == self.scans[self.number]
        ):
            self.documents[self.number] = _if_started(store.saved) if store.has_file else None
            self.changed.emit(self.number)


def _if_started(document: Document) -> Document | None:
    return document if document.is_started else None


def _stored(path: Path) -> Document | None:
    with contextlib.suppress(BoxwrightError):  # one that is damaged says so when it is opened
        return _if_started(read_document(path))
    return None
