"""The weights that a training run starts from."""

from collections.abc import Mapping

import msgspec
import numpy as np
import torch
from torch import Tensor

from boxwright_core.arrays import Floats
from boxwright_core.boxes import class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.cards import Card
from boxwright_core.models.family import Architecture, Tensors, Weights
from boxwright_core.models.table import Model
from boxwright_core.models.weights import config_of, with_settings


def starting_weights(
    model: Model,
    sizes: Mapping[str, Floats],
    base: Weights | None,
    settings: Mapping[str, object],
    seed: int,
) -> Weights:
    """A network for the classes of `sizes`, and for any others that `base` knows.

    Weights of another model lend the layers that both have, which is its backbone and more.
    """
    if not sizes:
        raise BoxwrightError("the labels hold nothing to learn from")
    family, continued = model.family(), base is not None and base.card.model == model.id
    architecture = msgspec.to_builtins(family.new_config)
    card = Card(model.id, (), family.new_input, architecture, family.new_suppression)
    card = with_settings(base.card if base and continued else card, settings)
    known = set(map(class_key, card.classes))
    new = tuple(name for name in sizes if class_key(name) not in known)
    old_config = config_of(card)
    config = old_config.with_classes(np.reshape([sizes[name] for name in new], (-1, 3)))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tensors = family.network(config).state_dict()
    if base is not None:
        given = _grown(base, old_config, config, len(new), tensors) if continued else base.tensors
        fitting = {k: t for k, t in given.items() if k in tensors and t.shape == tensors[k].shape}
        needed = (key for key in tensors if continued or key.startswith("backbone.down"))
        if not fitting or not fitting.keys() >= set(needed):
            raise BoxwrightError(f"the {base.card.model} weights do not fit this {model.title}")
        tensors |= fitting
    architecture = msgspec.to_builtins(config)
    card = msgspec.structs.replace(card, classes=card.classes + new, architecture=architecture)
    return Weights(card, tensors)


def _grown(
    base: Weights, old: Architecture, new: Architecture, added: int, like: Tensors
) -> Tensors:
    """The outputs for new classes start from zero weights, and the old ones keep theirs."""
    tensors, classes = base.tensors, len(base.card.classes)

    def grown(tensor: Tensor) -> Tensor:
        parts = zip(tensor.split(list(old.class_outputs)), new.class_outputs, strict=True)
        spare = tensor.shape[1:]
        return torch.cat(
            [torch.cat([p, p.new_zeros(width - len(p), *spare)]) for p, width in parts]
        )

    def fitted(tensor: Tensor, wanted: Tensor) -> Tensor:
        rows = (*tensor.shape[:1], *wanted.shape[:1])
        if rows == (sum(old.class_outputs), sum(new.class_outputs)):
            return grown(tensor)
        if rows == (classes, classes + added) and tensor.shape[1:] == wanted.shape[1:]:
            return torch.cat([tensor, wanted[classes:]])
        return tensor

    return {key: fitted(tensor, like[key]) for key, tensor in tensors.items() if key in like}
