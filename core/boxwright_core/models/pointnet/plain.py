"""PointNet (Qi, Su, Mo and Guibas, 2017): the same layers on every point, and a maximum."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.family import Classes, Labels, Opinions
from boxwright_core.models.layers import SharedMLP
from boxwright_core.models.loss_terms import label_loss, totalled
from boxwright_core.models.shared_stages import first_cloud
from boxwright_core.trace import SCENE, Links, Points, Stage

WEIGHTS = {"label_loss": 1, "orthogonality_loss": 0.001}


class PointNetConfig(Classes, frozen=True):
    """The defaults are the paper's classifier."""

    input_features: int = 0
    widths: tuple[int, ...] = (64, 128, 1024)
    head: tuple[int, ...] = (512, 256)
    transform_widths: tuple[int, ...] = (64, 128, 1024)
    transform_head: tuple[int, ...] = (512, 256)
    per_point: bool = False


class PointNetOutput(NamedTuple):
    xyz: Tensor
    input_transform: Tensor
    feature_transform: Tensor
    summary: Tensor
    """(B, C)"""
    winners: Tensor
    """(B, C): the point that gave each maximum."""
    logits: Tensor


class Transform(nn.Module):
    """A small PointNet that predicts a matrix, to multiply rows by from the right."""

    def __init__(self, inputs: int, size: int, config: PointNetConfig) -> None:
        super().__init__()
        self.size = size
        self.each = SharedMLP((inputs, *config.transform_widths))
        self.head = SharedMLP((config.transform_widths[-1], *config.transform_head), size * size)
        assert self.head.output is not None
        nn.init.zeros_(self.head.output.weight)
        nn.init.zeros_(self.head.output.bias)

    def forward(self, rows: Tensor) -> Tensor:
        change: Tensor = self.head(_maximum(self.each(rows))[0])
        return change.view(-1, self.size, self.size) + torch.eye(self.size, device=rows.device)


class PointNet(nn.Module):
    def __init__(self, config: PointNetConfig) -> None:
        super().__init__()
        self.config, inputs, local = config, 3 + config.input_features, config.widths[0]
        self.input_transform = Transform(inputs, 3, config)
        self.local = SharedMLP((inputs, local))
        self.feature_transform = Transform(local, local, config)
        self.deep = SharedMLP(config.widths, last_relu=False)
        described = config.widths[-1] + local * config.per_point
        self.head = SharedMLP((described, *config.head), config.classes)

    def forward(self, points: Tensor, lap: Lap = no_lap) -> PointNetOutput:
        xyz, turn = points[..., :3], self.input_transform(points)
        local = self.local(torch.cat([xyz @ turn, points[..., 3:]], dim=2))
        mix = self.feature_transform(local)
        local = local @ mix
        summary = _maximum(self.deep(local))
        lap("critical")
        described = summary[0]
        if self.config.per_point:
            described = torch.cat([described[:, None].expand(-1, local.shape[1], -1), local], dim=2)
        return PointNetOutput(xyz, turn, mix, *summary, self.head(described))


def _maximum(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Over the points of (B, N, C). As an image, because torch vectorises that."""
    image = rows[:, :, None].permute(0, 3, 1, 2)
    values, winners = nn.functional.max_pool2d(image, (rows.shape[1], 1), return_indices=True)
    return values.flatten(1), winners.flatten(1)


def decode(output: PointNetOutput, config: PointNetConfig) -> Opinions:
    return Opinions(output.logits.log_softmax(-1))


def loss(output: PointNetOutput, labels: Labels, config: PointNetConfig) -> dict[str, Tensor]:
    mix = output.feature_transform
    skew = mix @ mix.mT - torch.eye(mix.shape[1], device=mix.device)
    terms = {
        "label_loss": label_loss(output.logits, labels),
        "orthogonality_loss": skew.square().sum((1, 2)).mean(),
    }
    return totalled(terms, WEIGHTS)


def stages(output: PointNetOutput, config: PointNetConfig, classes: Sequence[str]) -> list[Stage]:
    critical, wins = np.unique(first_cloud(output.winners), return_counts=True)
    return [
        Stage(
            "critical",
            "Critical points",
            "Only these points win a maximum, so the network sees nothing of the shape but them.",
            Points(first_cloud(output.xyz)[critical]),
            {"features won": wins.astype(float)},
            (Links.one_each(SCENE, "picked", critical),),
        )
    ]
