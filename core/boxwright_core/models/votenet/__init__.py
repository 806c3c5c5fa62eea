"""VoteNet."""

from boxwright_core.models import room_recipe
from boxwright_core.models.family import Family
from boxwright_core.models.votenet import config, loss, network, published, stages

FAMILY = Family(
    network=network.VoteNet,
    decode=network.decode,
    stages=stages.stages,
    loss=loss.loss,
    new_config=config.VoteNetConfig(
        backbone=room_recipe.BACKBONE,
        clusters=room_recipe.CLUSTERS,
        training_clusters=320,
        objective="overlap",
    ),
    new_input=room_recipe.INPUT,
    new_suppression=room_recipe.SUPPRESSION,
    import_checkpoint=published.import_checkpoint,
)
