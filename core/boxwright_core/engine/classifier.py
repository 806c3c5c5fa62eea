"""A loaded model that says what a box holds, and perhaps which way it faces."""

import itertools
from collections.abc import Iterable

import numpy as np
import torch

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.inputs import ModelInput
from boxwright_core.engine.loaded import Stopwatch, surface_of
from boxwright_core.engine.piece_model import PieceModel
from boxwright_core.engine.pieces import box_round, cut_out, cut_out_one, object_input
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.family import Opinions
from boxwright_core.scene import Scene
from boxwright_core.trace import ClassScores, Stage, Trace


class Classifier(PieceModel):
    @property
    def finds_fronts(self) -> bool:
        return self._family.own_fronts is not None

    def classify(
        self, scene: Scene, boxes: Boxes | None = None, among: Iterable[str] | None = None
    ) -> Boxes:
        """The same volumes, each with its likeliest class and that class's probability.

        A model that finds the pose also turns each by quarters, to face front. With no boxes, the
        scene is one object. A box with no points is left as it is, with a score of 0.
        """
        boxes, filled, inputs = self._inputs(scene, boxes)
        probabilities, fronts = self._judge(inputs, among)
        return self._suggested(boxes, filled, probabilities, fronts)

    def fronts(self, scene: Scene, boxes: Boxes | None = None) -> Floats:
        """(M, 3) directions of length 1 in the file's coordinates, or 0 where none is found."""
        boxes, filled, inputs = self._inputs(scene, boxes)
        directions = np.zeros((len(boxes), 3))
        directions[filled] = self._judge(inputs, None)[1]
        return np.asarray(directions / np.linalg.norm(directions, axis=1)[:, None].clip(1e-30))

    def trace(self, scene: Scene, boxes: Boxes | None = None, on_stage: Lap = no_lap) -> Trace:
        """`classify` for one box, with all that led to it."""
        watch, scene = Stopwatch(self._device, on_stage), surface_of(scene)
        box = box_round(scene) if boxes is None else boxes
        piece = object_input(cut_out_one(scene, box), self.card.input, None)
        ((output, opinions),) = self._opinions([piece.points], watch)
        probabilities, fronts = self._read(opinions, [piece], None)
        watch("classes")
        scores = ClassScores(self.classes, probabilities[0])
        suggested = self._suggested(box, np.ones(1, bool), probabilities, fronts)
        stages = [
            *self._placed_stages(output, piece),
            Stage("classes", "Classes", "How likely the object is to be of each class.", scores),
            Stage("boxes", "Suggestion", "The box, as the model would label it.", suggested),
        ]
        return Trace(watch.timed(stages))

    def _inputs(self, scene: Scene, boxes: Boxes | None) -> tuple[Boxes, Bools, list[ModelInput]]:
        scene = surface_of(scene)
        boxes = box_round(scene) if boxes is None else boxes
        cutouts = cut_out(scene, boxes)
        filled = np.array([len(cutout.xyz) > 0 for cutout in cutouts], bool)
        cutouts = list(itertools.compress(cutouts, filled))
        return boxes, filled, [object_input(cutout, self.card.input, None) for cutout in cutouts]

    def _judge(
        self, inputs: list[ModelInput], among: Iterable[str] | None
    ) -> tuple[Floats, Floats]:
        batches = [opinions for _, opinions in self._opinions([i.points for i in inputs], no_lap)]
        if not batches:
            return np.empty((0, len(self.classes))), np.empty((0, 3))
        logs, fronts = zip(*batches, strict=True)
        joined = Opinions(torch.cat(logs), torch.cat(fronts) if self.finds_fronts else None)
        return self._read(joined, inputs, among)

    def _read(
        self, opinions: Opinions, inputs: list[ModelInput], among: Iterable[str] | None
    ) -> tuple[Floats, Floats]:
        """Each object's probabilities, and its best class's front in the file's coordinates."""
        logits = opinions.log_probabilities.cpu()
        if among is not None:
            logits = logits.masked_fill(~torch.tensor(self._allowed(among)), -torch.inf)
        fronts = np.zeros((len(inputs), 3))
        if opinions.fronts is not None:
            own = opinions.fronts.cpu()[torch.arange(len(inputs)), logits.argmax(1)].numpy()
            fronts = np.einsum("mij,mj->mi", [i.file_from_model[:3, :3] for i in inputs], own)
        return logits.softmax(1).numpy(), fronts

    def _allowed(self, among: Iterable[str]) -> list[bool]:
        wanted, known = set(map(class_key, among)), list(map(class_key, self.classes))
        if not wanted or not wanted <= set(known):
            raise BoxwrightError(f"choose the classes from {', '.join(self.classes)}")
        return [key in wanted for key in known]

    def _suggested(
        self, boxes: Boxes, filled: Bools, probabilities: Floats, fronts: Floats
    ) -> Boxes:
        labels = np.array(boxes.labels, object)
        scores, towards = np.zeros(len(boxes)), np.zeros((len(boxes), 3))
        labels[filled] = [self.classes[index] for index in probabilities.argmax(1)]
        scores[filled], towards[filled] = probabilities.max(1), fronts
        return boxes.changed(labels=labels, scores=scores).facing(towards)
