"""The box that a click adds."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes, class_key

USUAL_SIZE = (0.6, 0.6, 0.8)


def new_box(point: Floats, cloud: Floats, label: str, others: Boxes) -> Boxes:
    """As large as the others of its class, holding `point`, and on the ground if that is near."""
    alike = others[np.array([class_key(name) == class_key(label) for name in others.labels], bool)]
    size = np.median(alike.sizes, axis=0) if len(alike) else np.array(USUAL_SIZE)
    near = np.abs(cloud[:, :2] - point[:2]).max(axis=1) <= size[:2].max()
    ground = np.percentile(np.append(cloud[near, 2], point[2]), 2)
    bottom = max(ground, point[2] - size[2])
    return Boxes([[*point[:2], bottom + size[2] / 2]], [size], labels=[label])
