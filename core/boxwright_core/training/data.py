"""Labelled scans as batches, freshly varied each time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from msgspec import structs
from torch import Tensor

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import class_key
from boxwright_core.engine.inputs import prepare
from boxwright_core.engine.scoring import Example
from boxwright_core.models.cards import Card
from boxwright_core.models.family import Targets
from boxwright_core.transforms import turn_about_z

SPARE_POINTS = 2  # times the model's count are kept, so that each pass can draw other points
FAR_AWAY = 1e4
ANY_HEADING = 0.1  # the share of passes that stand in for rooms whose walls cannot be found
SCALES = (0.9, 1.1)
TURN_JITTER = np.radians(2.5)
FLOOR_JITTER = 0.02


@dataclass(frozen=True, eq=False)
class Sample:
    """A scan in the model's frame."""

    points: Floats
    """(N, 4)"""
    boxes: Floats
    """(G, 7)"""
    classes: Ints
    has_fronts: bool


def make_sample(example: Example, card: Card) -> Sample:
    spec = structs.replace(card.input, points=SPARE_POINTS * card.input.points)
    model_input = prepare(example.scene, spec)
    boxes = example.boxes.transformed(np.linalg.inv(model_input.file_from_model))
    index_of = {class_key(name): index for index, name in enumerate(card.classes)}
    classes = np.array([index_of[class_key(name)] for name in boxes.labels], np.int64)
    return Sample(model_input.points, boxes.rows(), classes, example.has_headings)


def augment(sample: Sample, card: Card, random: np.random.Generator) -> Sample:
    """Draw the model's count of points, then mirror, turn and scale them with their boxes."""
    order = np.resize(random.permutation(len(sample.points)), card.input.points)
    points, boxes = sample.points.take(order, axis=0), sample.boxes.copy()

    # An axis-aligned label only fits its object at quarter turns.
    any_heading = ANY_HEADING if card.input.square_to_walls else 1.0
    if sample.has_fronts and random.random() < any_heading:
        turn = random.uniform(-np.pi, np.pi)
    else:
        turn = random.integers(4) * np.pi / 2 + random.uniform(-TURN_JITTER, TURN_JITTER)
    mirror = random.choice([-1.0, 1.0])
    across = random.uniform(*SCALES)
    up = random.uniform(*SCALES)
    matrix = turn_about_z(turn) @ np.diag([across, across * mirror, up, up])

    # In torch, because NumPy's BLAS would wake threads that then spin against torch's own.
    points = (torch.from_numpy(points) @ torch.from_numpy(matrix.T).float()).numpy()
    points[:, 3] += random.normal(0, FLOOR_JITTER)
    boxes[:, :3] = boxes[:, :3] @ matrix[:3, :3].T
    boxes[:, 3:6] *= (across, across, up)
    boxes[:, 6] = boxes[:, 6] * mirror + turn
    return replace(sample, points=points, boxes=boxes)


def collate(samples: Sequence[Sample], device: torch.device) -> tuple[Tensor, Targets]:
    rows = max(1, *(len(sample.boxes) for sample in samples))
    boxes = np.tile(np.array([FAR_AWAY] * 3 + [1, 1, 1, 0], np.float32), (len(samples), rows, 1))
    classes = np.zeros((len(samples), rows), np.int64)
    valid = np.zeros((len(samples), rows), bool)
    for index, sample in enumerate(samples):
        used = (index, slice(len(sample.boxes)))
        boxes[used], classes[used], valid[used] = sample.boxes, sample.classes, True
    points = np.stack([sample.points for sample in samples])
    has_fronts = np.array([sample.has_fronts for sample in samples])
    tensors = [torch.from_numpy(a).to(device) for a in (points, boxes, classes, valid, has_fronts)]
    return tensors[0], Targets(*tensors[1:])


def batch_indices(step: int, batch_size: int, count: int, seed: int) -> list[int]:
    """Each scan comes once an epoch. It depends on the step alone, so a resumed run is the same."""
    first, last = step * batch_size, (step + 1) * batch_size - 1
    epochs = range(first // count, last // count + 1)
    order = np.concatenate([np.random.default_rng([seed, 0, e]).permutation(count) for e in epochs])
    return [int(index) for index in order[first % count :][:batch_size]]
