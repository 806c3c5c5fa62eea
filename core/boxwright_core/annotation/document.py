"""The annotations of one scan. A document never changes: each edit returns a new one."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from boxwright_core.arrays import Bools
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import as_json

VERSION = 1
PERSON = "person"
TRACK = "track_id"
SHAPE = ("center", "size", "yaw", "tilt")
SAME_OBJECT_OVERLAP = 0.25
MIN_THICKNESS = 0.3  # two boxes of one door may not even touch

Length = Annotated[float, msgspec.Meta(ge=0)]
State = Literal["predicted", "accepted", "rejected"]


class Annotation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One box, in the scan file's coordinates."""

    id: int
    label: str
    center: tuple[float, float, float]
    size: tuple[Length, Length, Length]
    yaw: float = 0.0
    tilt: tuple[float, float] = (0.0, 0.0)
    score: float = 1.0
    origin: str = PERSON
    state: State = "accepted"
    """A prediction is accepted when a person edits or accepts it, and rejected when deleted."""
    attributes: dict[str, str | float | bool] = {}

    @property
    def is_spoken_for(self) -> bool:
        """By a person or by a track. A detection replaces only the other boxes."""
        return self.state != "predicted" or TRACK in self.attributes


def attribute_text(value: str | float | bool) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Document(msgspec.Struct, frozen=True):
    """A saved one with no boxes, which has never used an id, says that a person found none."""

    annotations: tuple[Annotation, ...] = ()
    next_id: int = 1

    @property
    def visible(self) -> list[Annotation]:
        return [entry for entry in self.annotations if entry.state != "rejected"]

    @property
    def unchecked(self) -> int:
        return sum(entry.state == "predicted" for entry in self.annotations)

    @property
    def is_worked_on(self) -> bool:
        """Whether a person has decided on any box, or has found that there is none."""
        return self.unchecked < len(self.annotations) or self == Document()

    @property
    def is_checked(self) -> bool:
        return self.is_worked_on and not self.unchecked

    @property
    def is_started(self) -> bool:
        return self.is_worked_on or bool(self.unchecked)

    def boxes(self) -> Boxes:
        return as_boxes(self.visible)

    def find(self, annotation_id: int | None) -> Annotation | None:
        return next((entry for entry in self.visible if entry.id == annotation_id), None)

    def adding(self, boxes: Boxes, origin: str = PERSON) -> "Document":
        boxes = boxes.about_z()
        columns = (boxes.centers, boxes.sizes, boxes.yaws, boxes.tilts, boxes.scores)
        rows = zip(boxes.labels, *(column.tolist() for column in columns), strict=True)
        state: State = "accepted" if origin == PERSON else "predicted"
        added = tuple(
            Annotation(i, label, tuple(center), tuple(size), yaw, tuple(tilt), score, origin, state)
            for i, (label, center, size, yaw, tilt, score) in enumerate(rows, self.next_id)
        )
        return Document(self.annotations + added, self.next_id + len(added))

    def editing(self, annotation_id: int, **changes: Any) -> "Document":
        return self.changing({annotation_id: changes})

    def changing(self, changes: Mapping[int, Mapping[str, Any]]) -> "Document":
        """Change some fields of some boxes, by their ids. That also accepts them."""
        return self._with(
            replace(entry, **{"state": "accepted", **changes[entry.id]})
            if entry.id in changes
            else entry
            for entry in self.annotations
        )

    def reshaping(self, ids: Iterable[int], boxes: Boxes) -> "Document":
        """Give some boxes the centres, sizes and rotations of others."""
        shapes = zip(ids, Document().adding(boxes).annotations, strict=True)
        return self.changing(
            {key: {name: getattr(new, name) for name in SHAPE} for key, new in shapes}
        )

    def including(self, entries: Iterable[Annotation]) -> "Document":
        """With copies of these, under new ids."""
        added = tuple(replace(entry, id=key) for key, entry in enumerate(entries, self.next_id))
        return Document(self.annotations + added, self.next_id + len(added))

    def with_least_score(self, least: float, reserve: Iterable[Annotation]) -> "Document":
        """Untouched predictions below it go, and those of the reserve that reach it come back."""
        entries = {entry.id: entry for entry in (*reserve, *self.annotations)}
        kept = [e for _, e in sorted(entries.items()) if e.is_spoken_for or e.score >= least]
        return Document(tuple(kept), max([self.next_id, *(key + 1 for key in entries)]))

    def accepting(self, ids: Iterable[int]) -> "Document":
        return self.changing({key: {} for key in ids})

    def deleting(self, *ids: int) -> "Document":
        """A model's box is kept as rejected, so that the next run does not bring it back."""
        rejected = self.changing({key: {"state": "rejected"} for key in ids}).annotations
        return self._with(e for e in rejected if e.id not in ids or e.origin != PERSON)

    def with_predictions(self, boxes: Boxes, origin: str, metre: float = 1.0) -> "Document":
        """Replace the untouched predictions, except where a person has decided or has a track.

        `metre` is one metre in the scan's unit.
        """
        decided = self._with(entry for entry in self.annotations if entry.is_spoken_for)
        merged = decided.adding(boxes[~claimed_by(decided.annotations, boxes, metre)], origin)
        return self if _predictions(merged) == _predictions(self) else merged

    def _with(self, annotations: Iterable[Annotation]) -> "Document":
        return Document(tuple(annotations), self.next_id)


NOTHING_DETECTED = Document(next_id=2)
"""No boxes, and no sign that anyone has looked."""


def as_boxes(annotations: Iterable[Annotation]) -> Boxes:
    entries = list(annotations)
    return Boxes(
        [entry.center for entry in entries],
        [entry.size for entry in entries],
        [entry.yaw for entry in entries],
        [entry.label for entry in entries],
        [entry.score for entry in entries],
        [entry.tilt for entry in entries],
    )


def claimed_by(decided: Iterable[Annotation], predictions: Boxes, metre: float = 1.0) -> Bools:
    """Which predictions are of objects that already have one of these boxes."""
    claimed = np.zeros(len(predictions), bool)
    for overlaps in as_boxes(decided).rough_overlaps(predictions, MIN_THICKNESS * metre):
        # Only the best match is that object. The others are its neighbours.
        if overlaps.max(initial=0) > SAME_OBJECT_OVERLAP:
            claimed[overlaps.argmax()] = True
    return claimed


class _Header(msgspec.Struct):
    format: Literal["boxwright"] = "boxwright"
    version: int = VERSION


class StoredDocument(msgspec.Struct, forbid_unknown_fields=True):
    """The labels of one scan. Unknown fields are refused, because saving again would drop them."""

    format: Literal["boxwright"]
    version: int
    next_id: int
    boxes: tuple[Annotation, ...]


def encode_document(document: Document) -> bytes:
    return as_json(StoredDocument("boxwright", VERSION, document.next_id, document.annotations))


def document_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(
        StoredDocument
    )


def decode_document(text: str) -> Document:
    try:
        if (version := msgspec.json.decode(text, type=_Header).version) > VERSION:
            raise BoxwrightError(f"it has format version {version}, from a later Boxwright")
        stored = msgspec.json.decode(text, type=StoredDocument)
    except msgspec.DecodeError as error:
        raise BoxwrightError(f"it is not a whole Boxwright label document ({error})") from error
    ids = {entry.id for entry in stored.boxes}
    if len(ids) < len(stored.boxes):
        raise BoxwrightError("two of its boxes have the same id")
    return Document(stored.boxes, max(stored.next_id, max(ids, default=0) + 1))


def _predictions(document: Document) -> list[Annotation]:
    return [replace(entry, id=0) for entry in document.annotations if entry.state == "predicted"]
