"""Boxwright on a CUDA GPU, beside the authors' code with its CUDA operations.

Give it a clone of facebookresearch/votenet whose `pointnet2` extension is built and installed.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import torch

import boxwright
import boxwright_kernels as kernels
from benchmarks.cases import cases_from
from benchmarks.timing import print_ratios
from boxwright_core.engine.devices import choose_device, describe


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("authors", type=Path, help="the clone")
    parser.add_argument("weights", help="a VoteNet of the paper's size, for ScanNet")
    parser.add_argument("--rooms", type=Path, help="a folder of scans; by default, simulated ones")
    options = parser.parse_args()
    device = choose_device("cuda")
    sys.path += [str(options.authors / part) for part in ("models", "pointnet2", "utils")]
    theirs, sizes = import_module("pointnet2_utils"), np.ones((18, 3))
    network = import_module("votenet").VoteNet(18, 1, 18, sizes, 1, 256, sampling="seed_fps")
    network, model = (
        network.to(device).eval(),
        boxwright.load_model("votenet", options.weights, "cuda"),
    )

    @torch.inference_mode()
    def forward(case):
        return network({"point_clouds": case.on.points[..., [0, 1, 2, 2]]})

    rows = (
        (
            "Whole `detect`",
            "forward pass",
            lambda c: model.detect(boxwright.Scene(c.points)),
            forward,
        ),
        (
            "Sampling, 2,048 of 40,000",
            "authors'",
            lambda c: kernels.farthest_points(c.on.points, 2048),
            lambda c: theirs.furthest_point_sample(c.on.points, 2048),
        ),
        (
            "Ball query, 2,048 balls of 0.2 m",
            "authors'",
            lambda c: kernels.ball_query(c.on.points, c.on.centers, 0.2, 64),
            lambda c: theirs.ball_query(0.2, 64, c.on.points, c.on.centers),
        ),
    )
    print(describe(device))
    print_ratios(rows, cases_from(options.rooms, device), rounds=5)


if __name__ == "__main__":
    main()
