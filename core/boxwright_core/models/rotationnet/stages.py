"""RotationNet's output as stages of a trace."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from boxwright_core.models.rotationnet.network import (
    RotationNetConfig,
    RotationNetOutput,
    pose_scores,
    viewpoints_of_images,
)
from boxwright_core.models.rotationnet.viewpoints import set_up
from boxwright_core.models.shared_stages import first_cloud
from boxwright_core.trace import ClassScores, Images, Stage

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
        ),
        Stage(
            "poses",
            "Poses",
            "Each way that the object could be turned is scored by how well all the views agree.",
            ClassScores(_pose_names(config), softmax(scores[:, best] / len(viewpoints))),
        ),
    ]


def _pose_names(config: RotationNetConfig) -> tuple[str, ...]:
    poses = set_up(config.case).poses
    if np.allclose(poses[:, 2, 2], 1):
        angles = np.arctan2(poses[:, 1, 0], poses[:, 0, 0])
        turns = np.degrees(angles).round() % 360
        return tuple(f"turned {turn:.0f}°" for turn in turns)
    return tuple(f"pose {number}" for number in range(len(poses)))
