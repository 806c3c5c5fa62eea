"""The inputs that kernels and detection are timed on."""

from types import SimpleNamespace

import numpy as np
import torch

import boxwright
import boxwright_kernels as kernels
from benchmarks import peers
from boxwright_core.formats.scenes import find_scans
from boxwright_core.synth import simulate_room

POINTS = 40_000


def cases_from(rooms, device):
    """Of a folder's scans, or with none, of simulated rooms."""
    if rooms:
        return [make_case(boxwright.read_scene(scan).points, device) for scan in find_scans(rooms)]
    return [make_case(simulate_room(seed, place="office").points, device) for seed in range(5)]


def make_case(points, device):
    """One room's inputs for every kernel: as arrays, and under `on` as batches on the device."""
    random = np.random.default_rng(0)
    points = np.ascontiguousarray(random.permutation(points)[:POINTS], np.float32)
    centers = points[kernels.farthest_points(torch.from_numpy(points)[None], 2048)[0]]
    shapes = random.uniform([0.3, 0.3, 0.3, -3], [2, 1, 1, 3], (256, 4))
    boxes = np.column_stack([centers[:256], shapes]).astype(np.float32)
    large = np.tile(points, (25, 1)) + random.normal(0, 0.01, (25 * len(points), 3))
    arrays = {
        "points": points,
        "large": large.astype(np.float32),
        "centers": centers,
        "boxes": boxes,
        "overlaps": peers.axis_aligned_iou(boxes),
        "scores": random.random(256, np.float32),
    }
    on = {name: torch.from_numpy(array)[None].to(device) for name, array in arrays.items()}
    return SimpleNamespace(**arrays, on=SimpleNamespace(**on))
