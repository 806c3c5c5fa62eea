"""One object through the scans of a sequence. Its boxes share the attribute `track_id`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, pairwise

import numpy as np
from msgspec.structs import replace

from boxwright_core.annotation.document import (
    MIN_THICKNESS,
    SHAPE,
    TRACK,
    Annotation,
    Document,
    as_boxes,
    attribute_text,
)
from boxwright_core.boxes import Boxes, class_key

CARRIED, INTERPOLATED = "carried", "interpolated"


def track_of(entry: Annotation) -> str | None:
    value = entry.attributes.get(TRACK)
    return None if value is None else attribute_text(value)


def doubt_of(entry: Annotation) -> str:
    """A prediction's score, or a question mark for one that only follows a track."""
    if entry.state != "predicted":
        return ""
    return "?" if entry.origin in (CARRIED, INTERPOLATED) else f"{entry.score:.0%}"


def tracks_in(documents: Sequence[Document]) -> dict[str, dict[int, Annotation]]:
    """Each track's boxes, by the number of their scan."""
    tracks: dict[str, dict[int, Annotation]] = defaultdict(dict)
    for number, document in enumerate(documents):
        for entry in document.visible:
            if (track := track_of(entry)) is not None:
                tracks[track][number] = entry
    return tracks


def with_track_ids(
    document: Document, ids: Iterable[int], sequence: Sequence[Document]
) -> Document:
    """Those of the boxes that have no track start one. That accepts no prediction."""
    taken = {track_of(entry) for other in (*sequence, document) for entry in other.annotations}
    free, wanted = (name for name in map(str, count(1)) if name not in taken), set(ids)
    return document.changing(
        {
            entry.id: {"attributes": {**entry.attributes, TRACK: next(free)}, "state": entry.state}
            for entry in document.visible
            if entry.id in wanted and track_of(entry) is None
        }
    )


def moved_to(entries: Sequence[Annotation], boxes: Boxes, origin: str) -> list[Annotation]:
    """The same objects in other places, as predictions."""
    shapes = Document().adding(boxes).annotations
    return [
        replace(
            entry,
            **{name: getattr(new, name) for name in SHAPE},
            origin=origin,
            score=1.0,
            state="predicted",
        )
        for entry, new in zip(entries, shapes, strict=True)
    ]


def with_tracked(document: Document, entries: Sequence[Annotation], metre: float) -> Document:
    """Predictions for some tracks. They replace earlier ones, and nothing that a person decided.

    A detector's untouched box of the same object gives way. A person's box joins the track.
    """
    decided = {track_of(entry) for entry in document.annotations if entry.state != "predicted"}
    entries = [entry for entry in entries if track_of(entry) not in decided]
    tracks = set(map(track_of, entries))
    kept = {e.id: e for e in document.annotations if track_of(e) not in tracks}
    loose = [
        entry for entry in kept.values() if entry.state != "rejected" and track_of(entry) is None
    ]
    overlaps, added = as_boxes(entries).rough_overlaps(as_boxes(loose), MIN_THICKNESS * metre), []
    for entry, row in zip(entries, overlaps, strict=True):
        # A detector may have the class wrong, but a person has not.
        row *= [
            e.state == "predicted" or class_key(e.label) == class_key(entry.label) for e in loose
        ]
        twin = loose[row.argmax()] if row.max(initial=0) > 0.3 else None
        if twin is not None:
            overlaps[:, row.argmax()] = 0
        if twin is not None and twin.state == "accepted":
            kept[twin.id] = replace(
                twin, attributes={**twin.attributes, TRACK: entry.attributes[TRACK]}
            )
        else:
            kept.pop(twin.id if twin else -1, None)
            added.append(entry)
    return Document(tuple(kept.values()), document.next_id).including(added)


def interpolated(track: dict[int, Annotation]) -> dict[int, Annotation]:
    """Boxes for the scans between a track's key frames, which are its accepted boxes."""
    from scipy.spatial.transform import Rotation, Slerp  # slow to import

    keys = sorted(n for n, entry in track.items() if entry.state == "accepted")
    between: dict[int, Annotation] = {}
    for first, last in pairwise(keys):
        ends, numbers = as_boxes([track[first], track[last]]), np.arange(first + 1, last)
        if len(numbers):
            shares = ((numbers - first) / (last - first))[:, None]
            turns = Slerp([first, last], Rotation.from_matrix(ends.rotations()))(numbers)
            angles = turns.as_euler("ZYX", suppress_warnings=True).round(12)
            centers, sizes = (a + shares * (b - a) for a, b in (ends.centers, ends.sizes))
            boxes = Boxes(centers, sizes, angles[:, 0], tilts=angles[:, 1:])
            entries = moved_to([track[first]] * len(numbers), boxes, INTERPOLATED)
            between |= dict(zip(numbers.tolist(), entries, strict=True))
    return between
