"""What a class's name says about an object's size, and a size about its class. In metres."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import UNLABELLED, class_key
from boxwright_core.models.cards import Card
from boxwright_core.models.weights import config_of

ROAD_USERS = {
    "Car": (3.9, 1.65, 1.55),
    "Van": (5.0, 1.9, 2.15),
    "Truck": (8.0, 2.5, 3.2),
    "Bus": (11.0, 2.8, 3.3),
    "Pedestrian": (0.8, 0.6, 1.75),
    "Cyclist": (1.75, 0.6, 1.75),
}
SYNONYMS = {
    "armchair": "chair",
    "bin": "garbagebin",
    "bookcase": "bookshelf",
    "couch": "sofa",
    "fridge": "refrigerator",
    "lorry": "truck",
    "person": "pedestrian",
    "trashcan": "garbagebin",
    "vehicle": "car",
}
LEAST_SEEN = 0.75
"""The share of its width that a road user shows from any side."""
LARGEST_MISFIT = 0.08


@dataclass(frozen=True, eq=False)
class Wanted:
    """What the user said of the object, which may be nothing."""

    label: str | None = None
    kind: str | None = None
    """The key of the detector's class that the label stands for."""
    size: Floats | None = None

    @classmethod
    def of(cls, label: str | None, size: Floats | None, known: Mapping[str, Floats]) -> "Wanted":
        """`known` has the detector's classes. A "coffee table" is a table, by its last word."""
        if label is None or label == UNLABELLED:
            return cls(size=size)
        sizes = {class_key(name): np.array(one) for name, one in ROAD_USERS.items()} | dict(known)
        names = map(class_key, [label, *label.replace("_", " ").replace(".", " ").split()[-1:]])
        keys = (key for name in names for key in (name, SYNONYMS.get(name, name)))
        kind = next((key for key in keys if key in sizes), "")
        return cls(
            label, kind if kind in known else None, sizes.get(kind) if size is None else size
        )


def detector_sizes(card: Card) -> dict[str, Floats]:
    """The usual size of each class that a detector knows, by its key."""
    sizes = np.array(config_of(card).mean_sizes)
    return dict(zip(map(class_key, card.classes), sizes, strict=True))


def size_misfit(sizes: Floats, usual: Floats) -> Floats:
    """The squared log ratios, summed. Length and width may be either way round."""
    return np.asarray(np.square(_logs(sizes) - _logs(usual)).sum(axis=-1))


def road_user_like(seen: Floats) -> Wanted:
    """The one that a box of this size could be the visible part of, if any."""
    usual = np.array(list(ROAD_USERS.values()))
    least = usual * [0, 0, 1]
    least[:, 0] = LEAST_SEEN * usual[:, 1]
    misfits = np.square(_logs(seen) - _logs(seen).clip(_logs(least), _logs(usual))).sum(axis=1)
    # Of those that fit, the one that has least hidden is likeliest.
    best = int((misfits + size_misfit(seen, usual) / 100).argmin())
    if misfits[best] > LARGEST_MISFIT:
        return Wanted()
    return Wanted(list(ROAD_USERS)[best], size=usual[best])


def _logs(sizes: Floats) -> Floats:
    """Of the shorter side, the longer side and the height."""
    ordered = np.concatenate([np.sort(sizes[..., :2]), sizes[..., 2:]], axis=-1)
    return np.asarray(np.log(ordered.clip(0.1)))
