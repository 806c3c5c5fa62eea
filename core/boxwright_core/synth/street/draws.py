"""The random draws that streets need beyond those of the dice."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.synth.dice import Dice


def normal(dice: Dice, mean: float, deviation: float) -> float:
    """A bell-shaped draw that never strays past three deviations."""
    return mean + dice.around(deviation) + dice.around(deviation) + dice.around(deviation)


def patchy_luck(dice: Dice, points: Floats, wavelength: float) -> Floats:
    """Roughly uniform draws between 0 and 1 at (3, N) points, alike where points are close.

    Real sensors lose whole patches of a door or a window, and real foliage comes in tufts.
    """
    grain = dice.bulk.standard_normal(points.shape[1], dtype=np.float32)
    bell = 0.88 * dice.field(points, wavelength) + 0.47 * grain
    luck: Floats = 1 / (1 + np.exp(-1.7 * bell))  # close to the normal distribution function
    return luck
