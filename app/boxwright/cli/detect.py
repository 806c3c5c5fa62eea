"""`boxwright detect`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from boxwright.cli import console, options
from boxwright.cli.choosing import Chooser
from boxwright_core.engine.folders import plan_outputs, write_detections
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing
from boxwright_core.formats.labels import NATIVE, LabelFile, label_format
from boxwright_core.frame.assumptions import assumptions, why_empty


def detect(
    scans: Annotated[list[Path], typer.Argument(help="Scans, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the labels.")],
    model: options.Model = None,
    weights: options.Weights = None,
    settings: options.Settings = None,
    format: Annotated[str, typer.Option(help="Any that `boxwright convert` writes.")] = NATIVE.id,
    device: options.Device = "auto",
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Keep only boxes that score this or more.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace exported label files that differ.")
    ] = False,
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
    level: options.Level = None,
    floor: options.Floor = None,
    walls: options.Walls = None,
) -> None:
    """Detect objects, and write a label file for each scan."""
    target = label_format(format)
    read = options.reader(columns, units=units, up=up, level=level, floor=floor, walls=walls)
    outputs = plan_outputs(scans, out, target)
    chooser = Chooser(("detect",), model, weights, device, options.settings(settings))
    failures = 0
    for scan, output in console.tracked(outputs.items(), len(outputs), "Detecting"):
        try:
            scene = read(scan)
            detector = chooser.suiting(scene)
            with refusing(scan, "detect in"):
                found = detector.detect(scene, min_score)
            console.note(f"{scan}: {assumptions(scene) if len(outputs) == 1 else scene.frame}")
            file = LabelFile(output, scan)
            boxes, report = write_detections(found, detector.name, scene, file, target, overwrite)
        except BoxwrightError as error:
            console.complain(error)
            failures += 1
        else:
            counts = (f"{count} {name}" for name, count in Counter(boxes.labels).most_common())
            console.say(f"{output}: {', '.join(counts) or why_empty(scene, detector.classes)}")
            if report and (report.changes.shift or report.changes.renamed):
                console.note(str(report))
    raise typer.Exit(1 if failures else 0)
