"""Boxwright: 3D boxes on point clouds. These names are the public interface."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from threading import Event
from typing import Any

from numpy.typing import ArrayLike

from boxwright_core.batch.job import Job, Progress, Recipe, Summary
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import read_labels, write_labels
from boxwright_core.formats.scenes import read_scene
from boxwright_core.formats.traces import write_stage, write_trace
from boxwright_core.scene import Scene
from boxwright_core.trace import Trace

__all__ = [
    "Boxes",
    "BoxwrightError",
    "Scene",
    "Trace",
    "detect_folder",
    "fit_box",
    "load_model",
    "read_labels",
    "read_scene",
    "write_labels",
    "write_stage",
    "write_trace",
]


def load_model(
    model: str, weights: str | Path | None = None, device: str = "auto", **settings: object
) -> Any:
    """A detector, a classifier or a segmenter, ready for `detect`, `classify` or `segment`.

    `weights` is the name of installed weights or a file; by default, the bundled ones. `device` is
    `auto`, `cpu` or `cuda`. `settings` are the model's own, such as Group-Free's `candidates`.
    """
    from boxwright_core.engine import loading  # torch takes seconds to import

    return loading.load_model(model, weights, device, settings)


def fit_box(scene: Scene, point: ArrayLike, label: str | None = None) -> Boxes:
    """A tight box on the object at `point`, as `Boxes` of length 1, with `label` or a likely class.

    The first call on a scene runs the bundled detector, and later ones reuse what it found.
    """
    from boxwright_core.fitting.fitter import fitter_for  # torch takes seconds to import

    return fitter_for(scene).fit(point, label)


def detect_folder(
    scans: str | Path | Iterable[str | Path],
    out: str | Path,
    model: str | None = None,
    weights: str | Path | None = None,
    *,
    format: str = "boxwright",
    min_score: float | None = None,
    device: str = "auto",
    overwrite: bool = False,
    cluster: str | None = None,
    reading: Mapping[str, Any] | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    cancelled: Event | None = None,
    **settings: object,
) -> Summary:
    """Write a label file for each scan in and below folders, as `boxwright detect` does.

    A scan that fails does not stop the rest: see the summary's `failures`. `reading` is what
    `read_scene` is to be told, and `cluster` is the address of a Ray cluster.
    """
    from boxwright_core.batch.run import run_batch

    inputs = [Path(scans)] if isinstance(scans, str | Path) else list(map(Path, scans))
    recipe = Recipe.of(model, weights, settings, min_score, device)
    job = Job(inputs, Path(out), recipe, format, overwrite, cluster, lambda scan: reading or {})
    return run_batch(job, on_progress, cancelled)
