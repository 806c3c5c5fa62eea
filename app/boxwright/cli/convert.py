"""`boxwright convert`"""

from pathlib import Path
from typing import Annotated

import typer

from boxwright.cli import console, options
from boxwright_core.annotation.store import scan_beside
from boxwright_core.engine.folders import convert_file, plan_conversions
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.labels import LABEL_FORMATS, ExportReport, LabelFile, label_format
from boxwright_core.formats.training_sets import LAYOUTS, export_training_set

FORMATS = ", ".join(entry.id for entry in LABEL_FORMATS)
LAYOUT_IDS = ", ".join(layout.id for layout in LAYOUTS)


def convert(
    sources: Annotated[
        list[Path], typer.Argument(help="Label files, or folders of scans with labels.")
    ],
    out: Annotated[Path, typer.Option(help="A folder or, for one label file, the new file.")],
    to: Annotated[str, typer.Option(help=f"One of: {FORMATS}.")],
    source_format: Annotated[
        str | None,
        typer.Option("--format", "--from", help="The sources' format, if they do not settle it."),
    ] = None,
    labels: options.Labels = None,
    scan: Annotated[Path | None, typer.Option(help="The scan that a label file is of.")] = None,
    frame: Annotated[str | None, typer.Option(help="Which scan, in a file of several.")] = None,
    calibration: Annotated[
        Path | None,
        typer.Option(help="KITTI's calibration file or a folder of them, or nuScenes' tables."),
    ] = None,
    classes: Annotated[
        str, typer.Option(help="Names in order, between commas, where classes are numbered.")
    ] = "",
    training_set: Annotated[
        bool, typer.Option("--training-set", help=f"Add points and splits, for {LAYOUT_IDS}.")
    ] = False,
    validation: Annotated[
        float, typer.Option(min=0, max=1, help="The share of a training set that is held out.")
    ] = 0.2,
    seed: Annotated[int, typer.Option(min=0, help="Picks the scans that are held out.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace label files that differ.")
    ] = False,
    as_json: options.Json = False,
    columns: options.Columns = None,
) -> None:
    """Convert labels, or export a training set, and say what the new format could not hold."""
    names = [name.strip() for name in classes.split(",") if name.strip()]
    reports: list[ExportReport] = []
    failures = 0
    if training_set:
        if scan or frame or calibration:
            raise BoxwrightError("--scan, --frame and --calibration are not for a training set")
        read = options.reader(columns)
        found = (
            find_labelled_scans(s, labels, source_format, usual=False, read=read) for s in sources
        )
        report = export_training_set(
            [labelled for scans in found for labelled in scans],
            out,
            to,
            validation=validation,
            seed=seed,
            classes=names,
            track=lambda samples: console.tracked(samples, len(samples), "Exporting"),
        )
        reports.append(report)
    else:
        target = label_format(to)
        given = [LabelFile(s, scan or scan_beside(s), frame, calibration, names) for s in sources]
        plan = plan_conversions(given, source_format, labels, out, target)
        for conversion in console.tracked(plan, len(plan), "Converting"):
            try:
                reports.append(convert_file(conversion, target, overwrite))
            except BoxwrightError as error:
                console.complain(error)
                failures += 1
    _say(reports, as_json)
    raise typer.Exit(1 if failures else 0)


def _say(reports: list[ExportReport], as_json: bool) -> None:
    if as_json:
        console.say_json([vars(report) | {"path": str(report.path)} for report in reports])
        return
    for report in reports:
        console.say(str(report))
