"""BRNet's output as stages of a trace."""

from collections.abc import Sequence

import numpy as np

from boxwright_core.models import shared_stages as shared
from boxwright_core.models.brnet.network import (
    REPRESENTATIVES,
    BRNetConfig,
    BRNetOutput,
    boxes_from,
    decode,
)
from boxwright_core.models.votenet.stages import ballot_stages
from boxwright_core.trace import Links, Points, Stage


def stages(output: BRNetOutput, config: BRNetConfig, classes: Sequence[str]) -> list[Stage]:
    earlier, refined = ballot_stages(output.ballot, config), decode(output, config)
    first_boxes = boxes_from(output.first, output.ballot.clusters.xyz, config.least_size)
    first = shared.box_stage(
        "first-boxes",
        "First boxes",
        "Every cluster predicts a heading, and how far it is from each of the six faces.",
        refined._replace(boxes=first_boxes),
        classes,
        Links.row_by_row(earlier[-1]),
    )
    points, (groups,) = (
        shared.first_cloud(output.representatives.xyz),
        output.representatives.groups,
    )
    owners = np.arange(len(points)) // REPRESENTATIVES
    representative = Stage(
        "representative",
        "Representative points",
        "Two points on the ray to each face look again at the seeds that lie near them.",
        Points(points),
        {
            "objectness": first.values["objectness"][owners],
            "seeds revisited": shared.first_cloud(groups.counts).astype(float),
        },
        (Links.one_each("clusters", "moved", owners), shared.grouped_from("seeds", groups)),
    )
    proposals = shared.box_stage(
        "proposals",
        "Refined boxes",
        "What the twelve points found corrects the faces and the heading, and gives the class.",
        refined,
        classes,
        Links.row_by_row(first),
        Links(representative.key, "grouped", np.column_stack([owners, np.arange(len(owners))])),
    )
    return [*earlier, first, representative, proposals]
