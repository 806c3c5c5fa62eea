"""A scene from named per-point fields, as PLY and PCD have them."""

from collections.abc import Mapping

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.scene import Scene

COLOR_NAMES = (
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
)
PACKED_COLOR_NAMES = ("rgb", "rgba")
INTENSITY_NAMES = ("intensity", "scalar_intensity", "reflectance", "reflectivity", "i")


def scene_from_fields(named: Mapping[str, Array], promised: int) -> Scene:
    """`promised` is the header's count of points."""
    fields = {name.lower(): values.reshape(-1) for name, values in named.items()}
    if missing := [axis for axis in "xyz" if axis not in fields]:
        raise BoxwrightError(f"its points have no {missing[0]} field")
    if (found := len(fields["x"])) != promised:
        raise BoxwrightError(f"its header promises {promised:,} points, but it holds {found:,}")
    intensity = next((fields[name] for name in INTENSITY_NAMES if name in fields), None)
    return Scene(np.column_stack([fields[axis] for axis in "xyz"]), _colors(fields), intensity)


def _colors(fields: Mapping[str, Array]) -> Array | None:
    for names in COLOR_NAMES:
        if all(name in fields for name in names):
            return np.column_stack([fields[name] for name in names])
    for name in PACKED_COLOR_NAMES:
        if name in fields and fields[name].itemsize == 4:
            return np.ascontiguousarray(fields[name]).view(np.uint8).reshape(-1, 4)[:, 2::-1]
    return None
