"""`boxwright eval`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import boxwright
from boxwright.cli import console, options
from boxwright_core.formats.datasets import LabelledScan, find_labelled_scans
from boxwright_core.formats.labels import KITTI
from boxwright_core.words import counted, unchecked_warning

if TYPE_CHECKING:
    from boxwright_core.engine.detector import Detector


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
    """Score a model against labels: average precision at an IoU of 0.25 and 0.5, or KITTI's."""
    scans = find_labelled_scans(folder, labels, label_format)
    detector = boxwright.load_model(model, weights, device)
    console.note(f"Scoring {detector.name} on {counted(len(scans), 'scan')}, on {detector.device}")
    if unchecked := sum(scan.unchecked for scan in scans):
        console.note(f"Note: {unchecked_warning(unchecked)}")
    if any(scan.format.id in (KITTI.id, "kitti-upright") for scan in scans):
        _score_as_kitti(detector, folder, scans, as_json)
    else:
        _score(detector, folder, scans, per_class, as_json)


def _score_as_kitti(
    detector: "Detector", folder: Path, scans: list[LabelledScan], as_json: bool
) -> None:
    from boxwright_core.engine.kitti_evaluation import evaluate_kitti
    from boxwright_core.engine.scoring import MIN_SCORE

    result = evaluate_kitti(
        (detector.detect(boxwright.read_scene(labelled.scan), MIN_SCORE), labelled.labels)
        for labelled in console.tracked(scans, len(scans), "Scoring")
    )
    if not result.scores:
        raise boxwright.BoxwrightError(
            f"the labels of {folder} hold no Car, Pedestrian or Cyclist that KITTI's rules count"
        )
    if as_json:
        console.say_json({"scans": len(scans), "protocol": "kitti", **vars(result)})
        return
    rows = (
        [score.label, score.view, str(score.iou), "/".join(map(str, score.objects))]
        + ["-" if ap is None else f"{100 * ap:.1f}" for ap in score.average_precision]
        for score in result.scores
    )
    headers = ["class", "view", "IoU", "objects", "easy", "moderate", "hard"]
    console.say_table(headers, rows, numeric=True)


def _score(
    detector: "Detector", folder: Path, scans: list[LabelledScan], per_class: bool, as_json: bool
) -> None:
    from boxwright_core.engine.scoring import read_example, score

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
