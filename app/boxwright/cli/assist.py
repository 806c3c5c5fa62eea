"""`boxwright classify` and `boxwright segment`"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from boxwright.cli import console, options
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import as_rgb, class_colour
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import write_atomically
from boxwright_core.formats.scenes.ply import encode_ply
from boxwright_core.models.table import find_model

NO_CLASS_COLOUR = "#444444"
BoxFile = Annotated[
    Path | None,
    typer.Option("--labels", help="A label file with the boxes.", show_default="the whole scan"),
]


def classify(
    scan: options.Scan,
    labels: BoxFile = None,
    label_format: options.LabelFormat = None,
    model: options.Model = None,
    weights: options.Weights = None,
    settings: options.Settings = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
) -> None:
    """Suggest a class for each box of a scan, and with RotationNet a front. No file is changed."""
    scene = options.reader(columns, units=units, up=up)(scan)
    given = options.boxes(labels, label_format, scan)
    chooser = options.chooser(("classify",), model, weights, device, settings)
    found: Boxes = chooser.suiting(scene).classify(scene, given)
    names = given.labels if given is not None else [scan.name]
    rows = list(zip(names, found.labels, found.scores.tolist(), found.rows().tolist(), strict=True))
    if as_json:
        console.say_json(
            [dict(zip(("given", "label", "score", "box"), r, strict=True)) for r in rows]
        )
    else:
        lines = ([a, b, f"{score:.0%}", f"{np.degrees(box[6]):.0f}°"] for a, b, score, box in rows)
        console.say_table(["object", "suggestion", "score", "yaw"], lines, numeric=True)


def segment(
    scan: options.Scan,
    out: Annotated[Path, typer.Option(help="A new PLY, coloured by class.")],
    labels: BoxFile = None,
    label_format: options.LabelFormat = None,
    model: options.Model = None,
    weights: options.Weights = None,
    device: options.Device = "auto",
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
) -> None:
    """Give each point a class or, with --labels, its part of the box that holds it."""
    if out.exists() or out.suffix.lower() != ".ply":
        raise BoxwrightError(f"cannot write {out}: name a .ply file that does not exist yet")
    scene = options.reader(columns, units=units, up=up)(scan)
    given = options.boxes(labels, label_format, scan)
    chooser = options.chooser(
        ("scene", "parts") if given is None else ("parts",), model, weights, device, None
    )
    segmenter = chooser.suiting(scene)
    of_parts = find_model(segmenter.card.model).task == "parts"
    found = segmenter.segment(scene, given) if of_parts else segmenter.segment(scene)
    colours = (*map(class_colour, found.classes), NO_CLASS_COLOUR)
    palette = np.array(list(map(as_rgb, colours)), np.uint8)
    extras = {"part" if of_parts else "class": found.labels.astype(np.int16)}
    write_atomically(out, encode_ply(found.centers, palette[found.labels], extras))
    counts = np.bincount(found.labels + 1, minlength=len(found.classes) + 1)[1:]
    rows = ([found.classes[i], str(i), f"{counts[i]:,}"] for i in np.flatnonzero(counts))
    console.say_table(["class", "number", "points"], rows, numeric=True)
