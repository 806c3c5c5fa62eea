"""Two people's changes to one document, together."""

from itertools import compress

from msgspec.structs import replace

from boxwright_core.annotation.document import Annotation, Document, as_boxes, claimed_by

ById = dict[int, Annotation]


def merged(base: Document, ours: Document, theirs: Document, *, keep_both: bool = True) -> Document:
    """Where both changed one box, or gave out one id, both boxes stay, and ours takes a new id.

    A change to a box outweighs its deletion. Without `keep_both`, their change outweighs ours.
    """
    if ours == base:
        return theirs
    before, mine, others = ({e.id: e for e in side.annotations} for side in (base, ours, theirs))
    mine, others = _unclaimed(before, mine, others), _unclaimed(before, others, mine)
    kept: list[Annotation] = []
    clashes: list[Annotation] = []
    for key in sorted(mine.keys() | others.keys()):
        old, own, other = before.get(key), mine.get(key), others.get(key)
        chosen = own if other == old or (other is None and own != old) else other
        if chosen is not None:
            kept.append(chosen)
        if own is not None and own not in (old, chosen) and (keep_both or old is None):
            clashes.append(own)
    first = max(ours.next_id, theirs.next_id)
    kept += (replace(entry, id=number) for number, entry in enumerate(clashes, first))
    return Document(tuple(kept), first + len(clashes))


def _unclaimed(before: ById, side: ById, other: ById) -> ById:
    """Without its new predictions of objects that the other side has decided on meanwhile."""
    new = [e for e in side.values() if not e.is_spoken_for and e.id not in before]
    settled = {key for key, entry in before.items() if entry.is_spoken_for}
    decided = [e for e in other.values() if e.is_spoken_for and e.id not in settled]
    claimed = {entry.id for entry in compress(new, claimed_by(decided, as_boxes(new)))}
    return {key: entry for key, entry in side.items() if key not in claimed}
