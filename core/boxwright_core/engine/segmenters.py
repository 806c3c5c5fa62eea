"""Loaded models that give each point a class: its part of an object, or its kind in a scene."""

from itertools import chain
from typing import Any

import numpy as np

from boxwright_core.arrays import Ints
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.inputs import ModelInput, drawn
from boxwright_core.engine.loaded import Stopwatch, surface_of
from boxwright_core.engine.piece_model import PieceModel
from boxwright_core.engine.pieces import (
    Cutout,
    Room,
    box_round,
    cut_out,
    cut_out_one,
    largest_first,
    object_input,
)
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.shared_stages import first_cloud
from boxwright_core.scene import Scene
from boxwright_core.trace import SCENE, Links, Segmentation, Stage, Trace

MOST_SHOWN = 150_000


class PartSegmenter(PieceModel):
    def segment(self, scene: Scene, boxes: Boxes | None = None) -> Segmentation:
        """Each point's part of the box that holds it, or -1. A box's class tells what it is.

        With no boxes, the scene is one object. Where boxes overlap, the smaller has the point.
        """
        scene = surface_of(scene)
        boxes = largest_first(box_round(scene) if boxes is None else boxes)
        labels = np.full(len(scene), -1)
        for cutout, label in zip(cut_out(scene, boxes), boxes.labels, strict=True):
            if len(cutout.xyz):
                labels[cutout.indices] = self._run(scene, cutout, label, no_lap)[0]
        return Segmentation(scene.points, labels, self.classes)

    def trace(self, scene: Scene, boxes: Boxes | None = None, on_stage: Lap = no_lap) -> Trace:
        """`segment` for one box, with all that led to it."""
        scene, watch = surface_of(scene), Stopwatch(self._device, on_stage)
        box = box_round(scene) if boxes is None else boxes
        cutout = cut_out_one(scene, box)
        labels, output, piece = self._run(scene, cutout, box.labels[0], watch)
        watch("parts")
        words = ("parts", "Parts", "Each point of the box is given a part of the object.")
        last = _labels_stage(words, scene, cutout.indices, labels, self.classes)
        return Trace(watch.timed([*self._placed_stages(output, piece), last]))

    def _run(
        self, scene: Scene, cutout: Cutout, label: str, lap: Lap
    ) -> tuple[Ints, Any, ModelInput]:
        """The part of each point of the cutout, and the network's output and input."""
        spec = self.card.input
        piece = object_input(cutout, spec, label)
        ((output, opinions),) = self._opinions([piece.points], lap)
        parts_of = {class_key(name): parts for name, parts in spec.categories.items()}
        allowed = np.array(parts_of.get(class_key(label)) or range(len(self.classes)))
        best = allowed[first_cloud(opinions.log_probabilities)[:, allowed].argmax(1)]
        return _spread(scene, piece.indices, best, cutout.indices), output, piece


class SceneSegmenter(PieceModel):
    def segment(self, scene: Scene) -> Segmentation:
        """Each point's class."""
        scene = surface_of(scene)
        labels, _, _ = self._run(scene, np.arange(len(scene)), no_lap)
        return Segmentation(scene.points, labels, self.classes)

    def trace(self, scene: Scene, on_stage: Lap = no_lap) -> Trace:
        """`segment`, with all that led to it in the fullest block."""
        scene, watch = surface_of(scene), Stopwatch(self._device, on_stage)
        shown = drawn(len(scene), MOST_SHOWN)
        labels, output, block = self._run(scene, shown, watch)
        watch("classes")
        words = ("classes", "Classes", "Each point of the scan is given a class.")
        last = _labels_stage(words, scene, shown, labels, self.classes)
        return Trace(watch.timed([*self._placed_stages(output, block), last]))

    def _run(self, scene: Scene, wanted: Ints, lap: Lap) -> tuple[Ints, Any, ModelInput]:
        """The class of each wanted row, and the network's output and input for the first block."""
        spec = self.card.input
        assert spec.block is not None
        room = Room.of(scene, spec)
        blocks = [(np.resize(rows, spec.points), at) for rows, at in room.blocks(spec.block)]
        batches = self._opinions([room.block_columns(*block, spec) for block in blocks], lap)
        output, first = next(batches)
        every = chain([first], (opinions for _, opinions in batches))
        best = [each.log_probabilities.argmax(2).numpy(force=True).ravel() for each in every]
        known = room.input.indices[np.concatenate([rows for rows, _ in blocks])]
        labels = _spread(scene, known, np.concatenate(best), wanted)
        return labels, output, room.block_input(*blocks[0], spec)


def _spread(scene: Scene, known: Ints, labels: Ints, wanted: Ints) -> Ints:
    """Each wanted row takes the label of the nearest known one."""
    from scipy.spatial import KDTree  # slow to import

    points = scene.working_points
    known, firsts = np.unique(known, return_index=True)
    return np.asarray(labels[firsts][KDTree(points[known]).query(points[wanted], workers=-1)[1]])


def _labels_stage(
    words: tuple[str, str, str], scene: Scene, rows: Ints, labels: Ints, classes: tuple[str, ...]
) -> Stage:
    items = Segmentation(scene.points[rows], labels, classes)
    return Stage(*words, items, {}, (Links.one_each(SCENE, "picked", rows),))
