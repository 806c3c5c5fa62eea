"""The models that Boxwright has. Reading this table imports no torch."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from boxwright_core.errors import BoxwrightError

if TYPE_CHECKING:
    from boxwright_core.models.family import Family


@dataclass(frozen=True)
class Model:
    id: str
    title: str
    module: str
    """Holds the model's `FAMILY`."""
    default_weights: str

    def family(self) -> "Family[Any, Any]":
        family: Family[Any, Any] = import_module(self.module).FAMILY
        return family


MODELS = (Model("votenet", "VoteNet", "boxwright_core.models.votenet", "votenet-rooms"),)


def find_model(model_id: str) -> Model:
    for model in MODELS:
        if model.id == model_id.lower():
            return model
    known = ", ".join(model.id for model in MODELS)
    raise BoxwrightError(f"there is no model {model_id!r}; choose from {known}")
