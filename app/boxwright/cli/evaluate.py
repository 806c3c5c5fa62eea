"""`boxwright eval`"""

from typing import Annotated

import typer

import boxwright
from boxwright.cli import console, options
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.words import counted, unchecked_warning


def evaluate(
    folder: options.LabelledFolder,
    labels: options.Labels = None,
    label_format: options.LabelFormat = None,
    model: options.Model = options.DEFAULT_MODEL,
    weights: options.Weights = None,
    device: options.Device = "auto",
    per_class: Annotated[
        bool, typer.Option("--per-class", help="Count each box once a class, as the papers do.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Score a model against labels: average precision at an IoU of 0.25 and 0.5."""
    scans = find_labelled_scans(folder, labels, label_format)
    detector = boxwright.load_model(model, weights, device)
    from boxwright_core.engine.scoring import read_example, score

    console.note(f"Scoring {detector.name} on {counted(len(scans), 'scan')}, on {detector.device}")
    if unchecked := sum(scan.unchecked for scan in scans):
        console.note(f"Note: {unchecked_warning(unchecked)}")
    examples = map(read_example, console.tracked(scans, len(scans), "Scoring"))
    result = score(detector, examples, per_class=per_class)
    if not result.classes:
        raise boxwright.BoxwrightError(f"the labels of {folder} hold no boxes to score against")
    means = result.mean_average_precision
    if as_json:
        console.say_json({"scans": len(scans), "mean_average_precision": means, **vars(result)})
        return
    rows = [(name, s.objects, s.average_precision) for name, s in result.classes.items()]
    rows.append(("mAP", sum(objects for _, objects, _ in rows), means))
    console.say_table(
        ["class", "objects", *(f"AP@{threshold}" for threshold in result.thresholds)],
        ([name, str(objects), *(f"{100 * ap:.1f}" for ap in aps)] for name, objects, aps in rows),
        numeric=True,
    )
