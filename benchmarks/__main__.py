"""Each kernel beside its peer, and whole detection beside the dense baseline."""

import argparse
from pathlib import Path
from types import SimpleNamespace

import fpsample
import numpy as np
import torch
from scipy.spatial import cKDTree

import boxwright
import boxwright_kernels as kernels
from benchmarks import dense_baseline, peers
from benchmarks.timing import in_turns
from boxwright_core.engine.devices import choose_device, describe
from boxwright_core.formats.scenes import find_scans
from boxwright_core.synth import simulate_room

POINTS = 40_000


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


# The work, the peer's name, Boxwright's way, and the peer's.
KERNELS = (
    (
        "Sampling, 2,048 of 40,000",
        "fpsample",
        lambda c: kernels.farthest_points(c.on.points, 2048),
        lambda c: fpsample.bucket_fps_kdline_sampling(c.points, 2048, h=7, start_idx=0),
    ),
    (
        "Sampling, 4,096 of a million",
        "fpsample",
        lambda c: kernels.farthest_points(c.on.large, 4096),
        lambda c: fpsample.bucket_fps_kdline_sampling(c.large, 4096, h=9, start_idx=0),
    ),
    (
        "Ball query, 2,048 balls of 0.2 m",
        "cKDTree",
        lambda c: kernels.ball_query(c.on.points, c.on.centers, 0.2, 64),
        lambda c: peers.ball_query(c.points, c.centers, 0.2),
    ),
    (
        "Three nearest, 1,024 among 512",
        "cKDTree",
        lambda c: kernels.three_nearest(c.on.centers[:, :1024], c.on.centers[:, :512]),
        lambda c: cKDTree(c.centers[:512]).query(c.centers[:1024], 3),
    ),
    (
        "All points in 256 boxes",
        "torch",
        lambda c: kernels.points_in_boxes(c.on.points, c.on.boxes, 8192),
        lambda c: peers.count_points_in_boxes(c.points, c.boxes),
    ),
    (
        "Rotated IoU, 256 by 256",
        "NumPy, axis-aligned",
        lambda c: kernels.box_iou(c.on.boxes, c.on.boxes),
        lambda c: peers.axis_aligned_iou(c.boxes),
    ),
    (
        "NMS of 256",
        "NumPy",
        lambda c: kernels.non_maximum_suppression(c.on.overlaps, c.on.scores, 0.25),
        lambda c: peers.non_maximum_suppression(c.overlaps, c.scores, 0.25),
    ),
)


def detection(weights, device):
    model = boxwright.load_model("votenet", weights, device)
    return (
        f"Whole `detect`, {model.name}",
        "dense forward pass",
        lambda c: model.detect(boxwright.Scene(c.points)),
        lambda c: dense_baseline.forward(c.points),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=Path, help="a folder of scans; by default, simulated ones")
    parser.add_argument("--weights", help="a VoteNet to time as well as the bundled one")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    device = choose_device(options.device)
    if options.rooms:
        clouds = [boxwright.read_scene(scan).working_points for scan in find_scans(options.rooms)]
    else:
        clouds = [simulate_room(seed, place="office").points for seed in range(5)]
    cases = [make_case(points, device) for points in clouds]
    detections = [detection(weights, options.device) for weights in {None: 0, options.weights: 0}]

    print(f"{describe(device)}; medians over {len(cases)} rooms and {options.rounds} rounds\n")
    print("| Work | Boxwright, ms | Peer | Peer, ms | Ratio |\n|---|--:|---|--:|--:|")
    for work, peer, ours, theirs in (*KERNELS, *detections):
        mine, other = in_turns({"ours": ours, peer: theirs}, cases, options.rounds).values()
        print(f"| {work} | {mine:.2f} | {peer} | {other:.2f} | {other / mine:.1f} |", flush=True)


if __name__ == "__main__":
    main()
