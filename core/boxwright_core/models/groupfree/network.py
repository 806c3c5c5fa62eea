"""Group-Free-3D (Liu, Zhang, Cao, Hu and Tong, 2021): attention decides which points matter."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from boxwright_core.models.affine import working_type
from boxwright_core.models.backbone import Backbone, Lap, Seeds, no_lap, prefix
from boxwright_core.models.box_head import Head, boxes_of, signed_sizes
from boxwright_core.models.family import Proposals
from boxwright_core.models.groupfree.config import GroupFreeConfig
from boxwright_core.models.groupfree.decoder import DecoderLayer
from boxwright_core.models.layers import Dense, SharedMLP, best_survivors, constant, gather

SAME_CENTER = 0.05
FAINTEST_LOGIT = -16.0  # fainter weights would become denormal numbers, which are slow


class GroupFreeOutput(NamedTuple):
    seeds: Seeds
    seed_logits: Tensor
    """(B, S)"""
    picks: Tensor
    """(B, M) the seeds that are candidates."""
    origins: Tensor
    """(B, M, 3)"""
    heads: Head[Tensor]
    """(stages, B, M, ...): from the candidates, and then from each layer."""
    queries: list[Tensor]
    attentions: list[Tensor]
    """For each layer, (B, M, S) weights on the seeds, averaged over the heads."""


class GroupFree(nn.Module):
    def __init__(self, config: GroupFreeConfig) -> None:
        super().__init__()
        self.config = config
        seed_width, width = config.backbone.seed_width, config.width
        self.backbone = Backbone(config.widened_backbone)
        self.scoring = SharedMLP((seed_width, width, width), 1)
        self.to_queries, self.to_keys = Dense(seed_width, width), Dense(seed_width, width)
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.layers))
        self.first_head = SharedMLP((seed_width, width, width), sum(config.head_widths))
        self.heads = nn.ModuleList(
            SharedMLP((width, width, width), sum(config.head_widths)) for _ in self.decoder
        )

    def forward(self, points: Tensor, lap: Lap = no_lap) -> GroupFreeOutput:
        seeds = self.backbone(points, lap)
        seed_logits = self.scoring(seeds.features)[..., 0]
        picks = self._candidates(seeds, seed_logits)
        origins, features = gather(seeds.xyz, picks), gather(seeds.features, picks)
        lap("candidates")
        outputs = [self.first_head(features)]
        lap("first-boxes")
        queries, keys, attentions = [self.to_queries(features)], self.to_keys(seeds.features), []
        biases = (self._locality(origins, origins), self._locality(origins, seeds.xyz))
        for layer, head in zip(self.decoder, self.heads, strict=True):
            before = self._split(outputs[-1].detach())
            boxes = torch.cat(
                [origins + before.center_offset, signed_sizes(before, self.config)], 2
            )
            query, attention = layer(queries[-1], boxes, keys, seeds.xyz, biases)
            queries.append(query)
            attentions.append(attention.detach().mean(1))
            outputs.append(head(query))
            lap(f"decoder-{len(attentions)}")
        heads = self._split(torch.stack(outputs))
        return GroupFreeOutput(seeds, seed_logits, picks, origins, heads, queries[1:], attentions)

    def _split(self, outputs: Tensor) -> Head[Tensor]:
        return Head(*outputs.split(self.config.head_widths, dim=-1))

    @torch.no_grad()
    def _candidates(self, seeds: Seeds, logits: Tensor) -> Tensor:
        count = self.config.candidates
        match self.config.sampling:
            case "fps":
                return prefix(logits, count)
            case "kps_nms" if not self.training:  # training wants several on each object
                centers = seeds.xyz + self._split(self.first_head(seeds.features)).center_offset
                return best_survivors(-_distances(centers, centers), logits, -SAME_CENTER, count)
            case _:
                return logits.topk(count).indices

    def _locality(self, asking: Tensor, asked: Tensor) -> Tensor | None:
        """Attention that starts out local is learnt in far fewer steps."""
        if not self.config.locality:
            return None
        slopes = constant(self.config.locality, asking.device)
        bias = _distances(asking, asked)[:, None] * -slopes[:, None, None]
        return bias.clamp_(min=FAINTEST_LOGIT).to(working_type(bias))


def _distances(first: Tensor, second: Tensor) -> Tensor:
    return torch.cdist(first, second, compute_mode="donot_use_mm_for_euclid_dist")


def decode_stages(output: GroupFreeOutput, config: GroupFreeConfig) -> Proposals:
    """With a leading axis for the stages."""
    heads = output.heads
    boxes = boxes_of(heads, output.origins, config)
    return Proposals(boxes, heads.objectness[..., 0].sigmoid(), heads.class_logits.softmax(3))


def decode(output: GroupFreeOutput, config: GroupFreeConfig) -> Proposals:
    """The last stages' proposals, one stage after another."""
    pooled = (part[-config.pooled_layers :] for part in decode_stages(output, config))
    return Proposals(*(part.transpose(0, 1).flatten(1, 2) for part in pooled))
