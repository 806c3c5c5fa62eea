"""A quick look that settles the commonest case: one room, level, in metres with z up."""

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.frame.buildings import ONE_ROOM
from boxwright_core.frame.rooms import floor_plane
from boxwright_core.frame.storeys import ONE_STOREY

LOOKED_AT = 2000
LOWEST, NARROWEST = 1.4, 3.3  # no usual room is so high, so it is not one on its side
AT_ZERO = 0.1
ON_THE_FLOOR, LEAST_FLOOR, LEAST_FURNITURE, STEEPEST = 0.04, 0.1, 0.25, np.radians(3)


def is_plain_room(xyz: Floats) -> bool:
    """From a sample. False only means that a closer look is needed."""
    edge = len(xyz) // 100
    ordered = np.sort(xyz, axis=0)
    low, (*sides, height) = ordered[edge], ordered[-1 - edge] - ordered[edge]
    is_broad = max(NARROWEST, 1.25 * height) < min(sides)
    only_z_starts_at_zero = abs(low[2]) < AT_ZERO < np.abs(low[:2]).min() / 5
    is_upright = is_broad or (only_z_starts_at_zero and min(sides) > LOWEST)
    if not (is_upright and LOWEST < height < ONE_STOREY and max(sides) < ONE_ROOM):
        return False
    floor = floor_plane(xyz)
    above = xyz[:, 2] - floor
    slopes = np.linalg.lstsq(xyz[::40, :2] - xyz[0, :2], floor[::40] - floor[0])[0]
    is_level = np.hypot(*slopes) < STEEPEST
    furniture = np.mean((above > 0.2) & (above < 1.0))
    has_floor = np.mean(np.abs(above) < ON_THE_FLOOR) > LEAST_FLOOR
    higher = np.mean((above > height - 1.0) & (above < height - 0.2))
    return bool(is_level and has_floor and furniture > max(LEAST_FURNITURE, 1.5 * higher))
