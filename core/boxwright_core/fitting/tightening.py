"""From an object's points to its box, in the working frame, whose origin is the viewpoint."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.fitting.habits import Habits
from boxwright_core.fitting.shapes import completed, enclosing, heading_of, reaching_down
from boxwright_core.fitting.surroundings import Surroundings

TURN = np.radians(10)
STRAYS = 0.5
END_ON = 1.35
"""What is no wider than this many of its class's widths may be only its front or its back."""


def seen_box(xyz: Floats, near: Surroundings, habits: Habits, rough: Boxes | None = None) -> Boxes:
    """Round what was seen, and down to the ground if that is near."""
    about = () if rough is None else (rough.yaws[0], TURN)
    box = enclosing(xyz, heading_of(xyz, habits.voxel, *about), STRAYS)
    ground = float(near.ground(box.centers[0]))
    return reaching_down(box, ground) if xyz[:, 2].min() - ground < habits.hover else box


def lengthwise(seen: Boxes, size: Floats | None) -> Boxes:
    """Turned by quarters to head along its longer side, or away if only an end shows."""
    if size is not None and seen.sizes[0, :2].max() < END_ON * size[1] < size[0]:
        return seen.facing(seen.centers)
    return seen.facing(seen.rotations()[:, :, seen.sizes[0, :2].argmax()])


def grown(seen: Boxes, size: Floats) -> Boxes:
    """To this size, keeping the faces that look at the viewpoint."""
    return completed(seen, size, 2 * seen.centers[0])
