"""One click on each labelled object, at its point nearest its median.

    python -m benchmarks.fitting FOLDER [--no-class]

Streets are scored from above. Where all of a room's labels are axis-aligned, as ScanNet's are, the
axis-aligned box round ours is scored. Times are CPU time, on a scan that is already open.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from boxwright import BoxwrightError
from boxwright_core.engine.evaluation import overlaps
from boxwright_core.fitting.fitter import Fitter
from boxwright_core.formats.datasets import find_labelled_scans

FEWEST_POINTS = 50


def clicks(scene, truth):
    """Each box that has points enough, and where it is clicked."""
    for index in range(len(truth)):
        points = scene.points[truth[index].holds(scene.points)[0]]
        if len(points) >= FEWEST_POINTS:
            distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
            yield truth[index], points[distances.argmin()]


def flattened(box):
    return box.changed(centers=box.centers * [1, 1, 0], sizes=[[*box.sizes[0, :2], 1]])


def measure(folder, with_class=True):
    """The IoUs of each class, in which a refusal is 0, and each click's milliseconds."""
    scores, times = defaultdict(list), []
    for labelled in find_labelled_scans(folder):
        scene, truth = labelled.scene(), labelled.boxes()
        fitter = Fitter(scene)
        for wanted, point in clicks(scene, truth):
            label, start = wanted.labels[0], time.process_time()
            try:
                box = fitter.fit(point, label if with_class else None)
            except BoxwrightError:
                scores[label].append(0.0)
                continue
            times.append(1000 * (time.process_time() - start))
            if scene.frame.place == "streets":
                box, wanted = flattened(box), flattened(wanted)
            elif not truth.yaws.any():
                box = box.axis_aligned()
            scores[label].append(overlaps(box, wanted).item())
    return scores, times


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-class", action="store_true", help="do not say what is clicked")
    options = parser.parse_args()
    scores, times = measure(options.folder, not options.no_class)
    print("| Class | Objects | Median IoU |\n|---|---|---|")
    for label, values in sorted(scores.items()):
        print(f"| {label} | {len(values)} | {np.median(values):.3f} |")
    print(f"\nA click takes {np.median(times):.0f} ms, and at worst {max(times):.0f} ms.")


if __name__ == "__main__":
    main()
