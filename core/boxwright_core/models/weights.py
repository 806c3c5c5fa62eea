"""Weights files: Boxwright's own safetensors, and the original authors' checkpoints."""

import re
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec
import safetensors.torch
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, refusing, write_atomically
from boxwright_core.models.cards import METADATA_KEY, SUFFIX, Card, Setting, read_card
from boxwright_core.models.checkpoints import import_checkpoint
from boxwright_core.models.family import Weights
from boxwright_core.models.table import NESTED_SETTINGS, find_model

FEWEST_POINTS, MOST_POINTS = 5000, 100_000


def read_weights(path: Path, settings: Mapping[str, object] | None = None) -> Weights:
    """Runs no code from the file, and checks that the tensors fit the card."""
    settings = dict(settings or {})
    card = read_card(path) if path.suffix.lower() == SUFFIX else None
    with refusing(path, "load"), parsing("weights file"):
        if card is None:
            weights = import_checkpoint(path, settings.pop("heading", None))
        else:
            weights = Weights(card, safetensors.torch.load_file(path))
        weights = weights._replace(card=with_settings(weights.card, settings))
        _check_fit(weights)
    return weights


def with_settings(card: Card, settings: Mapping[str, object]) -> Card:
    """A value may be text, as it is on the command line."""
    model = find_model(card.model)
    if unknown := settings.keys() - {*model.settings, *model.sizes}:
        known = ", ".join(model.settings + model.sizes) or "none"
        raise BoxwrightError(f"{model.id} has no setting {min(unknown)!r}; it has {known}")
    if "points" in settings:
        card = _with_points(card, settings["points"])
        settings = {name: value for name, value in settings.items() if name != "points"}
    lists = [name for name in settings if isinstance(card.architecture.get(name), list | tuple)]
    settings = {**settings, **{n: re.findall(r"[^\s,()[\]]+", str(settings[n])) for n in lists}}
    architecture = {**card.architecture, **settings}
    for name in settings.keys() & NESTED_SETTINGS.keys():
        part, field = NESTED_SETTINGS[name]
        architecture[part] = {**architecture[part], field: architecture.pop(name)}
    changed = msgspec.structs.replace(card, architecture=architecture)
    try:
        return msgspec.structs.replace(card, architecture=msgspec.to_builtins(config_of(changed)))
    except msgspec.ValidationError as error:
        raise BoxwrightError(f"a setting is not valid: {error}") from error


def _with_points(card: Card, value: object) -> Card:
    """The backbone's centres grow in proportion, so that its balls stay as full as it learnt."""
    if not str(value).isdecimal() or not FEWEST_POINTS <= int(str(value)) <= MOST_POINTS:
        raise BoxwrightError(f"points must be from {FEWEST_POINTS} to {MOST_POINTS}, not {value}")
    backbone = card.architecture["backbone"]
    backbone = backbone | {"usual_points": backbone.get("usual_points") or card.input.points}
    spec = msgspec.structs.replace(card.input, points=int(str(value)))
    architecture = card.architecture | {"backbone": backbone}
    return msgspec.structs.replace(card, input=spec, architecture=architecture)


def settings_of(card: Card) -> dict[str, Setting]:
    config, found = config_of(card), {}
    for name in find_model(card.model).settings:
        path = NESTED_SETTINGS.get(name, (name,))
        kind = get_type_hints(type(config)).get(name)
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        value = card.input.points if name == "points" else reduce(getattr, path, config)
        found[name] = Setting(str(value), tuple(map(str, choices)))
    return found


def write_weights(weights: Weights, path: Path) -> None:
    tensors = {key: tensor.detach().cpu().contiguous() for key, tensor in weights.tensors.items()}
    metadata = {METADATA_KEY: msgspec.json.encode(weights.card).decode()}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def config_of(card: Card) -> Any:
    config_type = type(find_model(card.model).family().new_config)
    return msgspec.convert(card.architecture, config_type, strict=False)


def build_network(weights: Weights) -> nn.Module:
    network = find_model(weights.card.model).family().network(config_of(weights.card))
    network.load_state_dict(weights.tensors)
    return network


class _Unfilled(TorchFunctionMode):
    """Leaves out starting values: to draw them, even on the meta device, imports all of SymPy."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == nn.init.__name__:
            return kwargs["tensor"]
        return func(*args, **kwargs or {})


def _check_fit(weights: Weights) -> None:
    with torch.device("meta"), _Unfilled():  # shapes only, however large a network the card claims
        network = find_model(weights.card.model).family().network(config_of(weights.card))
    for key, expected in network.state_dict().items():
        if key not in weights.tensors:
            raise BoxwrightError(f"it lacks the tensor {key}")
        tensor = weights.tensors[key]
        if tensor.shape != expected.shape:
            found, wanted = tuple(tensor.shape), tuple(expected.shape)
            raise BoxwrightError(f"its tensor {key} has the shape {found}, not {wanted}")
        if not tensor.isfinite().all():
            raise BoxwrightError(f"its tensor {key} is not finite")
    if surplus := weights.tensors.keys() - network.state_dict().keys():
        raise BoxwrightError(f"it has an unknown tensor, {min(surplus)}")
