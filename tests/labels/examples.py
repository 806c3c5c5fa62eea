"""Labels and calibrations that the tests share."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from boxwright import Boxes
from boxwright_core.annotation.document import Document
from boxwright_core.formats.labels import LabelFile, export_labels, label_format

AXES = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])


def calibration(lean=(0, 0, 0), shift=(0, 0, 0)):
    mounting = np.column_stack([AXES @ Rotation.from_euler("xyz", lean).as_matrix(), shift])
    return (
        "P2: 700 0 600 0 0 700 180 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\n"
        f"Tr_velo_to_cam: {' '.join(f'{value:.7e}' for value in mounting.flat)}\n"
    )


CALIBRATION = calibration((0.01, -0.008, 0.004), (0.02, -0.07, -0.3))
FURNITURE = Boxes(
    [[12, 1, -0.5], [20, -3, 0.25]],
    [[2, 1.5, 0.75], [0.5, 0.625, 1]],
    [0.5, -2.5],
    ["bed", "chair"],
)


def document(boxes=FURNITURE, **changes):
    """With ids that are not just the boxes' positions."""
    entries = Document(next_id=7).adding(boxes).annotations
    return Document(tuple(replace(entry, **changes) for entry in entries), 7 + len(entries))


def export(given, folder, format_id):
    entry = label_format(format_id)
    return export_labels(given, LabelFile(folder / entry.name_for(Path("a.bin"))), entry.id)


def assert_same_corners(found, wanted, tolerance=1e-4):
    np.testing.assert_allclose(found.corners(), wanted.corners(), rtol=0, atol=tolerance)
