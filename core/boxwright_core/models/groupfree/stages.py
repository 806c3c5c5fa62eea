"""Group-Free-3D's output as stages of a trace."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from torch import Tensor

from boxwright_core.arrays import Ints
from boxwright_core.models import shared_stages as shared
from boxwright_core.models.family import Proposals
from boxwright_core.models.groupfree.config import GroupFreeConfig
from boxwright_core.models.groupfree.network import GroupFreeOutput, decode, decode_stages
from boxwright_core.trace import Links, Points, Stage


def stages(output: GroupFreeOutput, config: GroupFreeConfig, classes: Sequence[str]) -> list[Stage]:
    scores, picks = map(shared.first_cloud, (output.seed_logits.sigmoid(), output.picks))
    candidates = Stage(
        "candidates",
        "Candidates",
        "The seeds that most likely lie near an object's centre are chosen to stand for it.",
        Points(shared.first_cloud(output.origins)),
        {"score": scores[picks]},
        (Links.one_each("seeds", "picked", picks),),
    )
    first, *later = (
        Proposals(*parts) for parts in zip(*decode_stages(output, config), strict=True)
    )
    words = ("first-boxes", "First boxes", "Each candidate predicts a box from its own features.")
    boxes = [shared.box_stage(*words, first, classes, Links.row_by_row(candidates))]
    for number, (proposals, attention) in enumerate(zip(later, output.attentions, strict=True), 1):
        caption = "Each box consults the others, attends to the seeds, and is predicted again."
        links = (Links.row_by_row(boxes[-1]), _attention(attention))
        words = (f"decoder-{number}", f"Layer {number}", caption)
        boxes.append(shared.box_stage(*words, proposals, classes, *links))
    rows = np.arange(len(picks))
    pooled = shared.box_stage(
        "proposals",
        "Proposals",
        "The boxes of the last layer, or of the last few together, go on to compete.",
        decode(output, config),
        classes,
        *(
            Links(stage.key, "picked", np.column_stack([rows + turn * len(rows), rows]))
            for turn, stage in enumerate(boxes[-config.pooled_layers :])
        ),
    )
    seeds = shared.seed_stage(output.seeds, {"nearness to a centre": scores})
    return [*shared.level_stages(output.seeds, config.backbone), seeds, candidates, *boxes, pooled]


@lru_cache(maxsize=1)
def _every_pair(boxes: int, seeds: int) -> Ints:
    """One array for all the layers."""
    pairs = np.indices((boxes, seeds), np.int32).reshape(2, -1).T.copy()
    pairs.flags.writeable = False
    return pairs


def _attention(attention: Tensor) -> Links:
    weights = shared.first_cloud(attention)
    return Links("seeds", "attends", _every_pair(*weights.shape), weights.ravel())
