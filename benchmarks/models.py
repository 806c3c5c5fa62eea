"""Whole `detect` of each detector: room detectors in turns, and STD with the dense baseline."""

import argparse
from pathlib import Path

import boxwright
from benchmarks import dense_baseline
from benchmarks.timing import in_turns
from boxwright_core.formats.scenes import find_scans
from boxwright_core.models.table import models_for


def detecting(weights):
    model = boxwright.load_model(None, weights)
    return lambda points: model.detect(boxwright.Scene(points))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path)
    parser.add_argument("streets", type=Path)
    parser.add_argument("--weights", nargs="*", default=[], help="more room detectors")
    options = parser.parse_args()
    bundled = [model.default_weights for model in models_for("detect") if model.place == "rooms"]
    for folder, rivals in (
        (options.rooms, {name: detecting(name) for name in (*bundled, *options.weights)}),
        (
            options.streets,
            {"dense baseline": dense_baseline.forward, "std-streets": detecting("std-streets")},
        ),
    ):
        times = in_turns(
            rivals, [boxwright.read_scene(scan).points for scan in find_scans(folder)], 1
        )
        for name, milliseconds in times.items():
            print(
                f"| {name} | {milliseconds:.0f} | {milliseconds / next(iter(times.values())):.2f} |"
            )


if __name__ == "__main__":
    main()
