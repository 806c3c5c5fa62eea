"""STD's output as stages of a trace."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from boxwright_core.boxes import Boxes
from boxwright_core.models import shared_stages as shared
from boxwright_core.models.box_rows import turned
from boxwright_core.models.family import Proposals
from boxwright_core.models.shared_stages import first_cloud
from boxwright_core.models.std.config import STDConfig
from boxwright_core.models.std.network import STDOutput, decode
from boxwright_core.models.std.points_pool import padded
from boxwright_core.trace import SCENE, Balls, Links, Points, Stage


def stages(output: STDOutput, config: STDConfig, classes: Sequence[str]) -> list[Stage]:
    scores = first_cloud(output.foreground_logits.sigmoid()).max(1)
    foreground = Stage(
        "foreground",
        "Foreground points",
        "Each point above the ground is scored for how surely it lies on an object.",
        Points(first_cloud(output.seeds.xyz)),
        {"score": scores},
        (Links.one_each(SCENE, "picked", first_cloud(output.seeds.indices)),),
    )
    balls, points = first_cloud(output.anchors.balls), first_cloud(output.anchors.indices)
    anchors = Stage(
        "anchors",
        "Anchors",
        "The surest points get a ball each, unless a surer ball holds much the same points.",
        Balls(balls[:, :3], balls[:, 3]),
        {"score": scores[points]},
        (Links.one_each(foreground.key, "picked", points),),
    )
    kinds = functional.one_hot(output.anchors.classes.gather(1, output.picks), len(classes))
    objectness = output.head.objectness[..., 0].sigmoid().gather(1, output.picks)
    proposals = shared.box_stage(
        "proposals",
        "Proposals",
        "Each anchor predicts a box from its points, and the surest different ones stay.",
        Proposals(output.proposals, objectness, kinds.float()),
        classes,
        Links.one_each(anchors.key, "moved", first_cloud(output.picks)),
    )
    pool = _pool_stage(output, config, proposals)
    refined = shared.box_stage(
        "refined",
        "Refined boxes",
        "The voxels correct each box, classify it, and predict how well it fits.",
        decode(output, config),
        classes,
        Links.row_by_row(proposals),
        Links(pool.key, "grouped", pool.links[0].pairs[:, ::-1]),
    )
    values = {
        "class score": first_cloud(output.class_logits.sigmoid()).max(1),
        "predicted IoU": first_cloud(output.overlap_logits.sigmoid())[:, 0],
    }
    compared = ("class score", "predicted IoU")
    refined = replace(refined, values={**refined.values, **values}, compared=compared)
    levels = shared.level_stages(output.seeds, config.backbone)
    return [*levels, foreground, anchors, proposals, pool, refined]


def _pool_stage(output: STDOutput, config: STDConfig, proposals: Stage) -> Stage:
    """Only the voxels that hold points."""
    members, counts = map(first_cloud, output.voxels)
    (filled,), grid = counts.nonzero(), config.pool_grid
    owners, *cells = np.unravel_index(filled, (len(proposals.items), grid, grid, grid))
    boxes = padded(output.proposals, config)[0].cpu()[torch.from_numpy(owners)]
    sizes = boxes[:, 3:6] / grid
    steps = torch.from_numpy(np.column_stack(cells)) - (grid - 1) / 2
    rows = torch.cat([boxes[:, :3] + turned(steps * sizes, boxes[:, 6]), sizes, boxes[:, 6:]], 1)
    assert isinstance(proposals.items, Boxes)
    of_owners = proposals.items[owners]
    return Stage(
        "pool",
        "PointsPool",
        "A proposal's points are turned into its own frame, and sorted into a grid of voxels.",
        Boxes.from_rows(rows.numpy(), of_owners.labels, of_owners.scores),
        {"members": counts[filled].astype(float)},
        (
            Links.one_each(proposals.key, "moved", owners),
            Links.grouped(SCENE, members[filled], counts[filled]),
        ),
    )
