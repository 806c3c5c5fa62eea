"""What a detector believes of a scan, in the working frame: every proposal, and the votes."""

from dataclasses import dataclass, field

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.detector import Detector
from boxwright_core.fitting.habits import size_misfit
from boxwright_core.fitting.shapes import averaged, in_own_axes, inside
from boxwright_core.models.weights import config_of
from boxwright_core.scene import Scene
from boxwright_core.trace import Points
from boxwright_core.transforms import transform_points

OTHER_CLASS = 0.15
OFF_CENTRE = 1.0
SIZE_DOUBT = 1.0
VOTERS, VOTE_SPREAD, VOTE_FLOOR = 4, 0.3, 0.1
RIVALS, AGREEMENT = 24, 0.4
COMPARED_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Hints:
    proposals: Boxes = field(default_factory=lambda: Boxes([], []))
    sizes: dict[str, Floats] = field(default_factory=dict)
    """The usual size of each class that the detector knows, by its key."""
    votes: Floats | None = None
    """(2, V, 3): the seeds, and the centres that they vote for."""

    @classmethod
    def of(cls, scene: Scene, detector: Detector) -> "Hints":
        trace, working_from_file = detector.trace(scene), np.linalg.inv(scene.file_from_working)
        proposals = trace.stages[
            -2
        ].items  # before suppression, which may drop the one that is meant
        assert isinstance(proposals, Boxes)
        keys, sizes = map(class_key, detector.classes), config_of(detector.card).mean_sizes
        points = {s.key: s.items.centers for s in trace.stages if isinstance(s.items, Points)}
        votes = None
        if "votes" in points:
            voters = points["seeds"][trace["votes"].links[0].pairs[:, 1]]
            votes = transform_points(working_from_file, np.stack([voters, points["votes"]]))
        usual = dict(zip(keys, np.array(sizes), strict=True))
        return cls(proposals.transformed(working_from_file), usual, votes)

    def beliefs(self, kind: str | None, size: Floats | None) -> Floats:
        """(M,) how far each proposal is to be believed, as an object of this class and size."""
        beliefs = self.proposals.scores.copy()
        if kind is not None:
            beliefs[[class_key(name) != kind for name in self.proposals.labels]] *= OTHER_CLASS
        if size is not None:
            beliefs *= np.exp(-size_misfit(self.proposals.sizes, size) / 2 / SIZE_DOUBT**2)
        return beliefs

    def claims(self, point: Floats, margin: float) -> Floats:
        """(M,) from 0 to 1: how surely the point is on each proposal's object."""
        offsets, halves = np.abs(in_own_axes(point, self.proposals)[:, 0]), self.proposals.sizes / 2
        outside = np.square((offsets - halves).clip(0) / margin).sum(axis=1)
        off_centre = np.square(offsets / (halves + margin))[:, :2].sum(axis=1)
        return np.asarray(np.exp(-outside / 2 - OFF_CENTRE * off_centre) * self._support(point))

    def consensus(self, weights: Floats, xyz: Floats) -> Boxes:
        """The mean of the weightiest group of proposals that hold much the same points."""
        best = np.argsort(-weights)[:RIVALS]
        rivals, weights = self.proposals[best], weights[best]
        members = inside(xyz[:: len(xyz) // COMPARED_POINTS + 1], rivals).astype(np.float32)
        shared, counts = members @ members.T, members.sum(axis=1)
        overlaps = shared / (counts[:, None] + counts - shared).clip(1)
        np.fill_diagonal(overlaps, 1)
        agreement = overlaps[(overlaps @ weights * np.sqrt(weights)).argmax()]
        return averaged(rivals, weights * agreement * (agreement > AGREEMENT))

    def _support(self, point: Floats) -> Floats | float:
        """Whether the seeds nearest the point vote for each proposal's centre."""
        if self.votes is None:
            return 1.0
        seeds, votes = self.votes
        nearest = votes[np.linalg.norm(seeds - point, axis=1).argsort()[:VOTERS]]
        misses = np.square(self.proposals.centers[:, None] - nearest).sum(axis=2)
        backing = np.exp(-misses / 2 / VOTE_SPREAD**2).mean(axis=1)
        return np.asarray(VOTE_FLOOR + (1 - VOTE_FLOOR) * backing)
