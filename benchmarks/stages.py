"""The stage explorer: the cost of tracing, of a step, and of an animation. It needs a display."""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import boxwright
from benchmarks.timing import in_turns
from benchmarks.window import longest_stall, new_window
from boxwright_core.formats.scenes import find_scans
from boxwright_core.models.table import models_for


def tracing_cost(model, scans):
    detector, clouds = (
        boxwright.load_model(model.id),
        [boxwright.read_scene(s).points for s in scans],
    )
    ways = {
        way: lambda p, way=way: way(boxwright.Scene(p)) for way in (detector.trace, detector.detect)
    }
    return np.divide(*in_turns(ways, clouds, 1).values())


def steps(window):
    """For each stage, the milliseconds to its first frame, and the frames a second after that."""
    explorer, frames, found = window.explorer, [], []
    window.view.frameSwapped.connect(count := lambda: frames.append(time.perf_counter()))
    explorer.show(None)
    for _ in explorer.keys:
        QTest.qWait(100)
        frames.clear()
        start = time.perf_counter()
        explorer.step(1)
        while explorer.is_moving:
            QApplication.processEvents()
        found.append((1000 * (frames[0] - start), (len(frames) - 1) / (frames[-1] - frames[0])))
    window.view.frameSwapped.disconnect(count)
    return np.array(found).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path)
    parser.add_argument("streets", type=Path)
    options = parser.parse_args()
    scans = {place: find_scans(getattr(options, place)) for place in ("rooms", "streets")}
    costs = {model: tracing_cost(model, scans[model.place]) for model in models_for("detect")}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        window = new_window()
        print("| Model | Tracing, times `detect` | Slowest step, ms | Slowest animation, fps |")
        for model, cost in costs.items():
            path = Path(shutil.copy(scans[model.place][0], folder))
            longest_stall(window, lambda path=path: window.open(path))
            window.chooser.show_model(model)
            longest_stall(window, window.modelling.detect)
            QTest.qWait(1000)
            waits, rates = steps(window)
            window.session.select(window.session.shown[0].id)
            waits, rates = np.hstack([[waits, rates], steps(window)])
            print(
                f"| {model.title} | {cost:.2f} | {waits.max():.0f} | {rates.min():.0f} |",
                flush=True,
            )
        window.close()


if __name__ == "__main__":
    main()
