"""The share of each scan's six best boxes that are found again when its frame is changed."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import boxwright
from boxwright_core.formats.scenes import find_scans
from boxwright_core.models.table import usual_model
from boxwright_core.transforms import file_from_z_up

BEST, NEAR = 6, 0.25


def changes(random):
    """Each as a matrix and an offset."""
    same, y_up, bearing = np.eye(3), file_from_z_up("y"), random.uniform(0, 2 * np.pi)
    turn = Rotation.from_euler("z", random.uniform(0, 2 * np.pi)).as_matrix()
    tilt = Rotation.from_rotvec([10 * np.cos(bearing), 10 * np.sin(bearing), 0], True).as_matrix()
    return {
        "millimetres": (1000 * same, 0),
        "feet": (same / 0.3048, 0),
        "y up": (y_up, 0),
        "turned": (turn, 0),
        "tilted by 10°": (tilt, 0),
        "UTM offset": (same, np.array([512_345.0, 5_412_345, 312])),
        "raised by 1.7 m, intensity times 255": (same, np.array([0, 0, 1.7])),
        "millimetres, y up, turned and tilted": (1000 * y_up @ tilt @ turn, 0),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    random, found, models = np.random.default_rng(0), defaultdict(list), {}

    def detect(scene):
        name = usual_model("detect", scene.frame.place).id
        models[name] = models.get(name) or boxwright.load_model(name)
        return models[name].detect(scene)

    for scene in map(boxwright.read_scene, find_scans(parser.parse_args().folder)):
        best = detect(scene).centers[:BEST]
        brighter = None if scene.intensity is None else scene.intensity * 255
        for name, (matrix, offset) in changes(random).items():
            boxes = detect(boxwright.Scene(scene.points @ matrix.T + offset, intensity=brighter))
            centers = (boxes.centers - offset) @ np.linalg.inv(matrix).T
            found[name] += list(
                np.linalg.norm(best[:, None] - centers, axis=2).min(1, initial=9) < NEAR
            )
    for name, hits in found.items():
        print(f"| {name} | {100 * np.mean(hits):.0f} |")


if __name__ == "__main__":
    main()
