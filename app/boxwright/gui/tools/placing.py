"""Boxes from what was drawn on the scan."""

import numpy as np

from boxwright.gui.tools.gestures import THINNEST, UP, on_plane
from boxwright_core.annotation.review import PointIndex
from boxwright_core.arrays import Floats
from boxwright_core.boxes import Boxes
from boxwright_core.pictures.camera import Camera

USUAL_HEIGHT, TALLEST = 1.0, 4.5
HEAD_ROOM = 0.4  # a gap this high ends an object, so that a ceiling or a tree is no part of it


def region_in(camera: Camera, corners: Floats, points: Floats) -> Boxes | None:
    """The upright region that a rectangle of (2, 2) pixels shows, at the height of its points."""
    pixels, _ = camera.project(points)
    low, high = corners.min(axis=0), corners.max(axis=0)
    framed = points[((pixels >= low) & (pixels <= high)).all(axis=1)]
    if len(framed) == 0:
        return None
    if np.sin(camera.elevation) > 0.3:
        level = np.percentile(framed, 70, axis=0)
        outline = np.array(
            [
                on_plane(camera.ray(np.array([x, y])), level, UP)
                for x in corners[:, 0]
                for y in corners[:, 1]
            ]
        )
    else:  # from the side, the rectangle says little of depth, so the nearer points decide
        depths = camera.project(framed)[1]
        outline = framed[depths < np.percentile(depths, 20) + 5]
    frame = Boxes([[0, 0, 0]], [[1, 1, 1]], [camera.azimuth]).rotations()[0]
    own = outline @ frame
    low, high = own.min(axis=0), own.max(axis=0)
    low[2], high[2] = framed[:, 2].min() - 0.1, framed[:, 2].max() + 0.1
    return Boxes([frame @ (low + high) / 2], [high - low], [camera.azimuth])


def box_on_corners(corners: Floats, index: PointIndex) -> Boxes:
    """The first two are one long side, from back to front. It is as high as what stands on it."""
    along, across = (corners[1] - corners[0])[:2], (corners[2] - corners[1])[:2]
    yaw = np.arctan2(along[1], along[0])
    left = np.array([-np.sin(yaw), np.cos(yaw)])
    middle = np.append(corners[0, :2] + along / 2 + left * (across @ left) / 2, corners[0, 2])
    plan = np.maximum([np.linalg.norm(along), abs(across @ left)], THINNEST)
    box = Boxes([middle], [[*plan, USUAL_HEIGHT]], [yaw])
    near = index.near(middle, float(np.linalg.norm(plan)) / 2)
    within = (np.abs((near - middle) @ box.rotations()[0])[:, :2] <= plan / 2).all(axis=1)
    floor = index.floor_under(box) or 0.0
    heights = np.sort(near[within & (near[:, 2] > floor + 0.1) & (near[:, 2] < floor + TALLEST), 2])
    gaps = np.flatnonzero(np.diff(heights, append=np.inf) > HEAD_ROOM)
    height = heights[gaps[0]] - floor if len(gaps) else USUAL_HEIGHT
    return box.changed(centers=[[*middle[:2], floor + height / 2]], sizes=[[*plan, height]])
