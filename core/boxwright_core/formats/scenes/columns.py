"""What the columns of a table mean, where the file does not name them."""

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.formats.scenes.fields import AXES, BANDS, Fields

SAMPLE_ROWS = 10_000


def name_columns(table: Array) -> Fields:
    """Views of (N, 3 or more): x, y, z, and the colour and intensity that seem to follow."""
    sample = np.nan_to_num(table[:: len(table) // SAMPLE_ROWS + 1].astype(np.float64))
    return dict(zip((*AXES, *_further_names(sample[:, 3:])), table.T, strict=False))


def _further_names(rest: Array) -> tuple[str, ...]:
    if _are_normals(rest[:, :3]):
        return ("nx", "ny", "nz", *_further_names(rest[:, 3:6]))
    first, second = _color_spread(rest[:, :3]), _color_spread(rest[:, 1:4])
    # One column beside a colour is intensity; more are normals, or something unknown.
    if first <= second and first < np.inf:
        return (*BANDS, "intensity") if rest.shape[1] == 4 else BANDS
    if second < np.inf and not _are_normals(rest[:, 1:4]):
        return ("intensity", *BANDS)
    return ("intensity",)


def _are_normals(triples: Array) -> bool:
    if triples.shape[1] < 3:
        return False
    lengths = np.linalg.norm(triples, axis=1)
    return bool(lengths.any() and np.allclose(lengths[lengths > 0], 1, atol=0.02))


def _color_spread(triples: Array) -> float:
    """How far three columns lie apart, which a colour's bands seldom do. Infinite for no colour."""
    if triples.shape[1] < 3 or not triples.size or triples.min() < 0:
        return np.inf
    if triples.max() > (255 if (triples % 1).any() else 65_535):
        return np.inf
    return float(np.ptp(triples, axis=1).mean())
