"""A loaded model that says what a box holds, and perhaps which way it faces."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.inputs import ModelInput
from boxwright_core.engine.loaded import LoadedModel, Stopwatch, in_file, surface_of
from boxwright_core.engine.pieces import box_round, cut_out, object_input
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.family import Opinions
from boxwright_core.scene import Scene
from boxwright_core.trace import ClassScores, Stage, Trace

POINTS_AT_ONCE = 16_384


class PieceModel(LoadedModel):
    """It runs on many small clouds of one size."""

    def _opinions(self, pieces: Sequence[Floats], lap: Lap) -> Iterator[tuple[Any, Opinions]]:
        """Batch by batch, with the network's output."""
        size = max(1, POINTS_AT_ONCE // self.card.input.points)
        for start in range(0, len(pieces), size):
            with torch.inference_mode():
                output = self._forward(self._put(np.stack(pieces[start : start + size])), lap)
                opinions = self._family.decode(output, self._config)
            yield output, opinions

    def _placed_stages(self, output: Any, piece: ModelInput) -> list[Stage]:
        return [in_file(stage, piece) for stage in self._stages(output)]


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
        watch = Stopwatch(self._device, on_stage)
        boxes, filled, inputs = self._inputs(scene, boxes)
        check_one_object(boxes, filled)
        ((output, opinions),) = self._opinions([inputs[0].points], watch)
        probabilities, fronts = self._read(opinions, inputs, None)
        watch("classes")
        scores = ClassScores(self.classes, probabilities[0])
        suggested = self._suggested(boxes, filled, probabilities, fronts)
        stages = [
            *self._placed_stages(output, inputs[0]),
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
        labels, scores, towards = (
            np.array(boxes.labels, object),
            np.zeros(len(boxes)),
            np.zeros((len(boxes), 3)),
        )
        labels[filled] = [self.classes[index] for index in probabilities.argmax(1)]
        scores[filled], towards[filled] = probabilities.max(1), fronts
        return boxes.changed(labels=labels, scores=scores).facing(towards)


def check_one_object(boxes: Boxes, filled: Sequence[bool] | Bools) -> None:
    if len(boxes) != 1:
        raise BoxwrightError(f"a trace is of one box, not of {len(boxes)}")
    if not filled[0]:
        raise BoxwrightError("the box holds no points")
