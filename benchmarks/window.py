"""The window's launch, frame rates, longest stall and memory. It needs a display, such as Xvfb."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boxwright import Boxes
from boxwright.gui.application import collect_garbage_here
from boxwright.gui.background import Background
from boxwright.gui.theme import apply_theme
from boxwright.gui.window import MainWindow
from boxwright_core.synth import simulate_room

FRAMES, BOXES = 90, 500
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
LAUNCH = """
import os, time
from boxwright.cli import main
from boxwright.gui.viewport.view import Viewport
paint = Viewport.paintGL
def first_frame(view):
    paint(view)
    print(time.time(), flush=True)
    os._exit(0)
Viewport.paintGL = first_frame
main()
"""


def write_room(path, count):
    """One simulated room, repeated with a little noise, as a binary PLY with colours."""
    room, random = simulate_room(7, place="office", points=200_000), np.random.default_rng(0)
    names = [
        *(f"float {axis}" for axis in "xyz"),
        *(f"uchar {c}" for c in ("red", "green", "blue")),
    ]
    with path.open("wb") as file:
        header = ["ply", "format binary_little_endian 1.0", f"element vertex {count}"]
        file.write("\n".join([*header, *(f"property {n}" for n in names), "end_header\n"]).encode())
        for start in range(0, count, len(room.points)):
            rows = np.empty(len(room.points), [("xyz", "<f4", 3), ("rgb", "u1", 3)])
            rows["xyz"], rows["rgb"] = (
                room.points + random.normal(0, 0.01, room.points.shape),
                room.colors,
            )
            file.write(rows[: count - start].tobytes())


def longest_stall(window, act):
    """In milliseconds, from `act` until all is done and drawn."""
    ticks, timer = [time.perf_counter()], QTimer(interval=2)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    act()
    while True:
        QTest.qWait(50)
        if window.view.is_at_rest and not any(
            job.is_busy for job in window.findChildren(Background)
        ):
            timer.stop()
            return 1000 * np.diff(ticks).max()


def frame_rate(view, start):
    """Of a drag in a circle, with each move drawn before the next."""
    frames = []
    view.frameSwapped.connect(count := lambda: frames.append(time.perf_counter()))
    QTest.mousePress(view, LEFT, PLAIN, start)
    for step in range(FRAMES):
        seen, turn = len(frames), step / 8
        QTest.mouseMove(view, start + QPoint(round(70 * np.cos(turn)), round(35 * np.sin(turn))))
        while len(frames) == seen:
            QApplication.processEvents()
    view.frameSwapped.disconnect(count)
    QTest.mouseRelease(view, LEFT, PLAIN, start)
    return (len(frames) - 1) / (frames[-1] - frames[0])


def launch_seconds():
    start = time.time()
    return float(subprocess.check_output([sys.executable, "-c", LAUNCH])) - start


def measure(window, path):
    session, view, random = window.session, window.view, np.random.default_rng(0)
    stalls = [
        longest_stall(window, act) for act in (lambda: window.open(path), window.modelling.detect)
    ]
    orbit = frame_rate(view, QPoint(100, 100))
    places = random.choice(session.scan.cloud.sample, BOXES)
    boxes = Boxes(places, random.uniform(0.2, 0.7, (BOXES, 3)), random.uniform(-3, 3, BOXES))
    longest_stall(window, lambda: session.add(boxes))
    session.select(session.shown[-1].id)
    session.reshape(Boxes([view.camera.target], [[1.5, 1.5, 1]]))
    stalls.append(longest_stall(window, lambda: window.editing.nudge(1, 0, 0)))
    grab = view.camera.project(session.selected_boxes.centers + np.array([0.35, 0.3, 0.1]))[0][0]
    before = session.selected
    drag = frame_rate(view, QPoint(*grab.round().astype(int).tolist()))
    assert session.selected != before, "the drag missed its box"
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{orbit:.0f} | {drag:.0f} | {' | '.join(f'{ms:.0f}' for ms in stalls)} | {memory:,.0f}"


def new_window():
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    collect_garbage_here(QApplication([]))
    apply_theme()
    window = MainWindow()
    window.show()
    longest_stall(window, lambda: QTest.qWait(500))
    return window


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 5, 20])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        print(f"Launch to the first frame: {np.median([launch_seconds() for _ in range(3)]):.2f} s")
        window = new_window()
        print(f"The view is {window.view.width()} by {window.view.height()} pixels\n")
        print("| Points | Orbit, fps | Drag, fps | Stall: load, ms | detect | save | Memory, MB |")
        for millions in options.millions:
            write_room(path := Path(folder, f"{millions}.ply"), int(millions * 1e6))
            print(f"| {millions:g} million | {measure(window, path)} |", flush=True)
        window.close()


if __name__ == "__main__":
    main()
