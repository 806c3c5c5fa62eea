"""Short names for NumPy array types. Shapes are given where the arrays are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def extent_of(points: Floats, per_cent: float = 1) -> Floats:
    """Along each axis, leaving out that many of the points at either end."""
    ends: Floats = np.percentile(points, [per_cent, 100 - per_cent], axis=0)
    return np.asarray(ends[1] - ends[0])
