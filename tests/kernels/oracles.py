"""Slow, obvious versions of the kernels, for one cloud each."""

import numpy as np


def squared_distances(first, second):
    x, y, z = np.moveaxis(first[:, None] - second, 2, 0)
    return x * x + y * y + z * z


def farthest_points(points, count, dead_zone_squared=-1.0):
    alive = squared_distances(points, np.zeros((1, 3), np.float32))[:, 0] > dead_zone_squared
    nearest, picks = np.where(alive, np.inf, 0), [0]
    while len(picks) < count:
        nearest = np.minimum(nearest, squared_distances(points, points[picks[-1:]])[:, 0])
        picks.append(nearest.argmax())
    return np.array(picks)


def first_members(inside, limit):
    found = [np.flatnonzero(row)[:limit].tolist() for row in inside]
    return [(row + (row[:1] or [0]) * limit)[:limit] for row in found], list(map(len, found))


def ball_query(points, centers, radius, limit):
    return first_members(squared_distances(centers, points) < np.float32(radius) ** 2, limit)


def depth_in_boxes(points, boxes):
    """(M, N): how far inside each box each point is; negative outside."""
    offsets = points.astype(float) - boxes[:, None, :3]
    turned = (offsets[..., 0] + 1j * offsets[..., 1]) * np.exp(-1j * boxes[:, 6:].astype(float))
    own = np.stack([turned.real, turned.imag, offsets[..., 2]], axis=2)
    return (boxes[:, None, 3:6] / 2 - np.abs(own)).min(axis=2)


def three_nearest(queries, points):
    distances = squared_distances(queries, points)
    order = distances.argsort(axis=1, kind="stable")[:, :3]
    return order, np.sqrt(np.take_along_axis(distances, order, axis=1))


def box_iou(a, b, birds_eye):
    """By clipping one footprint with each edge of the other. Corners are complex numbers."""
    a, b = a.astype(float), b.astype(float)

    def footprint(box):
        signs = ((1, 1), (-1, 1), (-1, -1), (1, -1))
        own = [complex(x * box[3], y * box[4]) / 2 for x, y in signs]
        return [complex(*box[:2]) + corner * np.exp(1j * box[6]) for corner in own]

    def edges(polygon):
        return zip(polygon, polygon[1:] + polygon[:1], strict=True)

    polygon = footprint(a)
    for start, end in edges(footprint(b)):
        clipped = []
        for p, q in edges(polygon):
            side_p, side_q = (((v - start) * (end - start).conjugate()).imag for v in (p, q))
            if side_p >= 0:
                clipped.append(p)
            if (side_p >= 0) != (side_q >= 0):
                clipped.append(p + (q - p) * side_p / (side_p - side_q))
        polygon = clipped
    shared = sum((q * p.conjugate()).imag for p, q in edges(polygon)) / 2
    sizes = a[3] * a[4], b[3] * b[4]
    if not birds_eye:
        top, bottom = min(a[2] + a[5] / 2, b[2] + b[5] / 2), max(a[2] - a[5] / 2, b[2] - b[5] / 2)
        shared, sizes = shared * max(top - bottom, 0), (sizes[0] * a[5], sizes[1] * b[5])
    return shared / (sum(sizes) - shared)


def non_maximum_suppression(overlaps, scores, threshold):
    winners, survivors = {}, []
    for item in np.argsort(-scores, kind="stable"):
        winners[item] = next((s for s in survivors if overlaps[s, item] > threshold), item)
        if winners[item] == item:
            survivors.append(item)
    return [winners[item] for item in range(len(scores))]


def points_iou(first, second):
    """From (M, N) and (K, N) memberships."""
    both, either = (
        combine(first[:, None], second).sum(axis=2) for combine in (np.logical_and, np.logical_or)
    )
    return both / np.maximum(either, 1)


def voxel_of_points(points, box, grid):
    """(N,) voxel numbers, -1 outside, and whether each point is clear of every voxel's face."""
    offsets = points.astype(float) - box[:3]
    turned = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(-1j * float(box[6]))
    cells = (np.column_stack([turned.real, turned.imag, offsets[:, 2]]) / box[3:6] + 0.5) * grid
    inside = ((cells > 0) & (cells < grid)).all(axis=1)
    numbers = cells.astype(int) @ [grid * grid, grid, 1]
    return np.where(inside, numbers, -1), (np.abs(cells - cells.round()) > 1e-3).all(axis=1)


def render(points, camera, size):
    picture = np.zeros((size, size))
    for right, down, near in points.astype(float) @ camera.T:
        column, row = (min(int((value + 1) * (size - 1) / 2), size - 2) for value in (right, down))
        patch = picture[row : row + 2, column : column + 2]
        patch[:] = np.maximum(patch, (near + 2) / 3)
    return picture
