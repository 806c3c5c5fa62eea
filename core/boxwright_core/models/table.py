"""The models that Boxwright has. Reading this table imports no torch."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from boxwright_core.errors import row_named
from boxwright_core.frame.units import Place

if TYPE_CHECKING:
    from boxwright_core.models.family import Family

Task = Literal["detect", "classify", "parts", "scene"]


@dataclass(frozen=True)
class Model:
    id: str
    title: str
    task: Task
    source: str
    """The package in `boxwright_core.models`, and the name of the `Family` in it."""
    place: Place = "rooms"
    """What the bundled weights were trained on."""
    settings: tuple[str, ...] = ()
    """The fields of the architecture that a user may set."""
    sizes: tuple[str, ...] = ()
    """Those that can only be set for training from the start."""
    mark: str = ""
    """A pattern that a key matches if the family can import a checkpoint. The last row wins."""
    schedule: tuple[int, int] = (15_000, 6)
    """The steps and the batch size of training from nothing."""

    @property
    def default_weights(self) -> str:
        return f"{self.id}-{self.place}"

    def family(self) -> "Family[Any, Any, Any]":
        package, name = self.source.split(":")
        family: Family[Any, Any, Any] = getattr(import_module(f"{__package__}.{package}"), name)
        return family


NESTED_SETTINGS = {
    "cluster_radius": ("clusters", "radius"),
    "cluster_count": ("clusters", "centers"),
}

MODELS = (
    Model(
        "votenet",
        "VoteNet",
        "detect",
        "votenet:FAMILY",
        settings=("cluster_sampling", "cluster_radius", "cluster_count", "points"),
        mark=r"vgen\.|vote_module",
    ),
    Model(
        "brnet",
        "BRNet",
        "detect",
        "brnet:FAMILY",
        settings=("cluster_sampling", "cluster_radius", "cluster_count", "points"),
        mark="seed_aggregation",
    ),
    Model(
        "groupfree",
        "Group-Free-3D",
        "detect",
        "groupfree:FAMILY",
        settings=("sampling", "candidates", "pooled_layers", "points"),
        sizes=("layers", "backbone_width"),
        mark="decoder_query_proj",
    ),
    Model("std", "STD", "detect", "std:FAMILY", "streets", ("proposals",), schedule=(7500, 8)),
    Model(
        "pointnet",
        "PointNet",
        "classify",
        "pointnet:POINTNET",
        mark=r"^feat\.stn",
        schedule=(3000, 32),
    ),
    Model(
        "pointnet2-msg",
        "PointNet++ multi-scale",
        "classify",
        "pointnet:POINTNET2_MSG",
        schedule=(7000, 32),
    ),
    Model(
        "pointnet2-ssg",
        "PointNet++ single-scale",
        "classify",
        "pointnet:POINTNET2_SSG",
        mark=r"^sa1\.",
        schedule=(3000, 32),
    ),
    Model(
        "rotationnet",
        "RotationNet",
        "classify",
        "rotationnet:FAMILY",
        settings=("views",),
        sizes=("case",),
        schedule=(6000, 32),
    ),
    Model(
        "pointnet2-parts", "PointNet++", "parts", "pointnet:POINTNET2_PARTS", schedule=(3000, 16)
    ),
    Model("pointnet-parts", "PointNet", "parts", "pointnet:POINTNET_PARTS", schedule=(3000, 16)),
    Model("pointnet2-scene", "PointNet++", "scene", "pointnet:POINTNET2_SCENE", schedule=(1200, 4)),
    Model("pointnet-scene", "PointNet", "scene", "pointnet:POINTNET_SCENE", schedule=(3000, 24)),
)


def models_for(task: Task) -> tuple[Model, ...]:
    return tuple(model for model in MODELS if model.task == task)


def usual_model(task: Task, place: Place) -> Model:
    """The first for the task, and if possible for the place."""
    return min(models_for(task), key=lambda model: model.place != place)


def find_model(model_id: str) -> Model:
    return row_named(model_id, {model.id: model for model in MODELS}, "model")
