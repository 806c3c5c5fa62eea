"""One scan of a training set, as training code wants it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from boxwright_core.annotation.document import Document
from boxwright_core.arrays import Floats
from boxwright_core.formats.datasets import LabelledScan
from boxwright_core.formats.labels import ExportReport, LabelFile, export_labels
from boxwright_core.formats.labels.records import class_numbers
from boxwright_core.formats.labels.report import compare
from boxwright_core.scene import Scene

SPLITS = ("train", "val")
FARTHEST_IN_FLOAT32 = 10_000  # beyond this, its steps are a millimetre and more


@dataclass
class Sample:
    id: str
    split: str
    source: LabelledScan
    original: Document
    classes: Sequence[str]
    notes: list[str]
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    """What `read` took off the points, and `document` takes off the boxes."""

    def read(self) -> Scene:
        scene = self.source.scene()
        if np.abs(middle := np.median(scene.points, axis=0)).max() < FARTHEST_IN_FLOAT32:
            return scene
        self.offset = tuple(middle.round().tolist())
        self.notes.append("moved to the origin, by the offset in sources.json, to fit float32")
        return Scene(scene.points - self.offset, scene.colors, scene.intensity)

    def lidar_points(self) -> Floats:
        """(N, 4) float32, with an intensity from 0 to 1."""
        scene = self.read()
        intensity = np.zeros(len(scene)) if scene.intensity is None else scene.intensity
        if (lowest := float(intensity.min())) < 0:  # as in PTS
            intensity = intensity - lowest
            self.notes.append("intensity was raised to begin at 0")
        highest = float(intensity.max())
        if (scale := next((top for top in (1, 255, 65535) if highest <= top), highest)) > 1:
            self.notes.append(f"intensity was divided by {scale:g}")
        return np.column_stack([scene.points, intensity / scale]).astype("<f4")

    def document(self) -> Document:
        """Training code matches names exactly, so each class has one spelling throughout."""
        numbers, _ = class_numbers((entry.label for entry in self.original.visible), self.classes)
        entries = (
            replace(
                e, label=self.classes[n], center=tuple(np.subtract(e.center, self.offset).tolist())
            )
            for e, n in zip(self.original.visible, numbers, strict=True)
        )
        return replace(self.original, annotations=tuple(entries))

    def export(self, path: Path, format_id: str) -> ExportReport:
        document = self.document()
        respelt = compare(self.original, document).renamed
        self.notes += (f"the class {old!r} is spelt {new!r}" for old, new in respelt.items())
        return export_labels(document, LabelFile(path, classes=self.classes), format_id)
