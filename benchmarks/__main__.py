"""Each kernel beside its peer, and whole detection beside the dense baseline."""

import argparse
from pathlib import Path

import fpsample
from scipy.spatial import cKDTree

import boxwright
import boxwright_kernels as kernels
from benchmarks import dense_baseline, peers
from benchmarks.cases import cases_from
from benchmarks.timing import print_ratios
from boxwright_core.engine.devices import choose_device, describe, has_bfloat16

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


def detection(weights, device, precision):
    model = boxwright.load_model("votenet", weights, device, precision=precision)
    return (
        f"Whole `detect`, {model.name}, {precision}",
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
    cases, weights = cases_from(options.rooms, device), dict.fromkeys([None, options.weights])
    precisions = ("float32", "bfloat16")[: 1 + has_bfloat16(device)]
    detections = [
        detection(w, options.device, precision) for w in weights for precision in precisions
    ]
    print(f"{describe(device)}; medians over {len(cases)} rooms and {options.rounds} rounds\n")
    print_ratios((*KERNELS, *detections), cases, options.rounds)


if __name__ == "__main__":
    main()
