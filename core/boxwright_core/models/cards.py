"""The card that travels inside a weights file, and where such files are kept. Needs no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import platformdirs
from safetensors import SafetensorError, safe_open

from boxwright_core.errors import BoxwrightError
from boxwright_resources import WEIGHTS_FOLDER

SUFFIX = ".safetensors"
METADATA_KEY = "boxwright"

Feature = Literal["height", "xyz", "normals", "size", "elevation", "category", "colors", "place"]


class InputSpec(msgspec.Struct, frozen=True):
    """What the weights expect of a scan that is in metres with z up."""

    points: int
    """Of a room, an object or a block. A sweep is taken whole, but learnt in such parts."""
    square_to_walls: bool = False
    centered: bool = False
    """The middle of the floor is put at the origin, for a network that sees absolute places."""
    floor: Literal["percentile", "plane", "terrain"] = "percentile"
    """Heights are above the lowest per cent, a plane that may lean, or ground that is left out."""
    features: tuple[Feature, ...] = ("height",)
    """The columns after x, y and z."""
    block: float | None = None
    """The side of the columns that a scene is segmented in."""
    y_up: bool = False
    """For objects, as ModelNet and ShapeNet have them."""
    categories: dict[str, tuple[int, ...]] = {}
    """The kinds of object that a part segmenter can be told of, and any limit on their parts."""

    @property
    def feature_count(self) -> int:
        widths = {"height": 1, "size": 1, "elevation": 2, "category": len(self.categories)}
        return sum(widths.get(feature, 3) for feature in self.features)


class Suppression(msgspec.Struct, frozen=True):
    """How proposals become detections."""

    min_score: float = 0.3
    min_points: int = 5
    max_overlap: float = 0.25
    max_overlap_across_classes: float | None = None
    """If given, `max_overlap` holds within a class, and this then settles an object's class."""
    by_bounds: bool = False
    """Compare the axis-aligned boxes round the boxes, as the original code does."""
    min_objectness: float = 0.05
    """For the papers' protocol of scoring."""
    birds_eye: bool = False
    """Compare only the footprints."""
    min_thickness: float = 0.0
    """Thinner boxes are compared as if this thick: two of one door may not even touch."""
    merge: bool = False
    """A survivor is averaged with the proposals that overlap it."""


class Card(msgspec.Struct, frozen=True):
    model: str
    classes: tuple[str, ...]
    input: InputSpec
    architecture: dict[str, Any]
    suppression: Suppression = Suppression()
    description: str = ""
    licence: str = ""
    recipe: dict[str, Any] = {}
    version: Literal[1] = 1


class Setting(NamedTuple):
    value: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class InstalledWeights:
    path: Path
    card: Card

    @property
    def name(self) -> str:
        return self.path.stem


def read_card(path: Path) -> Card:
    try:
        with safe_open(path, framework="numpy") as file:
            text = (file.metadata() or {})[METADATA_KEY]
        return msgspec.json.decode(text, type=Card)
    except KeyError as error:
        raise BoxwrightError(f"{path} has no Boxwright model card") from error
    except (OSError, SafetensorError, msgspec.DecodeError) as error:
        raise BoxwrightError(f"{path} is not a readable weights file: {error}") from error


def user_weights_folder() -> Path:
    return platformdirs.user_data_path("boxwright") / "weights"


def installed_weights(model: str | None = None) -> list[InstalledWeights]:
    """The bundled weights, then the user's. A damaged file is left out, and refused if named."""
    found = []
    for path in _installed_paths():
        try:
            found.append(InstalledWeights(path, read_card(path)))
        except BoxwrightError:
            continue
    return [weights for weights in found if model in (None, weights.card.model)]


def locate_weights(name_or_path: str | Path) -> Path:
    by_name = {path.stem: path for path in reversed(_installed_paths())}
    path = by_name.get(name_or_path) if isinstance(name_or_path, str) else None
    path = path or Path(name_or_path)
    if not path.is_file():
        installed = ", ".join(sorted(by_name)) or "none"
        raise BoxwrightError(f"{path} is neither a file nor installed weights ({installed})")
    return path


def _installed_paths() -> list[Path]:
    folders = (WEIGHTS_FOLDER, user_weights_folder())
    return [path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))]
