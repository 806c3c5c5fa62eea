"""Label files. `table` lists the formats, and each has a module that decodes and encodes it."""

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
    "ExportReport",
    "Imported",
    "LabelFile",
    "LabelFormat",
    "LabelWarning",
    "MissingCalibrationError",
    "UnclearFormatError",
    "UnclearFrameError",
    "export_labels",
    "import_labels",
    "label_format",
    "read_labels",
    "write_labels",
]
