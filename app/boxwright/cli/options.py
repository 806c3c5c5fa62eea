"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from boxwright.cli import console
from boxwright_core.boxes import Boxes
from boxwright_core.engine.choosing import Chooser
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import LabelFile, import_labels
from boxwright_core.formats.scenes import read_scene, read_to_look_at
from boxwright_core.frame.finding import FrameChoices
from boxwright_core.frame.units import METRES
from boxwright_core.models.table import Task
from boxwright_core.scene import Scene
from boxwright_core.transforms import AXES

Model = Annotated[
    str | None,
    typer.Option(help="An id from `boxwright models`.", show_default="to suit the weights or scan"),
]
Weights = Annotated[
    str | None,
    typer.Option(
        help="A name from `boxwright models`, or a file.", show_default="the bundled ones"
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. May be repeated."),
]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
Scan = Annotated[Path, typer.Argument(help="A scan.")]
LabelledFolder = Annotated[Path, typer.Argument(help="A folder of scans with labels.")]
Labels = Annotated[
    Path | None, typer.Option(help="The folder of labels, if they are not with the scans.")
]
LabelFormat = Annotated[
    str | None, typer.Option("--format", help="Which are the labels, where a scan has several.")
]
MinScore = Annotated[
    float | None, typer.Option(min=0, max=1, help="Keep only boxes that score this or more.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_of_scan = partial(typer.Option, show_default="worked out", rich_help_panel="How to read a scan")
Columns = Annotated[int | None, _of_scan(help="The floats a point in a .bin file.")]
Units = Annotated[str | None, _of_scan(help=f"One of: {', '.join(METRES)}.")]
Up = Annotated[str | None, _of_scan(help=f"The up axis: {', '.join(AXES)}.")]
Level = Annotated[bool | None, _of_scan("--level/--no-level", help="Take out the tilt.")]
Floor = Annotated[float | None, _of_scan(help="The floor's coordinate along the up axis.")]
Walls = Annotated[float | None, _of_scan(help="The direction of the walls, in degrees.")]


def reader(columns: int | None, *, whole: bool = True, **frame: Any) -> Callable[[Path], Scene]:
    return partial(read_scene if whole else read_to_look_at, **reading(columns, **frame))


def reading(columns: int | None, **frame: Any) -> dict[str, Any]:
    FrameChoices().changed(**frame)  # refuses a bad value once, and not for each scan
    return {"columns": columns, **frame}


def boxes(labels: Path | None, label_format: str | None, scan: Path) -> Boxes | None:
    if labels is None:
        return None
    imported = import_labels(LabelFile(labels, scan), label_format, usual=True)
    for note in imported.notes:
        console.note(f"{labels}: {note}")
    return imported.document.boxes()


def chooser(
    tasks: tuple[Task, ...], model: Model, weights: Weights, device: str, pairs: Settings
) -> Chooser:
    return Chooser(tasks, model, weights, device, settings(pairs), console.note)


def settings(pairs: list[str] | None) -> dict[str, object]:
    if unpaired := [pair for pair in pairs or () if "=" not in pair]:
        raise BoxwrightError(f"--set takes NAME=VALUE, not {unpaired[0]!r}")
    split = (pair.split("=", 1) for pair in pairs or ())
    return {name.strip().replace("-", "_"): value.strip() for name, value in split}
