"""The scores of classifiers and segmenters on scans with labels."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from boxwright_core.arrays import Ints
from boxwright_core.boxes import class_indices
from boxwright_core.class_sets import OTHER
from boxwright_core.engine.classifier import Classifier
from boxwright_core.engine.pieces import cut_out, largest_first
from boxwright_core.engine.segmenters import PartSegmenter, SceneSegmenter
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.formats.point_labels import Kind, PointLabels, read_point_labels
from boxwright_core.scene import Scene

NEAR_FRONT = np.cos(np.radians(30))


@dataclass(frozen=True)
class Marks:
    """From 0 to 1, for the classes that both the model and the labels have."""

    metric: str
    overall: float
    counts: dict[str, int]
    columns: dict[str, dict[str, float]]
    """For each measure, each class's."""


def score_classes(model: Classifier, scans: Iterable[LabelledScan]) -> Marks:
    """The share of objects named rightly, and of fronts found within 30 degrees."""
    wanted, found, facing = list[int](), list[int](), list[float]()
    for scan in scans:
        scene, truth = scan.scene(), scan.boxes()
        wanted += class_indices(truth.labels, model.classes).tolist()
        suggested = model.classify(scene, truth)
        named = class_indices(suggested.labels, model.classes)
        found += np.where(suggested.scores > 0, named, -1).tolist()  # an empty box kept its label
        if model.finds_fronts and scan.format.has_headings:
            facing += (model.fronts(scene, truth) * truth.rotations()[..., 0]).sum(axis=1).tolist()
    hits = {"accuracy": np.equal(found, wanted)}
    if len(facing) == len(wanted):
        hits["front within 30°"] = np.greater(facing, NEAR_FRONT)
    members = {model.classes[i]: np.equal(wanted, i) for i in sorted(set(wanted) - {-1})}
    _check_any(members)
    return Marks(
        "accuracy",
        float(hits["accuracy"][np.greater_equal(wanted, 0)].mean()),
        {name: int(rows.sum()) for name, rows in members.items()},
        {
            key: {n: float(hit[rows].mean()) for n, rows in members.items()}
            for key, hit in hits.items()
        },
    )


def score_points(model: PartSegmenter | SceneSegmenter, scans: Iterable[LabelledScan]) -> Marks:
    """Each class's points in both the labels and the answer, over those in either."""
    count = len(model.classes)
    confusion = np.zeros((count, count))
    for scan in scans:
        truth, found = _both_labels(model, scan)
        wanted = truth.among(model.classes)
        pairs = (wanted * count + found)[(wanted >= 0) & (found >= 0)]
        confusion += np.bincount(pairs, minlength=count * count).reshape(count, count)
    both, labelled = confusion.diagonal(), confusion.sum(axis=1)
    either, present = labelled + confusion.sum(axis=0) - both, np.flatnonzero(labelled)
    overlaps = {model.classes[i]: float(both[i] / either[i]) for i in present}
    _check_any(overlaps)
    counts = {model.classes[i]: int(labelled[i]) for i in present}
    return Marks("mean IoU", float(np.mean(list(overlaps.values()))), counts, {"IoU": overlaps})


def point_labels(scan: LabelledScan, scene: Scene, kind: Kind) -> PointLabels:
    """The scan's own. Failing those, a point's class is that of the smallest box that holds it."""
    if own := read_point_labels(scan.scan, kind, len(scene)):
        return own
    if kind == "part":
        raise BoxwrightError(f"{scan.scan} has no part labels: a PLY property, and ../parts.txt")
    boxes, labels = largest_first(scan.boxes()), np.zeros(len(scene), np.int64)
    for number, cutout in enumerate(cut_out(scene, boxes), 1):
        labels[cutout.indices] = number
    return PointLabels(labels, (OTHER, *boxes.labels))


def surface_labels(scan: LabelledScan, scene: Scene, kind: Kind) -> PointLabels:
    """Of the points that models see: each takes that of the nearest of the file's own."""
    if scene.surface is scene:
        return point_labels(scan, scene, kind)
    if own := read_point_labels(scan.scan, kind, len(scene)):
        nearest = KDTree(scene.points).query(scene.surface.points, workers=-1)[1]
        return PointLabels(own.labels[nearest], own.names)
    return point_labels(scan, scene.surface, kind)


def _both_labels(
    model: PartSegmenter | SceneSegmenter, scan: LabelledScan
) -> tuple[PointLabels, Ints]:
    """The true ones and the model's, for each of the file's own points."""
    scene = scan.scene()
    if isinstance(model, PartSegmenter):
        truth, found = point_labels(scan, scene, "part"), model.segment(scene, scan.boxes())
    else:
        truth, found = point_labels(scan, scene, "class"), model.segment(scene)
    if scene.surface is scene:
        return truth, found.labels
    # Of a mesh or a vast scan, the model saw other points.
    return truth, found.labels[KDTree(found.centers).query(scene.points, workers=-1)[1]]


def _check_any(by_class: Sized) -> None:
    if not by_class:
        raise BoxwrightError("the labels hold none of the model's classes")
