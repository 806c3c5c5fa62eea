"""Hits and misses, gathered over scans, and the precision and recall that they come to."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from boxwright_core.arrays import Bools, Floats
from boxwright_core.boxes import Boxes, class_key


@dataclass
class Tally:
    thresholds: tuple[float, ...]
    names: dict[str, str] = field(default_factory=dict)
    """The labels' classes, by their keys."""
    objects: Counter[str] = field(default_factory=Counter)
    found: defaultdict[str, list[tuple[float, Bools]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def count(self, detections: Boxes, truth: Boxes, hits: Bools) -> None:
        """`hits` is (detections, thresholds)."""
        self.names = {class_key(name): name for name in truth.labels} | self.names
        self.objects.update(map(class_key, truth.labels))
        for name, score, hit in zip(detections.labels, detections.scores, hits, strict=True):
            self.found[class_key(name)].append((score, hit))

    def absorb(self, other: "Tally") -> None:
        self.names = other.names | self.names
        self.objects.update(other.objects)
        for key, found in other.found.items():
            self.found[key] += found

    def curve(self, key: str) -> tuple[Floats, Floats]:
        """(detections, thresholds) recall, and the best precision at that recall or more."""
        ranked = sorted(self.found[key], key=lambda detection: -detection[0])
        hits = np.array([hit for _, hit in ranked]).reshape(-1, len(self.thresholds)).cumsum(0)
        precision = hits / np.arange(1, len(hits) + 1)[:, None]
        return hits / self.objects[key], np.maximum.accumulate(precision[::-1])[::-1]

    def average_precision(self, key: str) -> Floats:
        recall, precision = self.curve(key)
        return np.asarray((np.diff(recall, axis=0, prepend=0) * precision).sum(0))
