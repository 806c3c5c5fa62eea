"""Checkpoints of yanx27/Pointnet_Pointnet2_pytorch.

Its networks order and scale their channels otherwise. That is undone in the weights.
"""

import itertools
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from boxwright_core import class_sets
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.cards import Card, Feature, InputSpec
from boxwright_core.models.family import Checkpoint, Tensors, Weights
from boxwright_core.models.pointnet.nested import PointNet2Config
from boxwright_core.models.pointnet.plain import PointNetConfig
from boxwright_core.models.renaming import renamed
from boxwright_core.models.set_abstraction import LevelSpec, level_of

Balls = Sequence[tuple[int, Sequence[tuple[float, int]]]]
"""For each level, its centres and each scale's radius and neighbours, which no shape shows."""

SINGLE_SCALE: Balls = ((512, [(0.2, 32)]), (128, [(0.4, 64)]))
MULTI_SCALE: Balls = (
    (512, [(0.1, 16), (0.2, 32), (0.4, 128)]),
    (128, [(0.2, 32), (0.4, 64), (0.8, 128)]),
)
MULTI_SCALE_PARTS: Balls = (
    (512, [(0.1, 32), (0.2, 64), (0.4, 128)]),
    (128, [(0.4, 64), (0.8, 128)]),
)
SCENES: Balls = [(1024 // 4**level, [(0.1 * 2**level, 32)]) for level in range(4)]
BLOCKS = InputSpec(4096, features=("colors", "place"), block=1.0)

HEAD = (
    (r"^(fc3|conv4)\.", "head.output."),
    (r"^(?:fc|conv)(\d)", r"head.blocks.{\1}.linear"),
    (r"^bn(\d)", r"head.blocks.{\1}.norm"),
)
POINTNET = (
    *HEAD,
    (r"stn\.conv(\d)", r"stn.each.blocks.{\1}.linear"),
    (r"stn\.bn([123])", r"stn.each.blocks.{\1}.norm"),
    (r"stn\.fc3", "stn.head.output"),
    (r"stn\.fc(\d)", r"stn.head.blocks.{\1}.linear"),
    (r"stn\.bn4", "stn.head.blocks.0.norm"),
    (r"stn\.bn5", "stn.head.blocks.1.norm"),
    (r"^feat\.stn", "input_transform"),
    (r"^feat\.fstn", "feature_transform"),
    (r"^feat\.conv(\d)", r"feat.\1.linear"),
    (r"^feat\.bn(\d)", r"feat.\1.norm"),
    (r"^feat\.1", "local.blocks.0"),
    (r"^feat\.2", "deep.blocks.0"),
    (r"^feat\.3", "deep.blocks.1"),
)
POINTNET2 = (
    (r"^conv2\.", "head.output."),
    *HEAD,
    (r"(?:mlp_convs|conv_blocks\.0)\.(\d)", r"blocks.\1.linear"),
    (r"(?:mlp_bns|bn_blocks\.0)\.(\d)", r"blocks.\1.norm"),
    (r"conv_blocks\.(\d)\.(\d)", r"wider.{\1}.blocks.\2.linear"),
    (r"bn_blocks\.(\d)\.(\d)", r"wider.{\1}.blocks.\2.norm"),
    (r"^sa(\d)", r"backbone.down.{\1}"),
)


def import_pointnet(checkpoint: Checkpoint) -> Weights:
    tensors = renamed(checkpoint.tensors, POINTNET)
    per_point, inputs = "conv4.bias" in checkpoint.tensors, _first(tensors, "local").shape[1] - 3
    spec = BLOCKS if per_point else _shapes(1024, has_normals=inputs > 0)
    classes = len(tensors["head.output.bias"])
    config = PointNetConfig(classes, inputs, head=_widths(tensors, "head"), per_point=per_point)
    return Weights(_card("pointnet-scene" if per_point else "pointnet", spec, config), tensors)


def import_pointnet2(checkpoint: Checkpoint) -> Weights:
    multi_scale = "sa1.conv_blocks.0.0.bias" in checkpoint.tensors
    steps = sum(f"fp{number}.mlp_convs.0.bias" in checkpoint.tensors for number in range(1, 5))
    upwards = [(f"^fp{steps - step}", f"backbone.up.{step}.mlp") for step in range(steps)]
    summary = [] if steps == len(SCENES) else [(r"^backbone\.down\.\{3\}", "backbone.summary")]
    tensors = renamed(checkpoint.tensors, (*POINTNET2, *upwards, *summary))
    inputs = _first(tensors, "backbone.down.0").shape[1] - 3
    model, balls, spec = _variant(steps, inputs, multi_scale)
    levels = (_level(tensors, n, *level, multi_scale, spec) for n, level in enumerate(balls))
    backbone = BackboneSpec(
        tuple(levels),
        tuple(_widths(tensors, f"backbone.up.{step}.mlp") for step in range(steps)),
        spec.feature_count,
        summary=_widths(tensors, "backbone.summary"),
        distance_power=2,
    )
    _reorder_propagations(tensors, backbone, len(spec.categories))
    config = PointNet2Config(len(tensors["head.output.bias"]), backbone, _widths(tensors, "head"))
    return Weights(_card(model, spec, config), tensors)


def _variant(propagations: int, inputs: int, multi_scale: bool) -> tuple[str, Balls, InputSpec]:
    """Which model it is, with its balls and its input."""
    if propagations == len(SCENES):
        return "pointnet2-scene", SCENES, replace(BLOCKS, features=("xyz", *BLOCKS.features))
    if propagations:
        spec = _shapes(2048, has_normals=inputs > 3)
        features: tuple[Feature, ...] = ("xyz", *spec.features, "category")
        spec = replace(spec, features=features, categories=class_sets.SHAPENET_PARTS_OF)
        return "pointnet2-parts", MULTI_SCALE_PARTS if multi_scale else SINGLE_SCALE, spec
    spec = _shapes(1024, has_normals=inputs > 0)
    if multi_scale:
        return "pointnet2-msg", MULTI_SCALE, spec
    return "pointnet2-ssg", SINGLE_SCALE, spec


def _level(
    tensors: Tensors,
    number: int,
    centers: int,
    balls: Sequence[tuple[float, int]],
    offsets_last: bool,
    spec: InputSpec,
) -> LevelSpec:
    """It also rewrites the first layers, for offsets that come first and are in radii."""
    scales = []
    for scale, (radius, neighbours) in enumerate(balls):
        name = f"backbone.down.{number}" + (f".wider.{scale - 1}" if scale else "")
        weight = _first(tensors, name).roll(3 * offsets_last, dims=1)
        unseen = weight.new_zeros(len(weight), 0 if number else len(spec.categories))
        tensors[_first_key(name)] = torch.cat(
            [weight[:, :3] * radius, weight[:, 3:], unseen], dim=1
        )
        closed = float(np.nextafter(np.float32(radius), np.float32(np.inf)))  # with its boundary
        scales.append((closed, neighbours, _widths(tensors, name)))
    return level_of(centers, *scales)


def _reorder_propagations(tensors: Tensors, backbone: BackboneSpec, categories: int) -> None:
    coarse = (backbone.level_widths[-1], *(widths[-1] for widths in backbone.propagations))
    for step, width in enumerate(coarse[:-1]):
        name = f"backbone.up.{step}.mlp"
        weight = _first(tensors, name)
        skip, spread = weight[:, :-width], weight[:, -width:]
        if step == len(coarse) - 2 and categories:  # the category, then xyz, then all the input
            kind, xyz, again, rest = skip.tensor_split(
                [categories, categories + 3, categories + 6], 1
            )
            skip = torch.cat([xyz + again, rest, kind], dim=1)
        elif step == len(coarse) - 2:
            skip = weight.new_zeros(len(weight), backbone.input_features)
        tensors[_first_key(name)] = torch.cat([spread, skip], dim=1)


def _first_key(name: str) -> str:
    return f"{name}.blocks.0.linear.weight"


def _first(tensors: Tensors, name: str) -> torch.Tensor:
    return tensors[_first_key(name)]


def _widths(tensors: Tensors, name: str) -> tuple[int, ...]:
    keys = (f"{name}.blocks.{number}.linear.weight" for number in itertools.count())
    return tuple(len(tensors[key]) for key in itertools.takewhile(tensors.__contains__, keys))


def _shapes(points: int, *, has_normals: bool) -> InputSpec:
    return InputSpec(points, features=("normals",) if has_normals else (), y_up=True)


def _card(model: str, spec: InputSpec, config: PointNetConfig | PointNet2Config) -> Card:
    classes: tuple[str, ...]
    data_set, classes = "ModelNet40", class_sets.MODELNET40
    if spec.block:
        data_set, classes = "S3DIS", class_sets.S3DIS
    elif spec.categories:
        data_set, classes = "ShapeNet", class_sets.SHAPENET_PARTS
    if len(classes) != config.classes:
        raise BoxwrightError(f"it has {config.classes} outputs, and {data_set} has {len(classes)}")
    return Card(
        model,
        classes,
        spec,
        msgspec.to_builtins(config),
        description=f"Original checkpoint for {data_set}",
        licence=f"Subject to the terms of {data_set}",
    )
