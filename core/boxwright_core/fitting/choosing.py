"""Whether a detector's proposal or a cluster of points gives the better box."""

from collections.abc import Callable

from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, Boxes, class_key
from boxwright_core.fitting.classes import Wanted
from boxwright_core.fitting.isolating import object_in
from boxwright_core.fitting.surroundings import Surroundings
from boxwright_core.fitting.tightening import box_from_points, box_from_proposal

FEWEST_POINTS = 8
SURE_SCORE = 0.3
COVERED = 0.75
"""A box that holds less than this share of its cluster is of a part, as of a van seen as a car."""


def best_box(
    proposal: Boxes | None, cluster: Callable[[], Floats], wanted: Wanted, near: Surroundings
) -> Boxes:
    """`cluster` gives the object's points without the model, and is called only if need be."""
    if proposal is None or len(held := object_in(proposal, near)) < FEWEST_POINTS:
        return box_from_points(cluster(), wanted, near)
    proposed = box_from_proposal(held, proposal, wanted.size, near)
    if _is_trusted(proposal, wanted, near) or len(xyz := cluster()) < FEWEST_POINTS:
        return proposed
    clustered = box_from_points(xyz, wanted, near)
    if not near.habits.outdoors:  # things touch, so the larger box has probably taken in two
        return min(proposed, clustered, key=lambda box: box.sizes.prod())
    if wanted.label is not None:
        return clustered
    is_whole = proposed.holds(xyz, near.habits.voxel).mean() > COVERED
    has_leaked = clustered.labels == [UNLABELLED]  # into a hedge, say, as no road user is like it
    return proposed if proposal.scores[0] >= SURE_SCORE and (is_whole or has_leaked) else clustered


def _is_trusted(proposal: Boxes, wanted: Wanted, near: Surroundings) -> bool:
    if near.habits.outdoors:
        return class_key(proposal.labels[0]) == wanted.kind
    return (
        bool(proposal.scores[0] >= SURE_SCORE) if wanted.label is None else wanted.kind is not None
    )
