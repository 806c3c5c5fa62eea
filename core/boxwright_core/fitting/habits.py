"""How things stand in rooms and in streets. Lengths are in metres."""

from collections.abc import Callable
from dataclasses import dataclass

from boxwright_core.arrays import Floats
from boxwright_core.frame.rooms import floor_plane
from boxwright_core.frame.sweeps import terrain
from boxwright_core.frame.units import Place


@dataclass(frozen=True)
class Habits:
    ground: Callable[[Floats], Floats]
    """Roughly its z under each point."""
    reach: float
    """How far from a click its object may extend."""
    slip: float
    """How far a click may miss its object."""
    voxel: float
    clearance: float
    """What is lower than this is ground."""
    gap: float
    """Points farther apart than this are on different objects."""
    margin: float
    """How far outside a rough box its object's points may lie."""
    hover: float
    """What starts lower than this stands on the ground."""
    outdoors: bool
    """There, things stand apart and are seen from one side. Indoors they touch."""


HABITS: dict[Place, Habits] = {
    "rooms": Habits(
        floor_plane,
        reach=3.0,
        slip=0.4,
        voxel=0.025,
        clearance=0.05,
        gap=0.05,
        margin=0.03,
        hover=0.25,
        outdoors=False,
    ),
    "streets": Habits(
        terrain,
        reach=9.0,
        slip=1.5,
        voxel=0.08,
        clearance=0.22,
        gap=0.5,
        margin=0.3,
        hover=1.2,
        outdoors=True,
    ),
}
