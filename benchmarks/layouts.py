"""Rooms put together as a floor or a building, with their labels."""

import numpy as np

from boxwright import Boxes
from boxwright_core.transforms import translation

STOREY = 3.3


def side_by_side(rooms, gap, in_a_row=4, floor=0.0):
    """`rooms` are pairs of points and boxes, and `gap` is between their walls."""
    clouds, labels, y = [], [], 0.0
    for start in range(0, len(rooms), in_a_row):
        x = depth = 0.0
        for points, boxes in rooms[start : start + in_a_row]:
            low, high = np.percentile(points, [0.5, 99.5], axis=0)
            clouds.append(points + (shift := np.array([x, y, floor]) - low))
            labels.append(boxes.transformed(translation(shift)))
            x, depth = x + high[0] - low[0] + gap, max(depth, high[1] - low[1])
        y += depth + gap
    return np.vstack(clouds), Boxes.joined(labels)


def two_storeys(rooms, gap, in_a_row=4):
    lower, upper = (
        side_by_side(rooms, gap, in_a_row),
        side_by_side(rooms[::-1], gap, in_a_row, STOREY),
    )
    return np.vstack([lower[0], upper[0]]), Boxes.joined([lower[1], upper[1]])
