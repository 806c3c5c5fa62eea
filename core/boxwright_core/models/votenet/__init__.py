"""VoteNet."""

from boxwright_core.models.family import Family
from boxwright_core.models.votenet import config, decoding, loss, network, original, recipe, stages

FAMILY = Family(
    config_type=config.VoteNetConfig,
    network=network.VoteNet,
    decode=decoding.decode,
    stages=stages.stages,
    loss=loss.loss,
    new_config=recipe.new_config,
    new_input=recipe.INPUT,
    new_suppression=recipe.SUPPRESSION,
    add_classes=recipe.add_classes,
    import_checkpoint=original.import_checkpoint,
)
