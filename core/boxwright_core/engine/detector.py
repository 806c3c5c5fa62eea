"""A loaded model: scenes in, boxes or traces out."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.engine import devices
from boxwright_core.engine.inputs import ModelInput, prepare
from boxwright_core.engine.suppression import EMPTY, suppress
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.backbone_stages import first_scene
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.family import Proposals, Weights
from boxwright_core.models.table import find_model
from boxwright_core.models.weights import build_network, config_of, read_weights
from boxwright_core.scene import Scene
from boxwright_core.trace import SCENE, Links, Stage, Trace

UPSTREAM_MIN_OBJECTNESS = 0.05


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


class Detector:
    """Use it from one thread: Taichi compiles only on the thread that started it."""

    def __init__(self, weights: Weights, device: str = "auto", name: str = "") -> None:
        self.card = weights.card
        self.name = name or self.card.model
        """Recorded in documents as the origin of this detector's boxes."""
        self._device = devices.choose_device(device)
        self._family = find_model(self.card.model).family()
        self._config = config_of(self.card)
        self._network = build_network(weights).to(self._device).eval()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    @property
    def device(self) -> str:
        """Where the model runs, in words."""
        return devices.describe(self._device)

    def detect(self, scene: Scene, min_score: float | None = None) -> Boxes:
        """Each object once, with its best class; best first, in the file's coordinates."""
        threshold = self._threshold(min_score)
        run = self._run(scene)
        final = self._labelled(run.final)
        return final[run.survivors(final.scores, threshold)].transformed(run.input.file_from_model)

    def detect_per_class(self, scene: Scene) -> Boxes:
        """The papers' protocol for scoring: every surviving box, once for each class."""
        run = self._run(scene, within_class=True)
        rows, objectness, probabilities = map(first_scene, run.final)
        kept = run.survivors(objectness, UPSTREAM_MIN_OBJECTNESS)
        boxes = Boxes.from_rows(
            np.tile(rows[kept], (len(self.classes), 1)),
            np.repeat(self.classes, len(kept)),
            (objectness[kept] * probabilities[kept].T).ravel(),
        )
        return boxes.transformed(run.input.file_from_model)

    def trace(
        self,
        scene: Scene,
        min_score: float | None = None,
        on_stage: Callable[[str], None] = no_lap,
    ) -> Trace:
        """`detect`, with all that led to it. `on_stage` hears each key as its stage ends."""
        threshold, seconds, mark = self._threshold(min_score), {}, time.perf_counter()

        def lap(key: str) -> None:
            nonlocal mark
            if self._device.type == "cuda":
                torch.cuda.synchronize()
            seconds[key] = time.perf_counter() - mark
            on_stage(key)
            mark = time.perf_counter()

        run = self._run(scene, lap)
        stages = self._family.stages(run.output, self._config)
        proposals, final = self._labelled(run.proposals), self._labelled(run.final)
        stages += _box_stages(run, proposals, final, stages[-1].key, threshold)
        return Trace(tuple(_in_file(stage, run.input, seconds[stage.key]) for stage in stages))

    def _threshold(self, min_score: float | None) -> float:
        if min_score is not None and not 0 <= min_score <= 1:
            raise BoxwrightError(f"the least score must be from 0 to 1, not {min_score}")
        return self.card.suppression.min_score if min_score is None else min_score

    @torch.inference_mode()
    def _run(self, scene: Scene, lap: Lap = no_lap, *, within_class: bool = False) -> _Run:
        if not isinstance(scene, Scene):
            raise TypeError(f"expected a Scene, as read_scene gives, not {type(scene).__name__}")
        devices.activate(self._device)
        model_input = prepare(scene, self.card.input)
        points = torch.from_numpy(model_input.points).to(self._device)[None]
        output = self._network(points, lap)
        proposals = self._family.decode(output, self._config)
        lap("proposals")
        rules = self.card.suppression
        winners, final = suppress(proposals, points[..., :3], rules, within_class=within_class)
        lap("boxes")
        return _Run(model_input, output, proposals, final, first_scene(winners))

    def _labelled(self, proposals: Proposals) -> Boxes:
        """Each with its best class. Objectness times that class's probability ranks them."""
        rows, objectness, probabilities = map(first_scene, proposals)
        labels = [self.classes[index] for index in probabilities.argmax(1)]
        return Boxes.from_rows(rows, labels, objectness * probabilities.max(1))


def load_model(model_id: str, weights: str | Path | None = None, device: str = "auto") -> Detector:
    """`weights` is the name of installed weights or a file; by default, the bundled ones."""
    model = find_model(model_id)
    path = locate_weights(model.default_weights if weights is None else weights)
    return Detector(read_weights(path, model), device, f"{model.id}:{path.stem}")


def _box_stages(
    run: _Run, proposals: Boxes, final: Boxes, source: str, min_score: float
) -> list[Stage]:
    everyone, kept = np.arange(len(proposals)), run.survivors(final.scores, min_score)
    beaten = np.argwhere((kept[:, None] == run.winners) & (run.winners != everyone))
    return [
        Stage(
            "proposals",
            "Proposals",
            "Every candidate predicts a box, a class, and how sure it is that an object is there.",
            proposals,
            {
                "score": proposals.scores,
                "objectness": first_scene(run.proposals.objectness),
                "has points": (run.winners != EMPTY).astype(float),
            },
            (Links.one_each(source, "moved", everyone),),
        ),
        Stage(
            "boxes",
            "Boxes",
            "Where proposals overlap only the surest stays, and unsure or empty ones go.",
            final[kept],
            {"score": final.scores[kept]},
            (Links.one_each("proposals", "picked", kept), Links("proposals", "grouped", beaten)),
        ),
    ]


def _in_file(stage: Stage, model_input: ModelInput, seconds: float) -> Stage:
    """In the file's coordinates, with links to the scan's own rows and not to the sample's."""

    def relinked(links: Links) -> Links:
        items, sources = links.pairs.T
        return replace(links, pairs=np.column_stack([items, model_input.indices[sources]]))

    return replace(
        stage,
        items=stage.items.transformed(model_input.file_from_model),
        links=tuple(relinked(links) if links.source == SCENE else links for links in stage.links),
        seconds=seconds,
    )
