"""PointNet and PointNet++, each for objects, their parts and scenes."""

from typing import Any

from msgspec.structs import replace

from boxwright_core.class_sets import SCANNET
from boxwright_core.models import room_recipe
from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.cards import InputSpec
from boxwright_core.models.family import Family, Opinions
from boxwright_core.models.pointnet import nested, plain, published
from boxwright_core.models.set_abstraction import level_of

CATEGORIES: dict[str, tuple[int, ...]] = dict.fromkeys((*SCANNET, "dresser", "night_stand"), ())
OBJECT = InputSpec(512, features=("size", "elevation"))
OBJECT_OF_A_KIND = InputSpec(512, features=("xyz", "size", "category"), categories=CATEGORIES)


def _plain(spec: InputSpec, *, per_point: bool) -> Family[Any, Any, Opinions]:
    config = plain.PointNetConfig(
        input_features=spec.feature_count,
        widths=(48, 96, 256),
        head=(96, 64) if per_point else (256, 128),
        transform_widths=(32, 64),
        transform_head=(64,),
        per_point=per_point,
    )
    return Family(
        network=plain.PointNet,
        decode=plain.decode,
        stages=plain.stages,
        loss=plain.loss,
        new_config=config,
        new_input=spec,
        import_checkpoint=published.import_pointnet,
    )


def _nested(spec: InputSpec, backbone: BackboneSpec, *head: int) -> Family[Any, Any, Opinions]:
    config = nested.PointNet2Config(0, replace(backbone, input_features=spec.feature_count), head)
    return Family(
        network=nested.PointNet2,
        decode=nested.decode,
        stages=nested.stages,
        loss=nested.loss,
        new_config=config,
        new_input=spec,
        import_checkpoint=published.import_pointnet2,
    )


_SINGLE_SCALE = BackboneSpec(
    (level_of(128, (0.25, 16, (32, 64))), level_of(32, (0.55, 16, (96, 128)))),
    propagations=(),
    summary=(192, 384),
)
_MULTI_SCALE = replace(
    _SINGLE_SCALE,
    levels=(
        level_of(128, (0.15, 8, (16, 32)), (0.35, 16, (32, 64))),
        level_of(32, (0.4, 12, (64, 64)), (0.8, 20, (64, 128))),
    ),
)

POINTNET = _plain(OBJECT, per_point=False)
POINTNET_PARTS = _plain(OBJECT_OF_A_KIND, per_point=True)
POINTNET_SCENE = _plain(replace(room_recipe.INPUT, points=512, block=1.5), per_point=True)
POINTNET2_SSG = _nested(OBJECT, _SINGLE_SCALE, 256, 128)
POINTNET2_MSG = _nested(OBJECT, _MULTI_SCALE, 256, 128)
POINTNET2_PARTS = _nested(
    OBJECT_OF_A_KIND, replace(_MULTI_SCALE, propagations=((192,), (128,), (64,))), 64
)
POINTNET2_SCENE = _nested(
    replace(room_recipe.INPUT, points=12_288, block=12.0),
    replace(room_recipe.BACKBONE, propagations=(*room_recipe.BACKBONE.propagations, (128,), (48,))),
)
