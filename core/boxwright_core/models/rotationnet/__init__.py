"""RotationNet."""

from boxwright_core.models.cards import InputSpec
from boxwright_core.models.family import Family
from boxwright_core.models.rotationnet import network, stages

FAMILY = Family(
    network=network.RotationNet,
    decode=network.decode,
    stages=stages.stages,
    loss=network.loss,
    new_config=network.RotationNetConfig(),
    new_input=InputSpec(1024, features=("size",)),
    own_fronts=network.own_fronts,
)
