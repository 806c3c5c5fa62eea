"""Following links forwards: the stage at which an object was lost. All is in metres with z up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from boxwright_core.annotation.document import SAME_OBJECT_OVERLAP
from boxwright_core.arrays import Bools, Floats, Ints
from boxwright_core.boxes import UNLABELLED, Boxes, class_indices
from boxwright_core.trace import HAS_POINTS, SCENE, ClassScores, Links, Stage, Trace
from boxwright_core.words import counted

Cause = Literal[
    "too few points",
    "no seeds",
    "votes scattered",
    "no cluster near",
    "poor fit",
    "low score",
    "suppressed",
    "wrong class",
    "not traced",
]
Overlaps = Callable[[Boxes, Boxes], Floats]
FEWEST_POINTS, MARGIN, THINNEST = 5, 0.03, 0.1
NEAR_THE_CENTER, SHARE_OF_THE_SIZE = 0.3, 0.25


@dataclass(frozen=True, eq=False)
class Verdict:
    cause: Cause | None
    """None for an object that was found."""
    sentence: str
    stage: str
    rows: Ints = field(default_factory=lambda: np.empty(0, int))
    """The items of that stage that tell the story."""
    remedy: Boxes | None = None
    """The model's own box for the object, if it had one."""


def rough_overlaps(first: Boxes, second: Boxes) -> Floats:
    return first.rough_overlaps(second, THINNEST)


def why_missed(
    trace: Trace,
    target: Boxes,
    points: Floats,
    least_score: float,
    overlaps: Overlaps = rough_overlaps,
) -> Verdict:
    """`points` are the scan's, or those near `target`. The trace should reach below `least_score`.

    A target whose label is `UNLABELLED` may be of any class.
    """
    inquiry = _Inquiry(trace, target, least_score, overlaps)
    if verdict := inquiry.among_boxes():
        return verdict
    if trace.kept is not None and not trace.kept.holds(target.centers).any():
        words = "The stages of this part of the scan were not kept. Look at it, and detect again."
        return Verdict("not traced", words, trace.stages[-1].key)
    return inquiry.among_proposals() or inquiry.on_the_way(points)


@dataclass(frozen=True)
class _Inquiry:
    trace: Trace
    target: Boxes
    least: float
    overlaps: Overlaps

    def among_boxes(self) -> Verdict | None:
        key, boxes = self.trace.stages[-1].key, self.trace.boxes
        fits = self._fits(boxes)
        is_shown = (boxes.scores >= self.least) & (fits > SAME_OBJECT_OVERLAP)
        if (row := _best(fits, is_shown & self._is_of_its_class(boxes))) is not None:
            words = f"It is found, as {_named(boxes, row)} with an IoU of {fits[row]:.2f}."
            return Verdict(None, words, key, np.array([row]))
        if (row := _best(fits, is_shown)) is not None:
            words = f"It is boxed with an IoU of {fits[row]:.2f}, but as {_named(boxes, row)}."
            return self._lost("wrong class", words, key, boxes, row)
        if (row := self._likeliest(boxes, fits)) is not None:
            return self._low_score(key, boxes, row)
        return None

    def among_proposals(self) -> Verdict | None:
        last = self.trace.stages[-1]
        stage = self.trace[last.links[0].source]
        proposals, final = stage.items, self.trace.boxes
        assert isinstance(proposals, Boxes)
        fits = self._fits(proposals)
        if (row := self._likeliest(proposals, fits)) is None:
            return None
        best = f"Its best proposal, {_named(proposals, row)} with an IoU of {fits[row]:.2f},"
        if HAS_POINTS in stage.values and not stage.values[HAS_POINTS][row]:
            words = f"{best} holds too few points to take part."
            return self._lost("too few points", words, stage.key, proposals, row)
        for links in last.links if proposals.scores[row] >= self.least else ():
            for winner in links.pairs[links.pairs[:, 1] == row, 0].tolist():
                overlap = self.overlaps(proposals[row], final[winner])[0, 0]
                if links.kind == "picked":
                    fit = self._fits(final[winner])[0]
                    words = f"{best} is averaged with its neighbours, and ends at {fit:.2f}."
                    return self._lost("poor fit", words, stage.key, proposals, row)
                words = (
                    f"{best} overlaps {_named(final, winner)} by {overlap:.2f}, and loses to it."
                )
                remedy = self._relabelled(proposals[row])
                return Verdict("suppressed", words, last.key, np.array([winner]), remedy)
        if proposals.scores[row] >= self.least:
            words = f"{best} loses to a surer one, which is left out itself."
            return self._lost("suppressed", words, stage.key, proposals, row)
        return self._low_score(stage.key, proposals, row)

    def on_the_way(self, points: Floats) -> Verdict:
        """From the first stage on the direct line, until nothing of the object is left."""
        first, *later = _direct_line(self.trace)
        count = int(self.target.holds(points, MARGIN).sum())
        if count < FEWEST_POINTS:
            words = f"The scan has only {counted(count, 'point')} there."
            return Verdict("too few points", words, first.key)
        alive: Ints = np.flatnonzero(self.target.holds(_centers(first), MARGIN)[0])
        if len(alive) == 0:
            words = f"None of its {count:,} points is among the {_many(first)}; {self._gap(first)}."
            return Verdict("no seeds", words, first.key)
        before = first
        for stage in later:
            heirs = _heirs(stage.links[0], alive)
            if len(heirs) == 0:
                words = (
                    f"It has {len(alive):,} of the {_many(before)}, but none of the {_many(stage)}"
                )
                return Verdict(
                    "no cluster near", f"{words}; {self._gap(stage)}.", before.key, alive
                )
            if stage.links[0].kind == "moved" and not isinstance(stage.items, Boxes):
                gaps = self._distances(stage)[heirs]
                near = max(NEAR_THE_CENTER, SHARE_OF_THE_SIZE * float(self.target.sizes.max()))
                if gaps.min() > near:
                    words = (
                        f"Its {len(heirs):,} of the {_many(stage)} land a median of "
                        f"{np.median(gaps):.2f} m from its centre, and none within {near:.2f} m."
                    )
                    return Verdict("votes scattered", words, stage.key, heirs)
                heirs = heirs[gaps <= near]
            before, alive = stage, heirs
        assert isinstance(before.items, Boxes)
        fits = self._fits(before.items[alive])
        words = (
            f"It gets {len(alive):,} of the {_many(before)}, but the best has an IoU of only "
            f"{fits.max():.2f}, where {SAME_OBJECT_OVERLAP} is needed."
        )
        return Verdict("poor fit", words, before.key, alive[[fits.argmax()]])

    def _low_score(self, key: str, boxes: Boxes, row: int) -> Verdict:
        words = f"Its box, {_named(boxes, row)}, is below the least score of {self.least:.0%}."
        return self._lost("low score", words, key, boxes, row)

    def _lost(self, cause: Cause, words: str, key: str, boxes: Boxes, row: int) -> Verdict:
        return Verdict(cause, words, key, np.array([row]), self._relabelled(boxes[row]))

    def _relabelled(self, box: Boxes) -> Boxes:
        return box if self.target.labels == [UNLABELLED] else box.changed(labels=self.target.labels)

    def _likeliest(self, boxes: Boxes, fits: Floats) -> int | None:
        """Of those that fit; one of the right class comes first."""
        return _best(boxes.scores + self._is_of_its_class(boxes), fits > SAME_OBJECT_OVERLAP)

    def _is_of_its_class(self, boxes: Boxes) -> Bools:
        is_any = self.target.labels == [UNLABELLED]
        return np.asarray((class_indices(boxes.labels, self.target.labels) == 0) | is_any)

    def _fits(self, boxes: Boxes) -> Floats:
        reach = (np.linalg.norm(boxes.sizes, axis=1) + np.linalg.norm(self.target.sizes)) / 2
        near = np.linalg.norm(boxes.centers - self.target.centers, axis=1) < reach + THINNEST
        fits = np.zeros(len(boxes))
        fits[near] = self.overlaps(boxes[near], self.target)[:, 0]
        return fits

    def _distances(self, stage: Stage) -> Floats:
        return np.asarray(np.linalg.norm(_centers(stage) - self.target.centers, axis=1))

    def _gap(self, stage: Stage) -> str:
        return f"the nearest is {self._distances(stage).min():.2f} m from its centre"


def _direct_line(trace: Trace) -> list[Stage]:
    """From the stage that is picked from the scan to the proposals, by each stage's first link."""
    line = [trace[trace.stages[-1].links[0].source]]
    while line[0].links and line[0].links[0].source != SCENE:
        line.insert(0, trace[line[0].links[0].source])
    return line


def _heirs(links: Links, alive: Ints) -> Ints:
    return np.unique(links.pairs[np.isin(links.pairs[:, 1], alive), 0])


def _centers(stage: Stage) -> Floats:
    assert not isinstance(stage.items, ClassScores)
    return stage.items.centers


def _best(values: Floats, allowed: Bools) -> int | None:
    return int(np.where(allowed, values, -np.inf).argmax()) if allowed.any() else None


def _named(boxes: Boxes, row: int) -> str:
    return f"{boxes.labels[row]} at {boxes.scores[row]:.0%}"


def _many(stage: Stage) -> str:
    return f"{len(stage.items):,} {stage.title.lower()}"
