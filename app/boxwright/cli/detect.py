"""`boxwright detect`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import boxwright
from boxwright.cli import console, options
from boxwright_core.engine.folders import detect_to_file, plan_outputs
from boxwright_core.formats.labels import NATIVE, WRITABLE_FORMATS, writable_format

FORMATS = ", ".join(entry.id for entry in WRITABLE_FORMATS)


def detect(
    scans: Annotated[list[Path], typer.Argument(help="Scans, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the labels.")],
    model: options.Model = options.DEFAULT_MODEL,
    weights: options.Weights = None,
    format: Annotated[str, typer.Option(help=f"One of: {FORMATS}.")] = NATIVE.id,
    device: options.Device = "auto",
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Keep only boxes that score this or more.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace exported label files that differ.")
    ] = False,
) -> None:
    """Detect objects, and write a label file for each scan."""
    label_format = writable_format(format)
    outputs = plan_outputs(scans, out, label_format)
    detector = boxwright.load_model(model, weights, device)
    console.note(f"Detecting with {detector.name} on {detector.device}")
    failures = 0
    for scan, output in console.tracked(outputs.items(), len(outputs), "Detecting"):
        try:
            boxes = detect_to_file(detector, scan, output, label_format, min_score, overwrite)
        except boxwright.BoxwrightError as error:
            console.complain(error)
            failures += 1
        else:
            counts = (f"{count} {name}" for name, count in Counter(boxes.labels).most_common())
            console.say(f"{output}: {', '.join(counts) or 'nothing scored high enough'}")
    raise typer.Exit(1 if failures else 0)
