"""Colours as (red, green, blue, opacity), each from 0 to 1."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.class_sets import class_colour

CANVAS, ON_CANVAS, BRIGHT = "#101318", "#b4bcc8", "#f4f6f9"
"""The views are dark in both themes, since the classes' colours are chosen for that."""
PANEL, ACCENT, WARNING = "#1a1e25", "#4d9fff", "#f2b544"
VEIL = 0.45  # over the scan, behind a stage
# Viridis and plasma, without their darkest fifth, which would vanish on the canvas.
SCAN_RAMP = ("#414487", "#32638d", "#277f8e", "#1e9a8a", "#31b57a", "#68cc5b", "#b1dd2d", "#fde725")
VALUE_RAMP = (
    "#6a00a8",
    "#9511a1",
    "#b83288",
    "#d5536e",
    "#eb7555",
    "#fa9b3c",
    "#fdc727",
    "#f0f921",
)


@cache
def rgba(color: str) -> tuple[float, ...]:
    """From `#rrggbb`."""
    return (*(part / 255 for part in bytes.fromhex(color[1:])), 1.0)


def plain(color: str, count: int) -> Floats:
    return np.tile(rgba(color), (count, 1))


def class_colors(names: Sequence[str]) -> Floats:
    known = {name: rgba(class_colour(name)) for name in set(names)}
    return np.reshape([known[name] for name in names], (-1, 4))


def ramp(shares: Floats, stops: Sequence[str] = VALUE_RAMP) -> Floats:
    """(N, 4), for numbers from 0 to 1."""
    places, table = np.linspace(0, 1, len(stops)), np.array([rgba(stop) for stop in stops])
    return np.column_stack([np.interp(shares, places, band) for band in table.T])
