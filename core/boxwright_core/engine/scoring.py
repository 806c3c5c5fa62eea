"""A detector's score on scans with labels."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from boxwright_core.boxes import Boxes
from boxwright_core.engine.detector import Detector
from boxwright_core.engine.evaluation import Evaluation, evaluate
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.scene import Scene

MIN_SCORE = 0.01  # average precision ranks the boxes, so even unsure ones can only add to it


class Example(NamedTuple):
    scene: Scene
    boxes: Boxes
    has_headings: bool


def read_example(labelled: LabelledScan) -> Example:
    return Example(labelled.scene(), labelled.boxes(), labelled.format.has_headings)


def score(
    detector: Detector, examples: Iterable[Example], *, per_class: bool = False
) -> Evaluation:
    """Against axis-aligned labels, a detection counts as the axis-aligned box round it."""

    def pair(example: Example) -> tuple[Boxes, Boxes]:
        scene = example.scene
        found = detector.detect_per_class(scene) if per_class else detector.detect(scene, MIN_SCORE)
        if not example.has_headings:
            return found.axis_aligned(), example.boxes
        working_from_file = np.linalg.inv(scene.file_from_working)  # overlaps are of upright boxes
        return found.transformed(working_from_file), example.boxes.transformed(working_from_file)

    return evaluate(map(pair, examples))
