"""Inputs for property tests."""

import numpy as np
from hypothesis import strategies as st

from boxwright import Boxes

GENERATORS = st.integers(0, 2**32 - 1).map(np.random.default_rng)
WORDS = st.text(st.characters(categories=["L"]), min_size=1, max_size=8)


@st.composite
def boxes(draw, *, tilted=False, names=WORDS):
    random, labels = draw(GENERATORS), draw(st.lists(names, max_size=6))
    count, offset = len(labels), draw(st.sampled_from([0, 5e6]))
    return Boxes(
        random.uniform(-50, 50, (count, 3)) + offset,
        random.uniform(0.01, 5, (count, 3)),
        random.uniform(-np.pi, np.pi, count),
        labels,
        random.random(count),
        random.uniform(-1, 1, (count, 2)) * tilted,
    )


def cubes(*xs, label="chair"):
    return Boxes([[x, 0, 0] for x in xs], np.ones((len(xs), 3)), labels=[label] * len(xs))
