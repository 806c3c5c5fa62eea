"""Loaded models that give each point a class: its part of an object, or its kind in a scene."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.classifier import PieceModel, check_one_object
from boxwright_core.engine.inputs import ModelInput, drawn
from boxwright_core.engine.loaded import Stopwatch, surface_of
from boxwright_core.engine.pieces import Room, box_round, cut_out, object_input
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.scene import Scene
from boxwright_core.trace import SCENE, Links, Segmentation, Stage, Trace
from boxwright_core.transforms import translation

MOST_SHOWN = 150_000


class PartSegmenter(PieceModel):
    def segment(self, scene: Scene, boxes: Boxes | None = None) -> Segmentation:
        """Each point's part of the box that holds it, or -1. A box's class tells what it is.

        With no boxes, the scene is one object. Where boxes overlap, the smaller has the point.
        """
        scene = surface_of(scene)
        return Segmentation(scene.points, self._run(scene, boxes, no_lap)[0], self.classes)

    def trace(self, scene: Scene, boxes: Boxes | None = None, on_stage: Lap = no_lap) -> Trace:
        """`segment` for one box, with all that led to it."""
        scene, watch = surface_of(scene), Stopwatch(self._device, on_stage)
        labels, firsts = self._run(scene, boxes, watch)
        check_one_object(box_round(scene) if boxes is None else boxes, [bool(firsts)])
        watch("parts")
        inside = np.flatnonzero(labels >= 0)
        words = ("parts", "Parts", "Each point of the box is given a part of the object.")
        last = _labels_stage(words, scene, inside, labels[inside], self.classes)
        return Trace(watch.timed([*self._placed_stages(*firsts[0]), last]))

    def _run(
        self, scene: Scene, boxes: Boxes | None, lap: Lap
    ) -> tuple[Ints, list[tuple[Any, ModelInput]]]:
        boxes = box_round(scene) if boxes is None else boxes
        boxes = boxes[np.argsort(-boxes.sizes.prod(axis=1), kind="stable")]
        labels, runs = np.full(len(scene), -1), list[tuple[Any, ModelInput]]()
        parts_of = {class_key(name): parts for name, parts in self.card.input.categories.items()}
        for cutout, label in zip(cut_out(scene, boxes), boxes.labels, strict=True):
            if len(cutout.xyz):
                piece = object_input(cutout, self.card.input, label)
                ((output, opinions),) = self._opinions([piece.points], lap)
                allowed = np.array(parts_of.get(class_key(label)) or range(len(self.classes)))
                best = allowed[
                    opinions.log_probabilities[0].numpy(force=True)[:, allowed].argmax(1)
                ]
                labels[cutout.indices] = _spread(scene, piece.indices, best, cutout.indices)
                runs = runs or [(output, piece)]
        return labels, runs


class SceneSegmenter(PieceModel):
    def segment(self, scene: Scene) -> Segmentation:
        """Each point's class."""
        scene = surface_of(scene)
        known, labels, _, _ = self._run(scene, no_lap)
        everywhere = _spread(scene, known, labels, np.arange(len(scene)))
        return Segmentation(scene.points, everywhere, self.classes)

    def trace(self, scene: Scene, on_stage: Lap = no_lap) -> Trace:
        """`segment`, with all that led to it in the fullest block."""
        scene, watch = surface_of(scene), Stopwatch(self._device, on_stage)
        known, labels, output, block = self._run(scene, watch)
        shown = drawn(len(scene), MOST_SHOWN)
        labels = _spread(scene, known, labels, shown)
        watch("classes")
        words = ("classes", "Classes", "Each point of the scan is given a class.")
        last = _labels_stage(words, scene, shown, labels, self.classes)
        return Trace(watch.timed([*self._placed_stages(output, block), last]))

    def _run(self, scene: Scene, lap: Lap) -> tuple[Ints, Ints, Any, ModelInput]:
        """The points that the network saw with their labels, and its work on the first block."""
        spec = self.card.input
        assert spec.block is not None
        room = Room.of(scene, spec)
        blocks = [
            (np.resize(members, spec.points), middle) for members, middle in room.blocks(spec.block)
        ]
        pieces = [room.block_columns(members, middle, spec) for members, middle in blocks]
        batches = self._opinions(pieces, lap)
        output, first = next(batches)
        best = [
            first.log_probabilities.argmax(2),
            *(o.log_probabilities.argmax(2) for _, o in batches),
        ]
        labels = np.concatenate([batch.numpy(force=True).ravel() for batch in best])
        known = room.input.indices[np.concatenate([members for members, _ in blocks])]
        (members, middle), points = blocks[0], room.input.points
        plan = np.column_stack([points[members, :2] - middle, np.ones(len(members))])
        model_from_block = translation([*middle, 0])  # a block's z is above a floor that may lean
        model_from_block[2, [0, 1, 3]] = np.linalg.lstsq(
            plan, points[members, 2] - points[members, 3]
        )[0]
        file_from_block = room.input.file_from_model @ model_from_block
        block = replace(
            room.input, indices=room.input.indices[members], file_from_model=file_from_block
        )
        return known, labels, output, block


def _spread(scene: Scene, known: Ints, labels: Ints, wanted: Ints) -> Ints:
    """Each wanted point takes the label of the nearest known one."""
    points: Floats = scene.working_points
    known, firsts = np.unique(known, return_index=True)
    return np.asarray(labels[firsts][KDTree(points[known]).query(points[wanted], workers=-1)[1]])


def _labels_stage(
    words: tuple[str, str, str], scene: Scene, rows: Ints, labels: Ints, classes: tuple[str, ...]
) -> Stage:
    items = Segmentation(scene.points[rows], labels, classes)
    return Stage(*words, items, {}, (Links.one_each(SCENE, "picked", rows),))
