"""Which points of a vast scan are looked at. A point's rank alone decides, so a stream can too."""

import numpy as np

from boxwright_core.arrays import Bools, Ints

MOST_SEEN = 2**25
GOLDEN = np.uint32(2_654_435_761)  # its multiples spread evenly, and follow no scanner's rows


def halvings(count: int) -> int:
    return ((max(count, 1) - 1) // MOST_SEEN).bit_length()


def survives(ranks: Ints, times: int) -> Bools:
    """Whether each point is left after halving. Each halving keeps some of the one before."""
    return np.asarray(ranks.astype(np.uint32) * GOLDEN <= np.uint32(2**32 - 1 >> times))
