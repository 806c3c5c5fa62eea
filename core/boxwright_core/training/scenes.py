"""Scans with boxes as batches, freshly varied each time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from msgspec import structs

from boxwright_core.arrays import Array, Floats, Ints
from boxwright_core.boxes import class_indices
from boxwright_core.engine.inputs import prepare
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.models.cards import Card
from boxwright_core.training.wear import worn
from boxwright_core.transforms import turn_about_z, wrap_angle

SPARE_POINTS = 2  # times the model's count are kept, so that each pass can draw other points
FAR_AWAY = 1e4
ANY_HEADING = 0.1  # the share of passes that stand in for rooms whose walls cannot be found
SCALES = (0.9, 1.1)
SWEEP_SCALES = (0.96, 1.04)  # a far car's size can only be told from its class
TURN_JITTER = np.radians(2.5)
FLOOR_JITTER = 0.02
AIMED, AIM_JITTER = 0.75, 0.15
THINNINGS = (1.0, 1.25)
EDGE = 0.6  # radians beyond a sector within which a near object may still reach into it
OFF_CENTER = 0.05  # the share of passes that stand in for scans whose origin is not the sensor


@dataclass(frozen=True, eq=False)
class Sample:
    """A scan in the model's frame."""

    points: Floats
    """(N, 4)"""
    boxes: Floats
    """(G, 7)"""
    classes: Ints
    has_fronts: bool


def scene_samples(scan: LabelledScan, card: Card) -> list[Sample]:
    spec = structs.replace(card.input, points=SPARE_POINTS * card.input.points)
    model_input = prepare(scan.scene().surface, spec)
    boxes = scan.boxes().transformed(np.linalg.inv(model_input.file_from_model))
    classes = class_indices(boxes.labels, card.classes)
    return [Sample(model_input.points, boxes.rows(), classes, scan.format.has_headings)]


def augment(sample: Sample, card: Card, random: np.random.Generator) -> Sample:
    """Draw the model's count of points, then mirror, turn and scale them with their boxes."""
    if card.input.floor == "terrain":
        sample = _sector(sample, card.input.points, random)
    else:
        sample = replace(sample, points=worn(sample.points, random))
    order = np.resize(random.permutation(len(sample.points)), card.input.points)
    points, boxes = sample.points.take(order, axis=0), sample.boxes.copy()

    # An axis-aligned label only fits its object at quarter turns.
    any_heading = ANY_HEADING if card.input.square_to_walls else 1.0
    if sample.has_fronts and random.random() < any_heading:
        turn = random.uniform(-np.pi, np.pi)
    else:
        turn = random.integers(4) * np.pi / 2 + random.uniform(-TURN_JITTER, TURN_JITTER)
    mirror = random.choice([-1.0, 1.0])
    across, up = random.uniform(*(SWEEP_SCALES if card.input.floor == "terrain" else SCALES), 2)
    matrix = turn_about_z(turn) @ np.diag([across, across * mirror, up, up])

    # In torch, because NumPy's BLAS would wake threads that then spin against torch's own.
    points = (torch.from_numpy(points) @ torch.from_numpy(matrix.T).float()).numpy()
    points[:, 3] += random.normal(0, FLOOR_JITTER)
    boxes[:, :3] = boxes[:, :3] @ matrix[:3, :3].T
    boxes[:, 3:6] *= (across, across, up)
    boxes[:, 6] = boxes[:, 6] * mirror + turn
    return replace(sample, points=points, boxes=boxes)


def _sector(sweep: Sample, count: int, random: np.random.Generator) -> Sample:
    """About `count` points that lie in one direction, which is mostly that of an object."""
    azimuths = np.arctan2(sweep.points[:, 1], sweep.points[:, 0])
    towards = random.uniform(-np.pi, np.pi)
    if len(sweep.boxes) and random.random() < AIMED:
        x, y = sweep.boxes[random.integers(len(sweep.boxes)), :2]
        towards = np.arctan2(y, x) + random.normal(0, AIM_JITTER)
    apart = np.abs(wrap_angle(azimuths - towards))
    count = min(round(count * random.uniform(*THINNINGS)), len(apart))
    points = sweep.points[np.argpartition(apart, count - 1)[:count]]
    in_sector = np.abs(wrap_angle(np.arctan2(sweep.boxes[:, 1], sweep.boxes[:, 0]) - towards))
    kept = in_sector < np.partition(apart, count - 1)[count - 1] + EDGE
    boxes = sweep.boxes[kept]
    if random.random() < OFF_CENTER:
        shift = random.normal(0, 20, 2)
        points[:, :2] += shift
        boxes[:, :2] += shift
    return replace(sweep, points=points, boxes=boxes, classes=sweep.classes[kept])


def scene_batch(
    samples: Sequence[Sample], card: Card, random: np.random.Generator
) -> tuple[Array, ...]:
    """The points, and the fields of `Targets`."""
    samples = [augment(sample, card, random) for sample in samples]
    rows = max(1, *(len(sample.boxes) for sample in samples))
    boxes = np.tile(np.array([FAR_AWAY] * 3 + [1, 1, 1, 0], np.float32), (len(samples), rows, 1))
    classes = np.zeros((len(samples), rows), np.int64)
    valid = np.zeros((len(samples), rows), bool)
    for index, sample in enumerate(samples):
        used = (index, slice(len(sample.boxes)))
        boxes[used], classes[used], valid[used] = sample.boxes, sample.classes, True
    points = np.stack([sample.points for sample in samples])
    has_fronts = np.array([sample.has_fronts for sample in samples])
    return points, boxes, classes, valid, has_fronts
