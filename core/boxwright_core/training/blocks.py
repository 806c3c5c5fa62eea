"""Scans with a class for each point as batches of blocks, placed afresh each time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Array, Floats, Ints
from boxwright_core.engine.label_scoring import surface_labels
from boxwright_core.engine.pieces import Room
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.models.cards import Card

KEPT_POINTS = 24_000
SIDES = (0.75, 1.0)  # a scene is cut evenly, so most of its blocks are smaller than the largest


@dataclass(frozen=True, eq=False)
class RoomSample:
    room: Room
    classes: Ints

    @property
    def points(self) -> Floats:
        return self.room.input.points


def room_samples(scan: LabelledScan, card: Card) -> list[RoomSample]:
    scene = scan.scene()
    room = Room.of(scene.surface, card.input, KEPT_POINTS)
    classes = surface_labels(scan, scene, "class").among(card.classes)
    return [RoomSample(room, classes[room.input.indices].astype(np.int16))]


def block_batch(
    samples: Sequence[RoomSample], card: Card, random: np.random.Generator
) -> tuple[Array, ...]:
    """Points, classes and fronts, of which a block has none."""
    spec, points, classes = card.input, [], []
    assert spec.block is not None
    for sample in samples:
        plan, reach = sample.points[:, :2], spec.block * random.uniform(*SIDES) / 2
        middle = plan[random.integers(len(plan))] + random.uniform(-reach, reach, 2) / 2
        x, y = (
            np.abs(plan[:, 0] - np.float32(middle[0])),
            np.abs(plan[:, 1] - np.float32(middle[1])),
        )
        rows = np.resize(random.permutation(np.flatnonzero(np.maximum(x, y) <= reach)), spec.points)
        block = sample.room.block_columns(rows, middle, spec)
        if "xyz" not in spec.features:  # which would have to be mirrored alike
            block[:, :2] = block[:, random.permutation(2)] * random.choice([-1, 1], 2)
        points.append(block)
        classes.append(sample.classes[rows])
    return (
        np.stack(points),
        np.stack(classes, dtype=np.int64),
        np.zeros((len(samples), 3), np.float32),
    )
