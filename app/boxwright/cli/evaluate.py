"""`boxwright eval`"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from boxwright.cli import console, options
from boxwright_core.boxes import class_indices
from boxwright_core.errors import BoxwrightError
from boxwright_core.explaining.misses import Verdict
from boxwright_core.formats.datasets import LabelledScan, find_labelled_scans
from boxwright_core.formats.labels import KITTI
from boxwright_core.models.table import Task, find_model
from boxwright_core.words import counted, unchecked_warning

if TYPE_CHECKING:
    from boxwright_core.engine.detector import Detector


def evaluate(
    folder: options.LabelledFolder,
    labels: options.Labels = None,
    label_format: options.LabelFormat = None,
    model: options.Model = None,
    weights: options.Weights = None,
    settings: options.Settings = None,
    device: options.Device = "auto",
    per_class: Annotated[
        bool, typer.Option("--per-class", help="Count each box once a class, as the papers do.")
    ] = False,
    as_json: options.Json = False,
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
) -> None:
    """Score a model against labels: by average precision, accuracy or mean IoU."""
    read = options.reader(columns, units=units, up=up)
    scans = find_labelled_scans(folder, labels, label_format, read=read)
    chooser = options.chooser(get_args(Task), model, weights, device, settings)
    loaded = chooser.suiting(scans[0].scene())
    console.note(f"Scoring on {counted(len(scans), 'scan')}")
    if unchecked := sum(scan.unchecked for scan in scans):
        console.note(f"Note: {unchecked_warning(unchecked)}")
    detects = find_model(loaded.card.model).task == "detect"
    is_kitti = any(scan.format.id in (KITTI.id, "kitti-upright") for scan in scans)
    if per_class and (is_kitti or not detects):
        raise BoxwrightError("--per-class is for detectors, and not for KITTI's rules")
    if not detects:
        _mark(loaded, scans, as_json)
    elif is_kitti:
        _score_as_kitti(loaded, folder, scans, as_json)
    else:
        _score(loaded, folder, scans, per_class, as_json)


class Misses:
    """Of the classes that the detector knows."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes, self.by_cause = classes, dict[str, Counter[str]]()

    def count(self, label: str, verdict: Verdict) -> None:
        if class_indices([label], self._classes)[0] >= 0:
            self.by_cause.setdefault(str(verdict.cause), Counter())[label] += 1

    def say(self, least_score: float) -> None:
        ranked = sorted(self.by_cause.items(), key=lambda pair: -pair[1].total())
        rows = [
            (
                cause,
                str(counts.total()),
                ", ".join(f"{n} {name}" for name, n in counts.most_common(4)),
            )
            for cause, counts in ranked
        ]
        if rows:
            console.say(f"\nMissed at an IoU of 0.25 and a least score of {least_score}:")
            console.say_table(["cause", "objects", "mostly"], rows, numeric=False)


def _mark(model: Any, scans: list[LabelledScan], as_json: bool) -> None:
    from boxwright_core.engine.label_scoring import score_classes, score_points

    score = score_classes if find_model(model.card.model).task == "classify" else score_points
    marks = score(model, console.tracked(scans, len(scans), "Scoring"))
    if as_json:
        console.say_json({"scans": len(scans), **vars(marks)})
        return
    rows = [
        [name, f"{count:,}", *(f"{100 * column[name]:.1f}" for column in marks.columns.values())]
        for name, count in marks.counts.items()
    ]
    rows.append([marks.metric, f"{sum(marks.counts.values()):,}", f"{100 * marks.overall:.1f}"])
    console.say_table(["class", "count", *marks.columns], rows, numeric=True)


def _score_as_kitti(
    detector: "Detector", folder: Path, scans: list[LabelledScan], as_json: bool
) -> None:
    from boxwright_core.engine.kitti_evaluation import evaluate_kitti
    from boxwright_core.engine.scoring import explained, read_example

    misses = Misses(detector.classes)
    result = evaluate_kitti(
        (explained(detector, read_example(labelled), misses.count), labelled.labels)
        for labelled in console.tracked(scans, len(scans), "Scoring")
    )
    if not result.scores:
        raise BoxwrightError(
            f"the labels of {folder} hold no Car, Pedestrian or Cyclist that KITTI's rules count"
        )
    if as_json:
        console.say_json(
            {"scans": len(scans), "protocol": "kitti", **vars(result), "misses": misses.by_cause}
        )
        return
    rows = (
        [score.label, score.view, str(score.iou), "/".join(map(str, score.objects))]
        + ["-" if ap is None else f"{100 * ap:.1f}" for ap in score.average_precision]
        for score in result.scores
    )
    headers = ["class", "view", "IoU", "objects", "easy", "moderate", "hard"]
    console.say_table(headers, rows, numeric=True)
    misses.say(detector.card.suppression.min_score)


def _score(
    detector: "Detector", folder: Path, scans: list[LabelledScan], per_class: bool, as_json: bool
) -> None:
    from boxwright_core.engine.scoring import read_example, score

    examples = map(read_example, console.tracked(scans, len(scans), "Scoring"))
    misses = Misses(detector.classes)
    result = score(detector, examples, per_class=per_class, on_miss=misses.count)
    if not result.classes:
        raise BoxwrightError(f"the labels of {folder} hold no boxes to score against")
    means = result.mean_average_precision
    if as_json:
        console.say_json(
            {
                "scans": len(scans),
                "mean_average_precision": means,
                **vars(result),
                "misses": misses.by_cause,
            }
        )
        return
    rows = [(name, s.objects, s.average_precision) for name, s in result.classes.items()]
    rows.append(("mAP", sum(objects for _, objects, _ in rows), means))
    console.say_table(
        ["class", "objects", *(f"AP@{threshold}" for threshold in result.thresholds)],
        ([name, str(objects), *(f"{100 * ap:.1f}" for ap in aps)] for name, objects, aps in rows),
        numeric=True,
    )
    misses.say(detector.card.suppression.min_score)
