"""The points round a place, at a cost that a scan's size hardly moves."""

import numpy as np

from boxwright_core.arrays import Floats, Ints, extent_of

CELLS = 256  # along each axis. They wrap round, so a stray point far away costs no memory.
ROWS_AT_ONCE = 65_536


class PlanIndex:
    """The rows of a scan, sorted by the square of its plan that they lie in."""

    def __init__(self, xyz: Floats) -> None:
        breadth = extent_of(xyz[:: len(xyz) // 5000 + 1, :2])
        self._xyz, self._cell = xyz, max(1.0, float(breadth.max()) / CELLS)
        blocks = np.array_split(xyz, len(xyz) // ROWS_AT_ONCE + 1)
        keys = np.concatenate([_keys(*np.floor(block[:, :2] / self._cell).T) for block in blocks])
        self._order = keys.argsort(kind="stable").astype(np.uint32)
        self._counts = np.bincount(keys, minlength=CELLS**2)
        self._starts = self._counts.cumsum() - self._counts

    def around(self, center: Floats, reach: Floats | float, most: int, falloff: float = 0) -> Ints:
        """Rows within `reach` along x and y. Crowded squares are sampled, to give about `most`.

        With a `falloff`, the far ones are sampled harder. A sample may have a row twice.
        """
        low, high = np.floor(np.array([center[:2] - reach, center[:2] + reach]) / self._cell)
        spans = zip(low, np.minimum(high + 1, low + CELLS), strict=True)
        x, y = np.meshgrid(*(np.arange(start, stop) for start, stop in spans))
        keys = _keys(x % CELLS, y % CELLS).ravel()
        counts = self._counts[keys]
        if counts.sum() > most:
            middles = (np.column_stack([x.ravel(), y.ravel()]) + 0.5) * self._cell
            distances = np.linalg.norm((middles - center[:2]) / np.maximum(reach, 1e-6), axis=1)
            shares = 1 / (1 + (falloff * distances) ** 2)
            shares *= most / shares[counts > 0].sum()
            counts = np.minimum(counts, np.ceil(shares).astype(int))
        cells, ranks = keys.repeat(counts), _ranks(counts)
        # Jitter, as even steps through a scanner's rows would take only some of its beams.
        steps = ranks + np.random.default_rng(0).random(len(ranks))
        places = (steps * self._counts[cells] / counts.repeat(counts)).astype(int)
        rows = self._order[self._starts[cells] + places]
        near = np.abs(self._xyz.take(rows, axis=0)[:, :2] - center[:2].astype(np.float32)) <= reach
        return np.asarray(rows[near[:, 0] & near[:, 1]])


def _keys(x: Floats, y: Floats) -> Ints:
    """Sixteen bits, which NumPy sorts in linear time."""
    column, row = (axis.clip(-1e9, 1e9).astype(np.int32) & (CELLS - 1) for axis in (x, y))
    return np.asarray(column * CELLS + row, np.uint16)


def _ranks(counts: Ints) -> Ints:
    """0, 1, 2 and so on, starting again for each count."""
    return np.asarray(np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts))
