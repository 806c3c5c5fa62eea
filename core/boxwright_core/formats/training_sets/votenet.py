"""VoteNet's SUN RGB-D layout: a folder a split, with each scan's points, boxes and votes."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.files import write_atomically
from boxwright_core.formats.labels import ExportReport
from boxwright_core.formats.training_sets.sample import Sample

POINTS = 50_000  # as VoteNet's own preparation keeps
MOST_BOXES = 64
VOTES = 3


def write(sample: Sample, root: Path) -> ExportReport:
    scene, folder = sample.read(), root / sample.split
    colors = np.zeros_like(scene.points) if scene.colors is None else scene.colors / 255
    points = np.hstack([scene.points, colors]).astype(np.float32)
    if len(points) > POINTS:
        points = np.random.default_rng(0).choice(points, POINTS, replace=False)
        sample.notes.append(f"points were thinned to {POINTS:,}")
    boxes = Boxes.from_rows(sample.document().boxes().rows())  # upright, as the label file has them
    if len(boxes) > MOST_BOXES:
        sample.notes.append(f"VoteNet's loader needs its MAX_NUM_OBJ raised above {MOST_BOXES}")
    _write_npz(folder / f"{sample.id}_pc.npz", pc=points)
    _write_npz(folder / f"{sample.id}_votes.npz", point_votes=votes(points[:, :3], boxes))
    return sample.export(folder / f"{sample.id}_bbox.npy", "votenet-sunrgbd")


def votes(points: Floats, boxes: Boxes) -> Floats:
    """(N, 10): 1 inside a box, then three offsets to centres. The first fills spare places."""
    offsets, counts = np.zeros((len(points), VOTES, 3)), np.zeros(len(points), int)
    for center, size, axes in zip(boxes.centers, boxes.sizes, boxes.rotations(), strict=True):
        inside = np.flatnonzero((np.abs((points - center) @ axes) <= size / 2).all(axis=1))
        first = inside[counts[inside] == 0]
        offsets[first] = (center - points[first])[:, None]
        offsets[inside, counts[inside].clip(max=VOTES - 1)] = center - points[inside]
        counts[inside] += 1
    return np.column_stack([counts > 0, offsets.reshape(-1, 3 * VOTES)])


def _write_npz(path: Path, **arrays: Any) -> None:
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    write_atomically(path, buffer.getvalue())
