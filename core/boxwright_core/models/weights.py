"""Weights files: Boxwright's own safetensors, and the original authors' checkpoints."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch
from torch import nn

from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, refusing, write_atomically
from boxwright_core.models.cards import METADATA_KEY, SUFFIX, Card, read_card
from boxwright_core.models.family import Weights
from boxwright_core.models.table import Model, find_model


def read_weights(path: Path, model: Model) -> Weights:
    """Runs no code from the file, and checks that the tensors fit the card."""
    card = read_card(path) if path.suffix.lower() == SUFFIX else None
    with refusing(path, "load"), parsing("weights file"):
        if card is None:
            weights = model.family().import_checkpoint(_read_checkpoint(path))
        elif card.model == model.id:
            weights = Weights(card, safetensors.torch.load_file(path))
        else:
            raise BoxwrightError(f"it is for {card.model}, not {model.id}")
        _check_fit(weights)
    return weights


def write_weights(weights: Weights, path: Path) -> None:
    tensors = {key: tensor.detach().cpu().contiguous() for key, tensor in weights.tensors.items()}
    metadata = {METADATA_KEY: msgspec.json.encode(weights.card).decode()}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def config_of(card: Card) -> Any:
    return msgspec.convert(card.architecture, find_model(card.model).family().config_type)


def build_network(weights: Weights) -> nn.Module:
    network = find_model(weights.card.model).family().network(config_of(weights.card))
    network.load_state_dict(weights.tensors)
    return network


def _read_checkpoint(path: Path) -> Mapping[str, object]:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise BoxwrightError("it is not a checkpoint of only tensors and plain data") from error
    if not isinstance(checkpoint, Mapping):
        raise BoxwrightError("it holds no named tensors")
    return checkpoint


def _check_fit(weights: Weights) -> None:
    with torch.device("meta"):  # shapes only, however large a network the card claims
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
