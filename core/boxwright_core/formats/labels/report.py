"""What an export lost, found by comparing a document with what its file reads back as."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from boxwright_core.annotation.document import Annotation, Document
from boxwright_core.formats.labels.records import as_text
from boxwright_core.words import counted

TOLERANCE = 1e-4
"""In the scan's units, and for angles and scores: the rounding of text stays well below it."""


@dataclass(frozen=True)
class Changes:
    shift: float = 0.0
    """The farthest that a corner moved."""
    turn: float = 0.0
    """The most that a box turned, in degrees."""
    lost: tuple[str, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)

    def sentences(self) -> list[str]:
        lines = [f"the format does not hold {', '.join(self.lost)}"] if self.lost else []
        if self.shift:
            turned = f" as boxes turned by up to {self.turn:.1f} degrees" * (self.turn > 0.05)
            lines.append(f"corners moved by up to {self.shift:.3g}{turned}")
        return lines + [f"the class {old!r} became {new!r}" for old, new in self.renamed.items()]


@dataclass(frozen=True)
class ExportReport:
    path: Path
    format: str
    boxes: int
    changes: Changes
    notes: tuple[str, ...] = ()

    def sentences(self) -> list[str]:
        """What the user should know. Empty if the export holds everything."""
        return [*self.changes.sentences(), *self.notes]

    def __str__(self) -> str:
        return "; ".join(
            [f"{self.path}: {counted(self.boxes, 'box')} as {self.format}", *self.sentences()]
        )


def compare(given: Document, back: Document) -> Changes:
    """The two have the same boxes in the same order."""
    before, after = given.boxes(), back.boxes()
    shift = float(np.linalg.norm(before.corners() - after.corners(), axis=2).max(initial=0))
    agreement = np.einsum("mij,mij->mj", before.rotations(), after.rotations())
    turn = float(np.arccos(np.clip((agreement.sum(axis=1) - 1) / 2, -1, 1)).max(initial=0))
    tilt = np.arccos(agreement[:, 2].clip(-1, 1)).max(initial=0)
    pairs = list(zip(given.visible, back.visible, strict=True))
    missing = {
        "tilt": shift > TOLERANCE and tilt > TOLERANCE,
        "headings": shift > TOLERANCE and turn > 2 * tilt + TOLERANCE,
        "class names": any(a.label and not b.label for a, b in pairs),
        "scores": not np.allclose(before.scores, after.scores, rtol=0, atol=TOLERANCE),
        "ids": any(a.id != b.id for a, b in pairs),
        "origins": any(a.origin != b.origin for a, b in pairs),
        "review states": any(a.state != b.state for a, b in pairs),
    }
    attributes = sorted({name for a, b in pairs for name in _lost_attributes(a, b)})
    lost = (
        *(name for name in missing if missing[name]),
        *(f"the attribute {n!r}" for n in attributes),
    )
    renamed = {a.label: b.label for a, b in pairs if b.label and a.label != b.label}
    return (
        Changes(shift, float(np.degrees(turn)), lost, renamed)
        if shift > TOLERANCE
        else Changes(lost=lost, renamed=renamed)
    )


def combined(changes: Iterable[Changes]) -> Changes:
    each = [Changes(), *changes]
    return Changes(
        max(one.shift for one in each),
        max(one.turn for one in each),
        tuple(dict.fromkeys(name for one in each for name in one.lost)),
        {old: new for one in each for old, new in one.renamed.items()},
    )


def _lost_attributes(given: Annotation, back: Annotation) -> Iterable[str]:
    for name, value in given.attributes.items():
        kept = back.attributes.get(name)
        if kept is None or (kept != value and as_text(kept) != as_text(value)):
            yield name
