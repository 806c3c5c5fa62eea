"""All that a detector proposed for a scene. Choosing boxes from it needs no network."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.engine.seams import ELSEWHERE, settle_seams
from boxwright_core.engine.suppression import EMPTY, suppress
from boxwright_core.engine.tiling import Column
from boxwright_core.errors import check_share
from boxwright_core.frame.finding import Frame
from boxwright_core.models.cards import Card
from boxwright_core.models.family import Proposals
from boxwright_core.models.shared_stages import first_cloud, labelled
from boxwright_core.trace import Links, Stage, Trace, joined

LEAST_AT_SEAMS, ANY_HEIGHT = 0.01, 1e4


@dataclass(frozen=True, eq=False)
class Contest:
    """The proposals of one tile, in its model's frame, as a batch of one."""

    proposals: Proposals
    filled: torch.Tensor
    working_from_model: Floats
    column: Column | None
    stages: tuple[Stage, ...] = ()
    """What led to them, in the file's coordinates, if it was kept."""


class _Choice(NamedTuple):
    boxes: Boxes
    """The survivors, in the working frame."""
    rows: Ints
    """The proposal that each is, counting on through the tiles."""
    winners: Ints
    """For each proposal, the survivor that it is or that beat it, or a negative number."""


@dataclass(frozen=True, eq=False)
class Survey:
    contests: Sequence[Contest]
    card: Card
    frame: Frame

    def boxes(self, min_score: float | None = None) -> Boxes:
        """Each object once, with its best class; best first, in the file's coordinates."""
        boxes = self._choose(None).boxes
        return self._in_file(boxes[self._best(boxes, min_score)])

    def boxes_per_class(self) -> Boxes:
        """The papers' protocol for scoring: every surviving box, once for each class."""
        rules, classes, found = self.card.suppression, self.card.classes, []
        for contest in self.contests:
            winners, final = suppress(contest.proposals, contest.filled, rules, within_class=True)
            rows, objectness, probabilities = map(first_cloud, final)
            kept = np.flatnonzero(first_cloud(winners) == np.arange(len(rows)))
            kept = kept[objectness[kept] >= rules.min_objectness]
            kept = kept[np.argsort(-objectness[kept], kind="stable")]
            boxes = Boxes.from_rows(
                np.tile(rows[kept], (len(classes), 1)),
                np.repeat(classes, len(kept)),
                (objectness[kept] * probabilities[kept].T).ravel(),
            ).transformed(contest.working_from_model)
            if (column := contest.column) is not None:
                boxes = boxes[column.holds(boxes.centers)]
            found.append(boxes)
        return self._in_file(Boxes.joined(found))

    def proposals(self) -> Boxes:
        """In the working frame."""
        return Boxes.joined(
            labelled(contest.proposals, self.card.classes).transformed(contest.working_from_model)
            for contest in self.contests
        )

    def trace(self, min_score: float | None = None, max_overlap: float | None = None) -> Trace:
        *earlier, proposals = joined([c.stages for c in self.contests if c.stages])
        columns = {contest.column for contest in self.contests}
        whole = columns - {contest.column for contest in self.contests if not contest.stages}
        rows = [(*c.center, 0, *2 * c.core, ANY_HEIGHT, 0) for c in whole if c]
        kept = None if whole == columns else self._in_file(Boxes.from_rows(rows))
        return Trace((*earlier, proposals, self.last_stage(min_score, max_overlap)), kept)

    def last_stage(self, min_score: float | None = None, max_overlap: float | None = None) -> Stage:
        start, (boxes, rows, winners) = time.perf_counter(), self._choose(max_overlap)
        kept = self._best(boxes, min_score)
        items = np.full(len(boxes) + 1, -1)
        items[kept] = np.arange(len(kept))
        is_traced = np.concatenate(
            [np.full(c.filled.shape[1], bool(c.stages)) for c in self.contests]
        )
        proposals = np.flatnonzero(is_traced)
        owners = items[winners[proposals].clip(-1)]
        pairs = np.column_stack([owners, np.arange(len(proposals))])[owners >= 0]
        is_picked = rows[kept][pairs[:, 0]] == proposals[pairs[:, 1]]
        source = next(contest.stages for contest in self.contests if contest.stages)[-1].key
        picked = pairs[is_picked]
        return Stage(
            "boxes",
            "Boxes",
            "Where proposals overlap only the surest stays, and unsure or empty ones go.",
            self._in_file(boxes[kept]),
            {"score": boxes.scores[kept]},
            (
                Links(source, "picked", picked[picked[:, 0].argsort()]),
                Links(source, "grouped", pairs[~is_picked]),
            ),
            time.perf_counter() - start,
        )

    def _best(self, boxes: Boxes, min_score: float | None) -> Ints:
        check_share(min_score, "the least score")
        least = self.card.suppression.min_score if min_score is None else min_score
        kept = np.flatnonzero(boxes.scores >= least)
        return kept[np.argsort(-boxes.scores[kept], kind="stable")]

    def _in_file(self, boxes: Boxes) -> Boxes:
        return boxes.transformed(self.frame.file_from_working, self.frame.up)

    def _choose(self, max_overlap: float | None) -> _Choice:
        check_share(max_overlap, "the most overlap")
        rules = self.card.suppression
        if max_overlap is not None:
            across = rules.max_overlap_across_classes
            rules = msgspec.structs.replace(
                rules,
                max_overlap=max_overlap,
                max_overlap_across_classes=across and max(across, max_overlap),
            )
        found, rows, winners, proposed, survived = [], [], [], 0, 0
        for contest in self.contests:
            verdict = suppress(contest.proposals, contest.filled, rules)
            beaten_by, final = (
                first_cloud(verdict.winners),
                labelled(verdict.final, self.card.classes),
            )
            least = 0 if contest.column is None else LEAST_AT_SEAMS
            kept = np.flatnonzero((beaten_by == np.arange(len(final))) & (final.scores >= least))
            numbers = np.full(len(final) + 1, EMPTY)
            numbers[kept] = survived + np.arange(len(kept))
            found.append(final[kept].transformed(contest.working_from_model))
            rows.append(proposed + kept)
            winners.append(numbers[beaten_by])
            proposed, survived = proposed + len(final), survived + len(kept)
        choice = _Choice(
            Boxes.joined(found), *(np.concatenate([[], *p]).astype(int) for p in (rows, winners))
        )
        columns = [contest.column for contest in self.contests if contest.column]
        return (
            _across_seams(choice, list(map(len, found)), columns)
            if columns and survived
            else choice
        )


def _across_seams(choice: _Choice, counts: list[int], columns: list[Column]) -> _Choice:
    winners = settle_seams(choice.boxes, np.repeat(np.arange(len(counts)), counts), columns)
    kept = np.flatnonzero(winners == np.arange(len(winners)))
    numbers = np.full(len(winners) + 1, ELSEWHERE)
    numbers[kept] = np.arange(len(kept))
    numbers[:-1] = numbers[winners]
    return _Choice(choice.boxes[kept], choice.rows[kept], numbers[choice.winners])
