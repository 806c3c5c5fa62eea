"""A detector's score on scans with labels."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.engine.detector import Detector
from boxwright_core.engine.evaluation import (
    THRESHOLDS,
    Evaluation,
    comparable,
    evaluate,
    match,
    overlaps,
)
from boxwright_core.explaining.misses import Verdict, why_missed
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.scene import Scene

MIN_SCORE = 0.01  # average precision ranks the boxes, so even unsure ones can only add to it
NEAR_POINTS = 100_000
SHARED = "One box covers both it and a neighbour, and counts for the neighbour."


class Example(NamedTuple):
    scene: Scene
    boxes: Boxes
    has_headings: bool


def read_example(labelled: LabelledScan) -> Example:
    return Example(labelled.scene(), labelled.boxes(), labelled.format.has_headings)


def score(
    detector: Detector,
    examples: Iterable[Example],
    *,
    per_class: bool = False,
    on_miss: Callable[[str, Verdict], None] | None = None,
) -> Evaluation:
    """`on_miss` hears the class and the cause of each object that `detect` would not give."""

    def pair(example: Example) -> tuple[Boxes, Boxes]:
        scene = example.scene
        if per_class:
            found = detector.detect_per_class(scene)
        elif on_miss is None:
            found = detector.detect(scene, MIN_SCORE)
        else:
            found = explained(detector, example, on_miss)
        return comparable(found, example.boxes, scene.file_from_working, example.has_headings)

    return evaluate(map(pair, examples))


def explained(
    detector: Detector, example: Example, on_miss: Callable[[str, Verdict], None]
) -> Boxes:
    """The detections down to `MIN_SCORE`, once each miss at the usual least score is told."""
    scene, least = example.scene.surface, detector.card.suppression.min_score
    file_from_working, trace = scene.file_from_working, detector.trace(scene, MIN_SCORE)

    def measure(boxes: Boxes, others: Boxes) -> Floats:
        first, second = (part.transformed(file_from_working) for part in (boxes, others))
        return overlaps(*comparable(first, second, file_from_working, example.has_headings))

    shown = trace.boxes[trace.boxes.scores >= least]
    pair = comparable(shown, example.boxes, file_from_working, example.has_headings)
    missed = example.boxes[~match(*pair, np.array(THRESHOLDS[:1]))[1][:, 0]]
    working_from_file = np.linalg.inv(file_from_working)
    story, missed = trace.transformed(working_from_file), missed.transformed(working_from_file)
    for row, label in enumerate(missed.labels):
        reach = float(np.linalg.norm(missed.sizes[row]))
        near = scene.plan_index.around(missed.centers[row], reach, NEAR_POINTS)
        verdict = why_missed(story, missed[row], scene.working_points[near], least, measure)
        if not verdict.cause:  # a box fits it, but was matched to another label
            verdict = replace(verdict, cause="suppressed", sentence=SHARED)
        on_miss(label, verdict)
    return trace.boxes
