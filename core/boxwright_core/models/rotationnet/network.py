"""RotationNet (Kanezaki, Matsushita and Nishida, 2018): the class and the pose from views."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

import torch
from msgspec import Meta
from torch import Tensor, nn
from torch.nn import functional

from boxwright_core.models.backbone import Lap, no_lap
from boxwright_core.models.family import Classes, Labels, Opinions
from boxwright_core.models.layers import SharedMLP
from boxwright_core.models.loss_terms import cross_entropy
from boxwright_core.models.rotationnet.viewpoints import Case, set_up
from boxwright_kernels import render_views


class RotationNetConfig(Classes, frozen=True):
    case: Case = 1
    views: tuple[Annotated[int, Meta(ge=0)], ...] = ()
    """Those to look at, if not all."""
    image_size: int = 32
    widths: tuple[int, ...] = (24, 48, 96)
    head_width: int = 256

    def __post_init__(self) -> None:
        if max(self.views, default=0) >= self.viewpoints:
            raise ValueError(f"case {self.case} has the views 0 to {self.viewpoints - 1}")

    @property
    def viewpoints(self) -> int:
        return len(set_up(self.case).directions)

    @property
    def seen(self) -> list[int]:
        return sorted(set(self.views or range(self.viewpoints)))

    @property
    def class_outputs(self) -> Sequence[int]:
        return (self.classes, 1) * self.viewpoints


class RotationNetOutput(NamedTuple):
    images: Tensor
    """(B, seen, H, W)"""
    logits: Tensor
    """(B, seen, viewpoints, classes + 1), of which the last means a wrong view."""
    fronts: Tensor
    """(classes, 3): where each class's front is in the pose that was learnt for it."""


class ImageBlock(nn.Module):
    """A convolution that halves the picture, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.patches = nn.Linear(inputs * 16, outputs, bias=False)  # a matrix, as Muon wants
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, images: Tensor) -> Tensor:
        kernels = self.patches.weight.unflatten(1, (4, 4, -1)).permute(0, 3, 1, 2)
        return functional.relu(self.norm(functional.conv2d(images, kernels, stride=2, padding=1)))


class RotationNet(nn.Module):
    fronts: Tensor

    def __init__(self, config: RotationNetConfig) -> None:
        super().__init__()
        self.config = config
        self.blocks = nn.Sequential(*(ImageBlock(*pair) for pair in pairwise((2, *config.widths))))
        described = config.widths[-1] * (config.image_size >> len(config.widths)) ** 2
        self.head = SharedMLP((described, config.head_width), sum(config.class_outputs))
        self.register_buffer("fronts", torch.zeros(config.classes, 3))

    def forward(self, points: Tensor, lap: Lap = no_lap) -> RotationNetOutput:
        """`points` is (B, N, 4): in the unit ball, with the logarithm of its true radius."""
        config = self.config
        cameras = points.new_tensor(set_up(config.case).cameras[config.seen])
        images = render_views(points[..., :3], cameras, config.image_size)
        sizes = points[:, 0, 3, None, None, None].expand_as(images)
        channels = torch.stack([images, sizes], dim=4).flatten(0, 1).permute(0, 3, 1, 2)
        logits = self.head(self.blocks(channels).permute(0, 2, 3, 1).flatten(1))
        lap("views")
        shape = (*images.shape[:2], config.viewpoints, -1)
        return RotationNetOutput(images, logits.view(shape), self.fronts)


def viewpoints_of_images(config: RotationNetConfig, device: torch.device) -> Tensor:
    """(poses, seen): the viewpoint at which each pose puts each image."""
    return torch.from_numpy(set_up(config.case).candidates.argsort(1)[:, config.seen]).to(device)


def pose_scores(logits: Tensor, config: RotationNetConfig) -> Tensor:
    """(B, poses, classes). A view that is missing adds nothing."""
    odds = logits[..., :-1] - logits[..., -1:]
    viewpoints = viewpoints_of_images(config, logits.device)
    return odds[:, torch.arange(logits.shape[1]), viewpoints].sum(2)


def poses_for(logits: Tensor, classes: Tensor, config: RotationNetConfig) -> Tensor:
    """(B, poses) scores for each object's one class."""
    return pose_scores(logits.detach(), config)[torch.arange(len(classes)), :, classes]


def view_targets(logits: Tensor, classes: Tensor, config: RotationNetConfig) -> Tensor:
    """(B, seen, viewpoints): the class where its best pose puts an image, and else wrong view."""
    poses = poses_for(logits, classes, config).argmax(1)
    right = functional.one_hot(
        viewpoints_of_images(config, logits.device)[poses], config.viewpoints
    )
    return torch.where(right.bool(), classes[:, None, None], config.classes)


def loss(output: RotationNetOutput, labels: Labels, config: RotationNetConfig) -> dict[str, Tensor]:
    targets = view_targets(output.logits, labels.classes, config)
    return {"loss": cross_entropy(output.logits, targets).mean()}


def decode(output: RotationNetOutput, config: RotationNetConfig) -> Opinions:
    """The likelier poses share in a class's front, which makes it finer than their spacing."""
    scores = pose_scores(output.logits, config) / len(config.seen)
    poses = scores.new_tensor(set_up(config.case).poses)
    fronts = torch.einsum("bpc,pij,cj->bci", scores.softmax(1), poses, output.fronts)
    return Opinions(scores.amax(1).log_softmax(1), fronts)


def own_fronts(output: RotationNetOutput, labels: Labels, config: RotationNetConfig) -> Tensor:
    best = poses_for(output.logits, labels.classes, config).argmax(1)
    poses = labels.fronts.new_tensor(set_up(config.case).poses)[best]
    return torch.einsum("bij,bi->bj", poses, labels.fronts)
