"""From a model's id and a weights file to something that can run."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from boxwright_core.engine.classifier import Classifier
from boxwright_core.engine.detector import Detector
from boxwright_core.engine.segmenters import PartSegmenter, SceneSegmenter
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.downloads import Published, download
from boxwright_core.models.family import Weights
from boxwright_core.models.table import Task, find_model
from boxwright_core.models.weights import read_weights, write_weights

Runnable = Detector | Classifier | PartSegmenter | SceneSegmenter
RUNNABLES: dict[Task, type[Runnable]] = {
    "detect": Detector,
    "classify": Classifier,
    "parts": PartSegmenter,
    "scene": SceneSegmenter,
}


def load_model(
    model_id: str | None,
    weights: str | Path | None = None,
    device: str = "auto",
    settings: Mapping[str, object] | None = None,
) -> Runnable:
    """`weights` is the name of installed weights or a file. That or the id may be left out."""
    model = None if model_id is None else find_model(model_id)
    if weights is None and model is None:
        raise BoxwrightError("name a model or its weights")
    path = locate_weights(model.default_weights if model and weights is None else weights or "")
    settings = dict(settings or {})
    precision = str(settings.pop("precision", "float32")).lower()
    found = read_weights(path, settings)
    if model is not None and found.card.model != model.id:
        raise BoxwrightError(f"cannot load {path}: it is for {found.card.model}, not {model.id}")
    return runnable(found, device, f"{found.card.model}:{path.stem}", precision)


def runnable(weights: Weights, device: str, name: str = "", precision: str = "float32") -> Runnable:
    return RUNNABLES[find_model(weights.card.model).task](weights, device, name, precision)


def install(entry: Published, report: Callable[[float], None]) -> Path:
    """Download a published checkpoint, and keep it among the user's weights."""
    if entry.path.exists():
        raise BoxwrightError(f"{entry.name} is installed already, as {entry.path}")
    with TemporaryDirectory() as folder:
        download(entry, fetched := Path(folder, f"{entry.name}.pth"), report)
        settings = {"heading": entry.heading, **entry.settings}
        write_weights(read_weights(fetched, settings), entry.path)
    return entry.path
