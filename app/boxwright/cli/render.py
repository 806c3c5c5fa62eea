"""`boxwright render`"""

from pathlib import Path
from typing import Annotated, Any, get_args

import numpy as np
import typer

from boxwright.cli import console, options
from boxwright_core.boxes import Boxes, class_indices
from boxwright_core.errors import BoxwrightError
from boxwright_core.explaining.ancestry import ancestry
from boxwright_core.files import refusing
from boxwright_core.models.table import Task, find_model
from boxwright_core.scene import Scene
from boxwright_core.trace import ClassScores, Trace


def render(
    scan: options.Scan,
    out: Annotated[
        Path,
        typer.Option(help="A picture (.png, .jpg), an animation (.gif, .webp), .npz or .ply."),
    ],
    stages: Annotated[
        str | None,
        typer.Option(help="Keys, such as seeds,votes.", show_default="all; the last for a picture"),
    ] = None,
    box: Annotated[
        str | None,
        typer.Option(help="A class, or a number from 1: the box to explain, or to classify."),
    ] = None,
    labels: Annotated[Path | None, typer.Option(help="Boxes, for a model of one object.")] = None,
    label_format: options.LabelFormat = None,
    width: Annotated[int, typer.Option(help="In pixels.")] = 960,
    height: Annotated[int, typer.Option(help="Without the caption.")] = 600,
    azimuth: Annotated[float | None, typer.Option(help="Look from here, in degrees.")] = None,
    elevation: Annotated[float | None, typer.Option(min=-90, max=90)] = None,
    model: options.Model = None,
    weights: options.Weights = None,
    settings: options.Settings = None,
    device: options.Device = "auto",
    min_score: options.MinScore = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out.")] = False,
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
) -> None:
    """Save a model's stages as a picture, an animation or data. It needs no display."""
    from boxwright_core.formats.traces import write_stage, write_trace
    from boxwright_core.pictures import films, framing
    from boxwright_core.pictures.tableau import Showing

    suffix = out.suffix.lower()
    if suffix not in (".npz", ".ply"):
        films.check_picture(out, (width, height))
    if out.exists() and (not overwrite or out.resolve() == scan.resolve()):
        raise BoxwrightError(f"cannot write {out}: it exists; name another, or give --overwrite")
    scene = options.reader(columns, whole=False, units=units, up=up)(scan).surface
    loaded = options.chooser(get_args(Task), model, weights, device, settings).suiting(scene)
    given = options.boxes(labels, label_format, scan)
    with refusing(scan, "trace"):
        trace = _traced(loaded, scene, given, box, min_score)
    keys = _keys(trace, stages, suffix)
    if suffix == ".npz":
        write_trace(Trace(tuple(trace[key] for key in keys)), out)
    elif suffix == ".ply":
        write_stage(trace[keys[-1]], out)
    else:
        trace = trace.transformed(np.linalg.inv(scene.file_from_working))
        last, points, place = trace.stages[-1], scene.working_points, scene.frame.place
        camera, lit = framing.first_view(points, place, (width, height)), None
        camera.azimuth = camera.azimuth if azimuth is None else np.radians(azimuth)
        camera.elevation = camera.elevation if elevation is None else np.radians(elevation)
        camera.frame(points)
        task = find_model(loaded.card.model).task
        if box and task == "detect":
            lit = ancestry(trace, last.key, np.array([row := _row(trace.boxes, box)]))
            camera.close_in(trace.boxes[row].corners()[0], 1.7)
        elif labels and not isinstance(last.items, ClassScores):
            items = last.items
            camera.close_in(items.corners()[0] if isinstance(items, Boxes) else items.centers, 1.7)
        showing, heights = (
            Showing(trace, last.key, ancestry=lit),
            framing.usual_heights(points, place),
        )
        films.write_picture(out, scene, showing, keys, camera, heights)
    console.say(f"{out}: {', '.join(keys)}")


def _traced(
    model: Any, scene: Scene, boxes: Boxes | None, box: str | None, min_score: float | None
) -> Trace:
    task = find_model(model.card.model).task
    if task == "detect":
        trace: Trace = model.trace(scene, min_score)
    elif task == "scene" or boxes is None:
        trace = model.trace(scene)
    else:
        trace = model.trace(scene, boxes[_row(boxes, box or "1")])
    return trace


def _keys(trace: Trace, wanted: str | None, suffix: str) -> list[str]:
    known = [stage.key for stage in trace.stages]
    if wanted is None:
        return known if suffix in (".gif", ".webp", ".npz") else known[-1:]
    keys = wanted.lower().replace(",", " ").split()
    if not keys or not set(keys) <= set(known):
        raise BoxwrightError(f"there are no stages {wanted!r}; choose from {', '.join(known)}")
    if suffix == ".ply" and len(keys) > 1:
        raise BoxwrightError("a PLY holds one stage")
    return keys


def _row(boxes: Boxes, wanted: str) -> int:
    if wanted.isdecimal() and 1 <= int(wanted) <= len(boxes):
        return int(wanted) - 1
    if len(rows := np.flatnonzero(class_indices(boxes.labels, [wanted]) == 0)):
        return int(rows[0])
    there = ", ".join(dict.fromkeys(boxes.labels)) or "none"
    raise BoxwrightError(f"there is no box {wanted!r} among the {len(boxes)} ({there})")
