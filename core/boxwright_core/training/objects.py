"""Labelled objects as batches, cut, turned and thinned afresh each time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Array, Floats, Ints
from boxwright_core.boxes import class_indices
from boxwright_core.engine.label_scoring import surface_labels
from boxwright_core.engine.pieces import cut_out, object_columns
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.models.cards import Card
from boxwright_core.models.table import find_model
from boxwright_core.transforms import turn_about_z

MARGINS = (-0.03, 0.08)  # people draw boxes tighter and looser
FEWEST_POINTS, SPARE_POINTS = 16, 1.5
ANY_HEADING = 0.3
TURN_JITTER = np.radians(5)
SCALES = (0.8, 1.2)
UNTOLD = 0.2  # the share of passes in which neither the class nor the elevation is given
BITES, BITE_SIZES = 1.2, (0.15, 0.5)
LEAN, WARP, NOISE = 0.04, 0.025, 0.01


@dataclass(frozen=True, eq=False)
class ObjectSample:
    points: Floats
    """(N, 3) in its box's frame."""
    size: Floats
    label: str
    classes: Ints
    """Its own class, or (N,) its points' parts."""
    has_front: bool
    elevation: float | None


def object_samples(scan: LabelledScan, card: Card) -> list[ObjectSample]:
    scene, boxes, random = scan.scene(), scan.boxes(), np.random.default_rng(0)
    of_parts = find_model(card.model).task == "parts"
    parts = surface_labels(scan, scene, "part").among(card.classes) if of_parts else None
    own_classes, samples = class_indices(boxes.labels, card.classes), []
    for row, cutout in enumerate(cut_out(scene.surface, boxes, MARGINS[1])):
        kept = random.permutation(len(cutout.xyz))[: int(SPARE_POINTS * card.input.points)]
        classes = (
            own_classes[row] if parts is None else parts[cutout.indices[kept]].astype(np.int16)
        )
        if len(kept) >= FEWEST_POINTS and (classes >= 0).mean() > 0.25:
            points, fronted = cutout.xyz[kept].astype(np.float32), scan.format.has_headings
            samples.append(
                ObjectSample(
                    points, boxes.sizes[row], boxes.labels[row], classes, fronted, cutout.elevation
                )
            )
    return samples


def evened_out(samples: Sequence[ObjectSample]) -> list[ObjectSample]:
    """Those of rare classes are repeated, since each class has to find its own poses."""
    counts = Counter(int(sample.classes) for sample in samples)
    repeats = {key: round((max(counts.values()) / count) ** 0.7) for key, count in counts.items()}
    return [sample for sample in samples for _ in range(repeats[int(sample.classes)])]


def object_batch(
    samples: Sequence[ObjectSample], card: Card, random: np.random.Generator
) -> tuple[Array, ...]:
    """Points, classes and fronts."""
    varied = (_varied(sample, card, random) for sample in samples)
    return tuple(map(np.stack, zip(*varied, strict=True)))


def _varied(sample: ObjectSample, card: Card, random: np.random.Generator) -> tuple[Array, ...]:
    learns_poses = find_model(card.model).family().learns_poses
    bites = 0 if learns_poses else random.poisson(BITES)  # a chair without its back has no front
    rows = np.resize(random.permutation(_seen(sample, bites, random)), card.input.points)
    turn = random.integers(4) * np.pi / 2 + random.uniform(-TURN_JITTER, TURN_JITTER)
    if random.random() < ANY_HEADING or learns_poses:
        turn = random.uniform(-np.pi, np.pi)
    stretch = np.diag(random.uniform(*SCALES, 3) * [1, random.choice([-1, 1]), 1])
    matrix = turn_about_z(turn)[:3, :3]
    xyz = sample.points[rows] @ (stretch + random.normal(0, LEAN, (3, 3))) @ matrix.T
    xyz += (
        WARP * random.random() * np.sin(xyz @ random.normal(0, 5, (3, 3)) + random.uniform(0, 7, 3))
    )
    xyz += random.normal(0, NOISE * random.random(), xyz.shape)
    label, elevation = None, None
    if random.random() > UNTOLD:
        label, elevation = sample.label, sample.elevation and sample.elevation * stretch[2, 2]
    points, _ = object_columns(xyz, card.input, label, elevation)
    classes = sample.classes[rows] if sample.classes.ndim else sample.classes
    return points, classes.astype(np.int64), (matrix[:, 0] * sample.has_front).astype(np.float32)


def _seen(sample: ObjectSample, bites: int, random: np.random.Generator) -> Ints:
    """The rows within a box drawn anew, less a few bites that a real scan might have missed."""
    low, high = sample.size / 2 + random.uniform(*MARGINS, (2, 3))
    seen = ((sample.points >= -low) & (sample.points <= high)).all(axis=1)
    for center in random.choice(sample.points, bites):
        reach = random.uniform(*BITE_SIZES) ** 2
        seen &= np.square((sample.points - center) / sample.size.clip(0.3)).sum(axis=1) > reach
    return np.flatnonzero(seen) if seen.sum() >= FEWEST_POINTS else np.arange(len(seen))
