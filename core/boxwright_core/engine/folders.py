"""Detection from scan files to label files."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import DocumentStore
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing, write_atomically
from boxwright_core.formats.labels import NATIVE, LabelFormat, encode_labels
from boxwright_core.formats.scenes import find_scans, read_scene

if TYPE_CHECKING:
    from boxwright_core.engine.detector import Detector


def plan_outputs(inputs: Iterable[Path], out: Path, label_format: LabelFormat) -> dict[Path, Path]:
    """Each scan's label file. A folder's tree is mirrored, and no two scans share a file."""
    writers: dict[str, Path] = {}
    outputs = {}
    for given in inputs:
        root, scans = (given, find_scans(given)) if given.is_dir() else (given.parent, [given])
        for scan in scans:
            output = out / scan.parent.relative_to(root) / label_format.name_for(scan)
            other = writers.setdefault(str(output).casefold(), scan)  # some systems ignore case
            if other != scan:
                raise BoxwrightError(f"{other} and {scan} would both be written to {output}")
            outputs[scan] = output
    return outputs


def detect_to_file(
    detector: "Detector",
    scan: Path,
    output: Path,
    label_format: LabelFormat,
    min_score: float | None,
    overwrite: bool,
) -> Boxes:
    """Returns what `output` now holds. In a document, a person's work is kept."""
    boxes = detector.detect(read_scene(scan), min_score)
    if label_format is NATIVE:
        store = DocumentStore(output)
        store.save(store.load().with_predictions(boxes, detector.name))
        return store.saved.boxes()
    with refusing(output, "write"):
        data = encode_labels(Document().adding(boxes, detector.name), label_format.id)
        # Nothing in an exported file says who made it.
        if not overwrite and output.exists() and output.read_bytes() != data:
            raise BoxwrightError("it holds other labels; choose another folder, or --overwrite")
    write_atomically(output, data)
    return boxes
