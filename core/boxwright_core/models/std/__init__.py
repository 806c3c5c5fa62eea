"""STD, for outdoor LiDAR."""

from boxwright_core.models.backbone import BackboneSpec
from boxwright_core.models.cards import InputSpec, Suppression
from boxwright_core.models.family import Family
from boxwright_core.models.set_abstraction import level_of
from boxwright_core.models.std import config, loss, network, stages

POINTS = 4096  # above the ground, about half of what a KITTI frame has

FAMILY = Family(
    network=network.STD,
    decode=network.decode,
    stages=stages.stages,
    loss=loss.loss,
    new_config=config.STDConfig(
        backbone=BackboneSpec(
            levels=(
                level_of(1536, (0.3, 8, (16, 32)), (0.8, 16, (32, 48))),
                level_of(512, (1.0, 12, (64, 64)), (2.0, 16, (64, 96))),
                level_of(160, (2.0, 12, (96, 96)), (4.0, 16, (96, 128))),
                level_of(48, (4.0, 12, (96, 96)), (8.0, 16, (96, 128))),
            ),
            propagations=((160,), (160, 128), (128, 128), (64,)),
            radial=True,
            usual_points=POINTS,
        ),
        candidates=384,
        anchors=level_of(96, (2.0, 48, (64, 128)), (1.0, 24, (48, 64))),
        training_anchors=64,
        proposals=40,
        training_proposals=32,
        voxel_points=4,
        voxel_widths=(32, 24),
        head_width=192,
        positive_above=0.45,
        negative_below=0.3,
    ),
    new_input=InputSpec(POINTS, floor="terrain"),
    new_suppression=Suppression(min_points=1, max_overlap=0.1, birds_eye=True),
)
