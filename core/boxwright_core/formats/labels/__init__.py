"""Label files. `table` lists the formats, and each has a module that decodes and encodes it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from boxwright_core.annotation.document import Document
from boxwright_core.formats.labels.label_file import (
    LabelFile,
    MissingCalibrationError,
    UnclearFormatError,
    UnclearFrameError,
)
from boxwright_core.formats.labels.reading import Imported, LabelWarning, import_labels, read_labels
from boxwright_core.formats.labels.report import ExportReport
from boxwright_core.formats.labels.table import (
    KITTI,
    LABEL_FORMATS,
    NATIVE,
    READABLE_FORMATS,
    LabelFormat,
    label_format,
)
from boxwright_core.formats.labels.writing import export_labels, write_labels

__all__ = [
    "KITTI",
    "LABEL_FORMATS",
    "NATIVE",
    "READABLE_FORMATS",
    "WRITABLE_FORMATS",
    "ExportReport",
    "Imported",
    "LabelFile",
    "LabelFormat",
    "LabelWarning",
    "MissingCalibrationError",
    "UnclearFormatError",
    "UnclearFrameError",
    "encode_labels",
    "export_labels",
    "import_labels",
    "label_format",
    "read_labels",
    "writable_format",
    "write_labels",
]
WRITABLE_FORMATS = LABEL_FORMATS
writable_format = label_format


def encode_labels(document: Document, format_id: str) -> bytes:
    """For a caller with no path yet. `export_labels` does more, and reports what is lost."""
    with TemporaryDirectory() as folder:
        report = export_labels(document, LabelFile(Path(folder, "labels")), format_id, lossy=False)
        return report.path.read_bytes()
