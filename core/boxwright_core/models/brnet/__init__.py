"""BRNet."""

from boxwright_core.models import room_recipe
from boxwright_core.models.brnet import loss, network, published, stages
from boxwright_core.models.family import Family
from boxwright_core.models.set_abstraction import LevelSpec

FAMILY = Family(
    network=network.BRNet,
    decode=network.decode,
    stages=stages.stages,
    loss=loss.loss,
    new_config=network.BRNetConfig(
        backbone=room_recipe.BACKBONE,
        clusters=room_recipe.CLUSTERS,
        training_clusters=320,
        objective="overlap",
        revisit=LevelSpec(network.REPRESENTATIVES, 0.3, 6, (48, 32)),
        revisit_in_box_frame=True,
        least_size=0.02,
    ),
    new_input=room_recipe.INPUT,
    new_suppression=room_recipe.CLASSWISE_SUPPRESSION,
    import_checkpoint=published.import_checkpoint,
)
