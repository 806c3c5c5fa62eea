"""A loaded detector: scenes in, boxes or traces out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched, groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from boxwright_core.boxes import Boxes
from boxwright_core.engine import devices
from boxwright_core.engine.inputs import prepare
from boxwright_core.engine.loaded import LoadedModel, Stopwatch, in_file, surface_of
from boxwright_core.engine.suppression import filled
from boxwright_core.engine.survey import Contest, Survey
from boxwright_core.engine.tiling import Column, Tile, columns_of, tiles_of
from boxwright_core.errors import check_share
from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.family import Proposals
from boxwright_core.models.shared_stages import first_cloud
from boxwright_core.scene import Scene
from boxwright_core.trace import HAS_POINTS, Trace
from boxwright_core.transforms import transform_points

MOST_LINKS = 6_000_000
"""A trace keeps the stages of no more tiles than fit in this."""


class Detector(LoadedModel):
    def detect(self, scene: Scene, min_score: float | None = None) -> Boxes:
        """Each object once, with its best class; best first, in the file's coordinates."""
        check_share(min_score, "the least score")
        return self.surveys([scene])[0].boxes(min_score)

    def detect_per_class(self, scene: Scene) -> Boxes:
        """The papers' protocol for scoring: every surviving box, once for each class."""
        return self.surveys([scene])[0].boxes_per_class()

    def trace(
        self,
        scene: Scene,
        min_score: float | None = None,
        on_stage: Callable[[str], None] = no_lap,
        near: ArrayLike | None = None,
    ) -> Trace:
        """`detect`, with all that led to it. `on_stage` hears each key as its stage ends.

        Of a whole building, the stages show the tiles that are `near` a point, or its middle.
        """
        check_share(min_score, "the least score")
        return self.traced_survey(scene, on_stage, near).trace(min_score)

    def surveys(self, scenes: Sequence[Scene]) -> list[Survey]:
        """The tiles of all the scenes share batches."""
        scenes = list(map(surface_of, scenes))
        return self._surveys(scenes, {scene: self._columns(scene) for scene in scenes})

    def survey_of(self, scene: Scene, column: Column | None) -> Survey:
        """Of one part of a scan alone."""
        return self._surveys([scene], {scene: [column]})[0]

    def traced_survey(
        self, scene: Scene, on_stage: Lap = no_lap, near: ArrayLike | None = None
    ) -> Survey:
        scene = surface_of(scene)
        columns, links = self._columns(scene), 0
        point = scene.frame.middle if near is None else np.asarray(near, float)
        focus = transform_points(np.linalg.inv(scene.file_from_working), point)[:2]
        found: dict[Column | None, list[Contest]] = {column: [] for column in columns}
        nearest = sorted(columns, key=lambda c: float(np.hypot(*c.center - focus)) if c else 0)
        for tile in self._tiles(scene, nearest):
            watch = Stopwatch(self._device, on_stage)
            with torch.inference_mode():
                points = self._put(tile.input.points[None])
                output = self._forward(points, watch)
                (contest,) = _contests([(scene, tile)], self._decoded(output, points))
            if links < MOST_LINKS:
                *stages, last = self._stages(output)
                values = {**last.values, HAS_POINTS: first_cloud(contest.filled).astype(float)}
                placed = (in_file(s, tile.input) for s in (*stages, replace(last, values=values)))
                contest = replace(contest, stages=watch.timed(placed))
                links += sum(len(each.pairs) for stage in contest.stages for each in stage.links)
            found.setdefault(tile.column, []).append(contest)
        return Survey([c for contests in found.values() for c in contests], self.card, scene.frame)

    @torch.inference_mode()
    def _surveys(
        self, scenes: Sequence[Scene], columns: Mapping[Scene, Sequence[Column | None]]
    ) -> list[Survey]:
        found: dict[Scene, list[Contest]] = {scene: [] for scene in columns}
        tiles = ((scene, tile) for scene in columns for tile in self._tiles(scene, columns[scene]))
        for batch in self._batches(tiles):
            points = self._put(np.stack([tile.input.points for _, tile in batch]))
            proposed = self._decoded(self._forward(points), points)
            for (scene, _), contest in zip(batch, _contests(batch, proposed), strict=True):
                found[scene].append(contest)
        return [Survey(found[scene], self.card, scene.frame) for scene in scenes]

    def _columns(self, scene: Scene) -> Sequence[Column | None]:
        return columns_of(scene, self.card.input) or [None]

    def _tiles(self, scene: Scene, columns: Iterable[Column | None]) -> Iterator[Tile]:
        spec = self.card.input
        tiles = (tile for column in columns for tile in tiles_of(scene, spec, column))
        yield next(tiles, None) or Tile(prepare(scene, spec))  # too sparse to cut up
        yield from tiles

    def _batches(
        self, tiles: Iterable[tuple[Scene, Tile]]
    ) -> Iterator[Sequence[tuple[Scene, Tile]]]:
        for _, alike in groupby(tiles, lambda pair: pair[1].input.points.shape):
            yield from batched(alike, devices.batch_size(self._device), strict=False)

    def _decoded(self, output: Any, points: Tensor) -> Sequence[Tensor]:
        """The fields of `Proposals`, and whether each proposal holds points."""
        proposals = self._family.decode(output, self._config)
        return (*proposals, filled(proposals, points[..., :3], self.card.suppression))


def _contests(batch: Sequence[tuple[Scene, Tile]], decoded: Sequence[Tensor]) -> list[Contest]:
    *proposals, has_points = decoded
    return [
        Contest(
            Proposals(*(part[row, None] for part in proposals)),
            has_points[row, None],
            np.linalg.solve(scene.file_from_working, tile.input.file_from_model),
            tile.column,
        )
        for row, (scene, tile) in enumerate(batch)
    ]
