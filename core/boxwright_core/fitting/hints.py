"""What a detector believes of a scan: all its proposals, in the working frame."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.survey import Survey
from boxwright_core.fitting.classes import Wanted, size_misfit
from boxwright_core.fitting.shapes import THINNEST, averaged

OTHER_CLASS = 0.15
"""The share of its score that is left to a proposal of another class than the one wanted."""
LEAST_BELIEF, LEAST_DETECTED = 0.01, 0.1
RIVALS = 24
AGREEMENT = 0.5
"""The IoU, counted in points, above which two proposals are of one object."""
COMPARED_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Hints:
    proposals: Boxes
    detections: Boxes

    @classmethod
    def of(cls, survey: Survey) -> "Hints":
        # The detections are not enough: suppression may have dropped the box that is meant.
        working_from_file = np.linalg.inv(survey.frame.file_from_working)
        detections = survey.boxes(LEAST_DETECTED).transformed(working_from_file)
        return cls(survey.proposals(), detections)

    def claims(self, point: Floats, margin: float) -> Floats:
        """(M,) from 0 to 1: how surely the point is on each proposal's object."""
        offsets, halves = np.abs(self.proposals.in_own_axes(point)[:, 0]), self.proposals.sizes / 2
        outside = np.square((offsets - halves).clip(0) / margin).sum(axis=1)
        off_centre = np.square(offsets / (halves + margin))[:, :2].sum(axis=1)
        return np.asarray(np.exp(-outside / 2 - off_centre) * (outside < 1))

    def matches(self, xyz: Floats, region: Boxes) -> Floats:
        """(M,) from 0 to 1: how nearly each proposal in the region has these points' footprint."""
        plan = region.in_own_axes(xyz)[0, :, :2]
        corners = region.in_own_axes(self.proposals.corners().reshape(-1, 3)).reshape(-1, 8, 3)
        low, high = corners[..., :2].min(axis=1), corners[..., :2].max(axis=1)
        shared = np.minimum(high, plan.max(axis=0)) - np.maximum(low, plan.min(axis=0))
        spanned = np.maximum(high, plan.max(axis=0)) - np.minimum(low, plan.min(axis=0))
        overlaps = (shared.clip(0) / spanned.clip(THINNEST)).prod(axis=1)
        return np.asarray(overlaps**4 * region.holds(self.proposals.centers)[0])

    def consensus(self, claims: Floats, wanted: Wanted, xyz: Floats) -> Boxes | None:
        """The mean of the weightiest group of proposals that hold much the same points."""
        weights = claims * self._beliefs(wanted)
        if weights.max(initial=0) < LEAST_BELIEF:
            return None
        best = np.argsort(-weights)[:RIVALS]
        rivals, weights = self.proposals[best], weights[best]
        members = rivals.holds(xyz[:: len(xyz) // COMPARED_POINTS + 1]).astype(np.float32)
        shared, counts = members @ members.T, members.sum(axis=1)
        overlaps = shared / (counts[:, None] + counts - shared).clip(1)
        np.fill_diagonal(overlaps, 1)
        agreement = overlaps[(overlaps @ weights * np.sqrt(weights)).argmax()]
        return averaged(rivals, weights * agreement * (agreement > AGREEMENT))

    def _beliefs(self, wanted: Wanted) -> Floats:
        beliefs = self.proposals.scores.copy()
        if wanted.label is not None:
            is_other = [class_key(name) != wanted.kind for name in self.proposals.labels]
            beliefs[is_other] *= OTHER_CLASS
        if wanted.size is not None:
            beliefs *= np.exp(-size_misfit(self.proposals.sizes, wanted.size) / 2)
        return beliefs
