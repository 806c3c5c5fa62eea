"""Boxwright: 3D boxes on point clouds. These names are the public interface."""

from pathlib import Path
from typing import TYPE_CHECKING

from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import read_labels, write_labels
from boxwright_core.formats.scenes import read_scene
from boxwright_core.scene import Scene
from boxwright_core.trace import Trace

if TYPE_CHECKING:
    from boxwright_core.engine.detector import Detector

__all__ = [
    "Boxes",
    "BoxwrightError",
    "Scene",
    "Trace",
    "load_model",
    "read_labels",
    "read_scene",
    "write_labels",
]


def load_model(model: str, weights: str | Path | None = None, device: str = "auto") -> "Detector":
    """A detector, ready for `detect` and `trace`.

    `weights` is the name of installed weights or a file; by default, the bundled ones. `device` is
    `auto`, `cpu` or `cuda`.
    """
    from boxwright_core.engine import detector  # torch takes seconds to import

    return detector.load_model(model, weights, device)
