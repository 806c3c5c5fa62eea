"""From an object's points to its box, in the working frame, whose origin is the viewpoint."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, Boxes
from boxwright_core.fitting.classes import Wanted, road_user_like
from boxwright_core.fitting.shapes import completed, enclosing, heading_of, reaching_down
from boxwright_core.fitting.surroundings import Surroundings

SLIGHT_TURN, WIDE_TURN = np.radians(10), np.radians(25)
STRAYS = 0.5
END_ON = 1.35
"""What is no wider than this many of its class's widths may be only its front or its back."""
WHOLE = 0.8
"""A side that shows this share of its expected length is all there."""
GRAZED = np.array([0.1, 0.1, 0.03])
"""What a sweep's beams miss of a whole side, where it curves away."""
UNSEEN_LEGS = 3
"""How many times the usual hover may be bare under an object whose rough box is on the ground."""


def box_from_points(xyz: Floats, wanted: Wanted, near: Surroundings) -> Boxes:
    """Outdoors, with a class that suits its size, and completed."""
    seen = _seen(xyz, heading_of(xyz, near.habits.voxel), near.habits.hover, near)
    seen = seen.facing(seen.rotations()[:, :, seen.sizes[0, :2].argmax()])
    if not near.habits.outdoors:
        return seen
    if wanted.label is None and wanted.size is None:
        wanted = road_user_like(seen.sizes[0])
    if wanted.size is None:
        return seen
    if seen.sizes[0, 0] < END_ON * wanted.size[1] < wanted.size[0]:
        seen = seen.facing(seen.centers)
    return _whole(seen, wanted.size).changed(labels=[wanted.label or UNLABELLED])


def box_from_proposal(
    xyz: Floats, proposal: Boxes, usual: Floats | None, near: Surroundings
) -> Boxes:
    """Outdoors, the proposal also has a say in how much is hidden."""
    seen = _seen_in(proposal, xyz, SLIGHT_TURN, near)
    if not near.habits.outdoors:
        return seen
    proposed = proposal.sizes[0]
    return _whole(seen, proposed if usual is None else (proposed + usual) / 2, proposal)


def box_from_rough(xyz: Floats, rough: Boxes, usual: Floats | None, near: Surroundings) -> Boxes:
    seen = _seen_in(rough, xyz, WIDE_TURN, near)
    return _whole(seen, usual, rough) if near.habits.outdoors and usual is not None else seen


def _seen_in(rough: Boxes, xyz: Floats, turn: float, near: Surroundings) -> Boxes:
    """With the rough box's front, class and score."""
    yaw = heading_of(xyz, near.habits.voxel, rough.yaws[0], turn)
    is_down = near.heights(rough.corners()).min() < near.habits.hover
    seen = _seen(xyz, yaw, near.habits.hover * (UNSEEN_LEGS if is_down else 1), near)
    return seen.changed(labels=rough.labels, scores=rough.scores)


def _seen(xyz: Floats, yaw: float, hover: float, near: Surroundings) -> Boxes:
    """Round the points, and down to the ground if they come within `hover` of it."""
    box = enclosing(xyz, yaw, STRAYS)
    ground = float(box.centers[0, 2] - near.heights(box.centers[0]))
    return reaching_down(box, ground) if near.heights(xyz).min() < hover else box


def _whole(seen: Boxes, expected: Floats, rough: Boxes | None = None) -> Boxes:
    """Sides that are too short grow away from the viewpoint, and towards a rough box."""
    size = np.where(seen.sizes[0] > WHOLE * expected, seen.sizes[0] + GRAZED, expected)
    away = completed(seen, size, 2 * seen.centers[0])
    return away if rough is None else completed(seen, size, (away.centers + rough.centers)[0] / 2)
