"""The stages of a trace that several models have."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from boxwright_core.arrays import Array
from boxwright_core.boxes import Boxes
from boxwright_core.models.backbone import BackboneSpec, Seeds
from boxwright_core.models.family import Proposals
from boxwright_core.models.set_abstraction import Level
from boxwright_core.trace import SCENE, Balls, Links, Points, Stage
from boxwright_kernels import Groups


def first_cloud(batch: Tensor) -> Array:
    first = batch[0]
    return (first.float() if first.dtype == torch.bfloat16 else first).numpy(force=True)


def grouped_from(source: str, groups: Groups) -> Links:
    return Links.grouped(source, first_cloud(groups.indices), first_cloud(groups.counts))


def ball_stage(
    key: str, title: str, caption: str, level: Level, radius: float, *, source: str, scale: int = 0
) -> Stage:
    groups = level.groups[scale]
    values = {"members": first_cloud(groups.counts).astype(float)}
    balls = Balls(first_cloud(level.xyz), radius)
    return Stage(key, title, caption, balls, values, (grouped_from(source, groups),))


def level_stages(seeds: Seeds, spec: BackboneSpec) -> list[Stage]:
    """One stage for each scale of each level."""
    stages = []
    for below, (level, level_spec) in enumerate(zip(seeds.levels, spec.levels, strict=False)):
        source = f"level-{below}" if below else SCENE
        for scale, ball in enumerate(level_spec.scales):
            name = f"{below + 1}{'abcdefgh'[scale] if scale else ''}"
            words = (f"level-{name}", f"Level {name}", _level_caption(below, scale))
            stages.append(ball_stage(*words, level, ball.radius, source=source, scale=scale))
    return stages


def _level_caption(below: int, scale: int) -> str:
    if scale:
        return "The same points each look again, inside a wider ball."
    if below:
        return f"Fewer points are kept, and each sums up what level {below} found in a wider ball."
    return "Points are picked evenly, and each sums up the shape inside a small ball round it."


def seed_stage(seeds: Seeds, values: dict[str, Array] | None = None) -> Stage:
    rows = np.arange(seeds.xyz.shape[1])
    level = [level.xyz.shape[1] for level in seeds.levels].index(len(rows)) + 1
    caption = (
        "Seeds are evenly spread points that each describe the shape near them and further out."
    )
    links = (
        Links.one_each(SCENE, "picked", first_cloud(seeds.indices)),
        Links.one_each(f"level-{level}", "picked", rows),
    )
    return Stage("seeds", "Seeds", caption, Points(first_cloud(seeds.xyz)), values or {}, links)


def labelled(proposals: Proposals, classes: Sequence[str]) -> Boxes:
    """Each with its best class. Objectness times that class's probability ranks them."""
    rows, objectness, probabilities = map(first_cloud, proposals)
    labels = [classes[index] for index in probabilities.argmax(1)]
    return Boxes.from_rows(rows, labels, objectness * probabilities.max(1))


def box_stage(
    key: str, title: str, caption: str, proposals: Proposals, classes: Sequence[str], *links: Links
) -> Stage:
    boxes = labelled(proposals, classes)
    values = {"score": boxes.scores, "objectness": first_cloud(proposals.objectness)}
    return Stage(key, title, caption, boxes, values, links)
