"""Inputs for property tests of the kernels."""

import numpy as np
from hypothesis import strategies as st

UNITS = st.sampled_from([1, 1000])  # metres and millimetres
GENERATORS = st.integers(0, 2**32 - 1).map(np.random.default_rng)
SIZES = st.integers(1, 40) | st.integers(500, 1500)


@st.composite
def clouds(draw, sizes=SIZES):
    """A batch of clouds, and their unit. Lattices give exact ties and duplicates."""
    random, unit = draw(GENERATORS), draw(UNITS)
    shape = (draw(st.integers(1, 3)), draw(sizes), 3)
    points = {
        "spread": lambda: random.uniform(-2, 2, shape),
        "lattice": lambda: random.integers(-4, 5, shape) / 4,
        "flat": lambda: random.normal(size=shape) * [3, 1, 0],
        "strays": lambda: random.standard_cauchy(shape),
        "one place": lambda: np.ones(shape),
    }[draw(st.sampled_from(["spread", "lattice", "flat", "strays", "one place"]))]()
    return (points * unit).astype(np.float32), unit


def boxes(random, shape, unit, *, on_lattice=False):
    """On a lattice they share faces, edges and corners, or are the same."""
    if on_lattice:
        rows = random.integers([-2] * 3 + [1] * 3 + [-2], [2] * 3 + [4] * 3 + [3], (*shape, 7))
        rows = rows * [0.5, 0.5, 0.5, 1, 1, 1, np.pi / 2]
    else:
        rows = random.uniform([-1] * 3 + [0.05] * 3 + [-7], [1] * 3 + [3] * 3 + [7], (*shape, 7))
    return (rows * ([unit] * 6 + [1])).astype(np.float32)
