"""Group-Free-3D."""

from msgspec.structs import replace

from boxwright_core.models import room_recipe
from boxwright_core.models.family import Family
from boxwright_core.models.groupfree import config, loss, network, published, stages

FAMILY = Family(
    network=network.GroupFree,
    decode=network.decode,
    stages=stages.stages,
    loss=loss.loss,
    new_config=config.GroupFreeConfig(
        backbone=room_recipe.BACKBONE,
        sampling="kps_nms",
        pooled_layers=2,
        width=128,
        heads=4,
        feedforward=256,
        dropout=0.0,
        locality=(8.0, 4.0, 2.0, 1.0),
        objective="overlap",
        loss=config.LossSettings(seed_weight=10.0, center_delta=0.3, size_delta=0.3),
    ),
    new_input=replace(room_recipe.INPUT, centered=True),
    new_suppression=room_recipe.CLASSWISE_SUPPRESSION,
    import_checkpoint=published.import_checkpoint,
)
