"""STD (Yang, Sun, Liu, Shen and Jia, 2019): from sparse points to dense proposals."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from boxwright_core.models.backbone import Backbone, Lap, Seeds, no_lap
from boxwright_core.models.box_head import Head, heading_of
from boxwright_core.models.box_rows import azimuths, turned
from boxwright_core.models.family import Proposals
from boxwright_core.models.layers import SharedMLP, best_survivors, gather
from boxwright_core.models.set_abstraction import Level, SetAbstraction
from boxwright_core.models.std.config import STDConfig
from boxwright_core.models.std.points_pool import PointsPool
from boxwright_kernels import Groups, box_iou, points_iou

MOST_LOG_STRETCH = 3.0
RARE = -3.0  # the logit of foreground at the start, as the focal loss wants


class Anchors(NamedTuple):
    indices: Tensor
    """(B, A) into the input."""
    balls: Tensor
    """(B, A, 4) centre and radius."""
    boxes: Tensor
    """(B, A, 7), of the class's mean size and facing away from the sensor."""
    classes: Tensor


class STDOutput(NamedTuple):
    seeds: Seeds
    foreground_logits: Tensor
    """(B, N, classes)"""
    anchors: Anchors
    head: Head[Tensor]
    """For each anchor."""
    anchor_boxes: Tensor
    picks: Tensor
    """(B, P) the anchors whose boxes are proposals."""
    proposals: Tensor
    voxels: Groups
    corrections: Tensor
    """(B, P, 7), as `corrected` takes them."""
    class_logits: Tensor
    overlap_logits: Tensor


class STD(nn.Module):
    def __init__(self, config: STDConfig) -> None:
        super().__init__()
        self.config = config
        features, classes, width = (
            config.backbone.seed_width,
            len(config.mean_sizes),
            config.head_width,
        )
        self.backbone = Backbone(config.backbone)
        self.foreground = SharedMLP((features,), classes)
        self.anchor_net = SetAbstraction(features, config.anchors)
        self.head = SharedMLP((config.anchors.width + features + 3, width), sum(config.head_widths))
        self.pool = PointsPool(features, config)
        self.flatten = SharedMLP((config.pool_grid**3 * config.voxel_widths[-1], width))
        described = width + config.anchors.width + 5
        self.box_branch = SharedMLP((described, width), 7)
        self.class_branch = SharedMLP((described, width), classes)
        self.overlap_branch = SharedMLP((described, width), 1)

    def forward(self, points: Tensor, lap: Lap = no_lap) -> STDOutput:
        """`points` is (B, N, 4): x, y and z from the sensor, and height above the ground."""
        seeds = self.backbone(points, lap)
        cloud, foreground = Level(seeds.xyz, seeds.features), self.foreground(seeds.features) + RARE
        lap("foreground")
        anchors = self._anchors(seeds, foreground)
        lap("anchors")
        pooled = self.anchor_net(cloud, anchors.balls[..., :3], anchors.boxes[..., 6]).features
        own = (gather(cloud.features, anchors.indices), anchors.boxes[..., 3:6].log())
        head = Head(*self.head(torch.cat([pooled, *own], dim=2)).split(self.config.head_widths, 2))
        boxes, picks = self._proposals(anchors, head, points.shape[1])
        proposals = gather(boxes, picks)
        lap("proposals")
        dense, voxels = self.pool(cloud, proposals)
        lap("pool")
        aspect = (azimuths(proposals) - proposals[..., 6])[..., None]
        shape = (proposals[..., 3:6].log(), aspect.cos(), aspect.sin())
        described = torch.cat([self.flatten(dense), gather(pooled, picks), *shape], dim=2)
        branches = (self.box_branch, self.class_branch, self.overlap_branch)
        answers = [branch(described) for branch in branches]
        lap("refined")
        return STDOutput(
            seeds, foreground, anchors, head, boxes, picks, proposals, voxels, *answers
        )

    @torch.no_grad()
    def _anchors(self, seeds: Seeds, foreground: Tensor) -> Anchors:
        """PointsIoU counts the first level's centres, which are as dense far away as near."""
        config, size = self.config, seeds.xyz.shape[1]
        scores, classes = foreground.max(2)
        balls = torch.cat([seeds.xyz, scores.new_tensor(config.anchor_radii)[classes, None]], dim=2)
        count = config.backbone.scaled(config.candidates, size)
        best_scores, best = scores.gather(1, seeds.picks.long()).topk(count)
        candidates = seeds.picks.gather(1, best).long()
        rivals = gather(balls, candidates)
        overlaps = points_iou(seeds.levels[0].xyz, rivals, rivals)
        count = config.training_anchors if self.training else config.anchors.centers
        count = config.backbone.scaled(count, size)
        kept = best_survivors(overlaps, best_scores, config.max_anchor_overlap, count)
        indices = candidates.gather(1, kept)
        balls, classes = gather(balls, indices), classes.gather(1, indices)
        sizes = balls.new_tensor(config.mean_sizes)[classes]
        boxes = torch.cat([balls[..., :3], sizes, azimuths(balls)[..., None]], dim=2)
        return Anchors(indices, balls, boxes, classes)

    @torch.no_grad()
    def _proposals(self, anchors: Anchors, head: Head[Tensor], size: int) -> tuple[Tensor, Tensor]:
        config, turns = self.config, heading_of(head.heading_logits, head.heading_residuals)
        steps = torch.cat([head.center_offset, head.size_residuals, turns[..., None]], dim=2)
        boxes = corrected(anchors.boxes, steps)
        count = config.training_proposals if self.training else config.proposals
        overlaps, count = box_iou(boxes, boxes, birds_eye=True), config.backbone.scaled(count, size)
        scores = head.objectness[..., 0]
        return boxes, best_survivors(overlaps, scores, config.max_proposal_overlap, count)


def corrected(boxes: Tensor, steps: Tensor) -> Tensor:
    """A step is an offset along the box's own axes, three logarithms of stretches, and a turn."""
    centers = boxes[..., :3] + turned(steps[..., :3], boxes[..., 6])
    sizes = boxes[..., 3:6] * steps[..., 3:6].clamp(-MOST_LOG_STRETCH, MOST_LOG_STRETCH).exp()
    return torch.cat([centers, sizes, boxes[..., 6:] + steps[..., 6:]], dim=2)


def steps_between(boxes: Tensor, goals: Tensor) -> Tensor:
    offsets = turned(goals[..., :3] - boxes[..., :3], -boxes[..., 6])
    stretches = (goals[..., 3:6].clamp(min=1e-3) / boxes[..., 3:6]).log()
    return torch.cat([offsets, stretches, goals[..., 6:] - boxes[..., 6:]], dim=2)


def decode(output: STDOutput, config: STDConfig) -> Proposals:
    """They rank by the class's score times the predicted IoU."""
    scores = output.class_logits.sigmoid()
    objectness = scores.amax(2) * output.overlap_logits[..., 0].sigmoid()
    boxes = corrected(output.proposals, output.corrections)
    return Proposals(boxes, objectness, output.class_logits.softmax(2))
