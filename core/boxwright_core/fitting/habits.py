"""How things stand in rooms and in streets, and how large they usually are. In metres."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import class_key
from boxwright_core.frame.rooms import floor_plane
from boxwright_core.frame.sweeps import terrain
from boxwright_core.frame.units import Place


@dataclass(frozen=True)
class Habits:
    ground: Callable[[Floats], Floats]
    """Roughly its z under each point."""
    reach: float
    """How far from a click its object may extend."""
    voxel: float
    clearance: float
    """What is lower than this is ground."""
    gap: float
    """Points farther apart than this are on different objects."""
    margin: float
    """How far outside a rough box its object's points may lie."""
    hover: float
    """What starts lower than this stands on the ground."""
    one_sided: bool
    """Whether objects are seen from one place, and have to be completed."""


HABITS: dict[Place, Habits] = {
    "rooms": Habits(floor_plane, 3.0, 0.025, 0.05, 0.07, 0.06, 0.25, one_sided=False),
    "streets": Habits(terrain, 9.0, 0.08, 0.22, 0.55, 0.3, 1.2, one_sided=True),
}
ROAD_USERS = {
    "Car": (3.9, 1.65, 1.55),
    "Van": (5.0, 1.9, 2.15),
    "Truck": (8.0, 2.5, 3.2),
    "Bus": (11.0, 2.8, 3.3),
    "Pedestrian": (0.8, 0.6, 1.75),
    "Cyclist": (1.75, 0.6, 1.75),
}
KIN = {
    "armchair": "chair",
    "bin": "garbagebin",
    "bookcase": "bookshelf",
    "couch": "sofa",
    "fridge": "refrigerator",
    "person": "pedestrian",
    "trashcan": "garbagebin",
    "vehicle": "car",
}


def kind_of(label: str, known: Mapping[str, object]) -> str | None:
    """The known class key that a name stands for: a "coffee table" is a table."""
    names = (label, *label.replace("_", " ").replace(".", " ").split()[::-1])
    keys = (key for name in map(class_key, names) for key in (name, KIN.get(name, name)))
    return next((key for key in keys if key in known), None)


def size_misfit(sizes: Floats, usual: Floats) -> Floats:
    """The squared log ratios, summed. Length and width may be either way round."""
    logs = (np.log(np.maximum(one, 0.1)) for one in (sizes, usual))
    a, b = (np.concatenate([np.sort(one[..., :2]), one[..., 2:]], axis=-1) for one in logs)
    return np.asarray(np.square(a - b).sum(axis=-1))
