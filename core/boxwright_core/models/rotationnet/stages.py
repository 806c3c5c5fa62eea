"""RotationNet's output as stages of a trace."""

from collections.abc import Sequence

import numpy as np

from boxwright_core.models.rotationnet.network import (
    RotationNetConfig,
    RotationNetOutput,
    pose_scores,
    viewpoints_of_images,
)
from boxwright_core.models.rotationnet.viewpoints import set_up
from boxwright_core.models.shared_stages import first_cloud
from boxwright_core.trace import Images, Stage

CAMERA_DISTANCE = 1.6


def stages(
    output: RotationNetOutput, config: RotationNetConfig, classes: Sequence[str]
) -> list[Stage]:
    scores = first_cloud(pose_scores(output.logits, config))
    pose, best = np.unravel_index(scores.argmax(), scores.shape)
    viewpoints = viewpoints_of_images(config, output.logits.device)[int(pose)].numpy(force=True)
    sureness = first_cloud(output.logits.softmax(3))[np.arange(len(viewpoints)), viewpoints, best]
    cameras = CAMERA_DISTANCE * set_up(config.case).directions[config.seen]
    return [
        Stage(
            "views",
            "Views",
            "The points are drawn from all round, and the best pose gives each view a viewpoint.",
            Images(cameras, first_cloud(output.images)),
            {"score": sureness, "viewpoint": viewpoints.astype(float)},
        )
    ]
