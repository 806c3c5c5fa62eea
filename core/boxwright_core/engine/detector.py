"""A loaded detector: scenes in, boxes or traces out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.engine.inputs import ModelInput, prepare
from boxwright_core.engine.loaded import LoadedModel, Stopwatch, in_file, surface_of
from boxwright_core.engine.suppression import EMPTY, suppress
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.family import Proposals
from boxwright_core.models.shared_stages import first_cloud, labelled
from boxwright_core.scene import Scene
from boxwright_core.trace import Links, Stage, Trace


@dataclass(frozen=True, eq=False)
class _Run:
    """One pass over one scene, in the model's frame."""

    input: ModelInput
    output: Any
    proposals: Proposals
    final: Proposals
    winners: Ints

    def survivors(self, scores: Floats, min_score: float) -> Ints:
        """Best first."""
        kept = np.flatnonzero((self.winners == np.arange(len(scores))) & (scores >= min_score))
        return kept[np.argsort(-scores[kept], kind="stable")]


class Detector(LoadedModel):
    def detect(self, scene: Scene, min_score: float | None = None) -> Boxes:
        """Each object once, with its best class; best first, in the file's coordinates."""
        threshold = self._threshold(min_score)
        run = self._run(scene)
        final = labelled(run.final, self.classes)
        return run.input.in_file(final[run.survivors(final.scores, threshold)])

    def detect_per_class(self, scene: Scene) -> Boxes:
        """The papers' protocol for scoring: every surviving box, once for each class."""
        run = self._run(scene, within_class=True)
        rows, objectness, probabilities = map(first_cloud, run.final)
        kept = run.survivors(objectness, self.card.suppression.min_objectness)
        boxes = Boxes.from_rows(
            np.tile(rows[kept], (len(self.classes), 1)),
            np.repeat(self.classes, len(kept)),
            (objectness[kept] * probabilities[kept].T).ravel(),
        )
        return run.input.in_file(boxes)

    def trace(
        self,
        scene: Scene,
        min_score: float | None = None,
        on_stage: Callable[[str], None] = no_lap,
    ) -> Trace:
        """`detect`, with all that led to it. `on_stage` hears each key as its stage ends."""
        threshold, watch = self._threshold(min_score), Stopwatch(self._device, on_stage)
        run = self._run(scene, watch)
        *stages, last = self._stages(run.output)
        filled = {"has points": (run.winners != EMPTY).astype(float)}
        stages.append(replace(last, values={**last.values, **filled}))
        stages.append(_box_stage(run, labelled(run.final, self.classes), last.key, threshold))
        return Trace(watch.timed(in_file(stage, run.input) for stage in stages))

    def _threshold(self, min_score: float | None) -> float:
        if min_score is not None and not 0 <= min_score <= 1:
            raise BoxwrightError(f"the least score must be from 0 to 1, not {min_score}")
        return self.card.suppression.min_score if min_score is None else min_score

    @torch.inference_mode()
    def _run(self, scene: Scene, lap: Lap = no_lap, *, within_class: bool = False) -> _Run:
        model_input = prepare(surface_of(scene), self.card.input)
        points = self._put(model_input.points[None])
        output = self._forward(points, lap)
        proposals = self._family.decode(output, self._config)
        rules = self.card.suppression
        winners, final = suppress(proposals, points[..., :3], rules, within_class=within_class)
        lap("boxes")
        return _Run(model_input, output, proposals, final, first_cloud(winners))


def _box_stage(run: _Run, final: Boxes, source: str, min_score: float) -> Stage:
    everyone, kept = np.arange(len(final)), run.survivors(final.scores, min_score)
    beaten = np.argwhere((kept[:, None] == run.winners) & (run.winners != everyone))
    return Stage(
        "boxes",
        "Boxes",
        "Where proposals overlap only the surest stays, and unsure or empty ones go.",
        final[kept],
        {"score": final.scores[kept]},
        (Links.one_each(source, "picked", kept), Links(source, "grouped", beaten)),
    )
