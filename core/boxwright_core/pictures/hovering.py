"""The item under the cursor, and its values."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.tableau import Tableau
from boxwright_core.trace import ClassScores, Segmentation, Stage

REACH = 10  # pixels
MOST_LOOKED_AT = 40_000


def item_at(tableau: Tableau, camera: Camera, pixel: Floats) -> tuple[Stage, int] | None:
    """The nearest, with a say for the brighter. A box is had anywhere well within its outline."""
    for layer in reversed(tableau.layers):
        items, few = layer.stage.items, slice(None, None, len(layer.rows) // MOST_LOOKED_AT + 1)
        if isinstance(items, ClassScores) or len(rows := layer.rows[few]) == 0:
            continue
        pixels, depths = camera.project(items.centers[rows])
        reaches = np.full(len(rows), float(REACH))
        if isinstance(items, Boxes):
            radii = np.sort(items.sizes[rows])[:, 1] / 2 * camera.focal_pixels / depths.clip(1e-6)
            reaches = np.maximum(reaches, radii)
        gaps = np.linalg.norm(pixels - pixel, axis=1) / reaches
        if (gaps < 1).any():
            best = np.where(gaps < 1, gaps - layer.colors[few, 3], np.inf).argmin()
            return layer.stage, int(rows[best])
    return None


def described(stage: Stage, row: int) -> list[str]:
    items, lines = stage.items, [f"{stage.title}, number {row + 1:,}"]
    if isinstance(items, Boxes):
        size = " by ".join(f"{side:.2f}" for side in items.sizes[row])
        lines.append(f"{items.labels[row]}, {size} m")
    if isinstance(items, Segmentation):
        lines.append(items.classes[items.labels[row]])
    return lines + [f"{name}: {values[row]:.3g}" for name, values in stage.values.items()]
