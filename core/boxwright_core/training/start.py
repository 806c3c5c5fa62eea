"""The weights that a training run starts from."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec
import numpy as np
import torch

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.cards import Card
from boxwright_core.models.family import Weights
from boxwright_core.models.table import Model
from boxwright_core.models.weights import config_of

SMALLEST_TEMPLATE = 0.1  # sizes are learnt as ratios to a template, so none may be near zero


def starting_weights(
    model: Model, labels: Iterable[Boxes], base: Weights | None, seed: int
) -> Weights:
    """A new network for the classes in `labels`, or `base` with those that it lacks."""
    family, sizes = model.family(), _mean_sizes(labels)
    if not sizes:
        raise BoxwrightError("the labels hold no boxes to learn from")
    known = () if base is None else base.card.classes
    new = tuple(name for name in sizes if class_key(name) not in map(class_key, known))
    templates = np.reshape([sizes[name] for name in new], (-1, 3))
    if base is None:
        config = family.new_config(templates)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            tensors = family.network(config).state_dict()
        card = Card(model.id, new, family.new_input, {}, family.new_suppression)
    else:
        config, tensors = family.add_classes(config_of(base.card), base.tensors, templates)
        card = base.card
    architecture = msgspec.to_builtins(config)
    card = msgspec.structs.replace(card, classes=known + new, architecture=architecture)
    return Weights(card, tensors)


def _mean_sizes(labels: Iterable[Boxes]) -> dict[str, Floats]:
    """By each class's first spelling, in alphabetical order."""
    spellings: dict[str, str] = {}
    sizes: dict[str, list[Floats]] = defaultdict(list)
    for boxes in labels:
        for name, size in zip(boxes.labels, boxes.sizes, strict=True):
            sizes[spellings.setdefault(class_key(name), name)].append(size)
    return {
        name: np.maximum(np.mean(sizes[name], axis=0), SMALLEST_TEMPLATE)
        for name in sorted(sizes, key=class_key)
    }
