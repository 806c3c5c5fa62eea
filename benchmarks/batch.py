"""Batch runs: their rate and memory, whole buildings, and kills. Memory is read from /proc."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import laspy
import numpy as np

import boxwright
from benchmarks.layouts import side_by_side, two_storeys
from boxwright_core.engine.evaluation import evaluate
from boxwright_core.formats.datasets import find_labelled_scans
from boxwright_core.formats.scenes import find_scans
from boxwright_core.synth import simulate_room
from tests.batch.outputs import contents

DETECT = [sys.executable, "-m", "boxwright", "detect"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
POINTS_A_ROOM, ROOM_SIDE, STOREY = 100_000, 5.5, 3.4


def measured(scans, out):
    """Seconds, and the sum of the peaks of the command and its workers, in MB."""
    start, peaks = time.perf_counter(), {}
    with subprocess.Popen([*DETECT, scans, "--out", out], **QUIET) as process:
        while process.poll() is None:
            time.sleep(0.1)
            with suppress(OSError, IndexError):
                lists = Path(f"/proc/{process.pid}/task").glob("*/children")
                for pid in (process.pid, *" ".join(map(Path.read_text, lists)).split()):
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(status.split("VmHWM:")[1].split()[0]) / 1024
    assert process.returncode == 0
    return time.perf_counter() - start, sum(peaks.values())


def linked(rooms, count, folder):
    folder.mkdir()
    for number, scan in enumerate(islice(cycle(find_scans(rooms)), count)):
        (folder / f"{number:05}{scan.suffix}").symlink_to(scan.absolute())
    return folder


def folders(rooms, work):
    model, clouds = (
        boxwright.load_model("votenet"),
        [boxwright.read_scene(s) for s in find_scans(rooms)],
    )
    model.detect(clouds[0])
    start = time.perf_counter()
    for scene in islice(cycle(clouds), 500):
        model.detect(boxwright.Scene(scene.points))
    print(f"Bare detect in a loop: {500 / (time.perf_counter() - start):.1f} scans a second")
    for count in (500, 5000):
        seconds, memory = measured(linked(rooms, count, work / str(count)), work / f"out-{count}")
        print(f"{count} files: {count / seconds:.1f} scans a second, {memory:.0f} MB", flush=True)


def floors(rooms, work):
    """Rooms are drawn, arranged and sampled anew each round, since one draw moves mAP by points."""
    model, chance = boxwright.load_model("votenet"), np.random.default_rng(0)
    every = [(scan.scene().points, scan.boxes()) for scan in find_labelled_scans(rooms)]

    def score(scans):
        found = ((model.detect(boxwright.Scene(p), 0.01).axis_aligned(), b) for p, b in scans)
        return 100 * evaluate(found).mean_average_precision[0]

    print("| One at a time | Side by side | Two storeys | Shared walls |")
    for _ in range(5):
        some = [
            (chance.permutation(every[i][0]), every[i][1])
            for i in chance.permutation(len(every))[:16]
        ]
        layouts = (some, [side_by_side(some, 1)], [two_storeys(some, 1)], [side_by_side(some, 0.1)])
        print("|", " | ".join(f"{score(scans):.1f}" for scans in layouts), "|", flush=True)


def buildings(rooms, work):
    """Four storeys of simulated rooms, as a LAS file that is written room by room."""
    simulated = (simulate_room(seed, points=POINTS_A_ROOM).points for seed in range(200))
    small = list(
        islice((p - p.min(0) for p in simulated if np.ptp(p, axis=0).max() < ROOM_SIDE), 24)
    )
    small = [
        np.resize(points, (POINTS_A_ROOM, 3)) for points in small if np.ptp(points[:, 2]) < 3.1
    ]
    for columns in (5, 10, 25):
        header = laspy.LasHeader(point_format=0)
        header.scales = [0.001] * 3
        with laspy.open(path := work / "building.las", "w", header=header) as file:
            for points, place in zip(cycle(small), np.ndindex(columns, 10, 4)):
                record = laspy.ScaleAwarePointRecord.zeros(len(points), header=header)
                record.x, record.y, record.z = (
                    points + np.multiply(place, (ROOM_SIDE, ROOM_SIDE, STOREY))
                ).T
                file.write_points(record)
        seconds, memory = measured(path, out := work / f"building-{columns}")
        count, boxes = 40 * columns, boxwright.read_labels(out / "building.las.boxwright.json")
        area = f"{count * POINTS_A_ROOM / 1e6:.0f} million | {count * ROOM_SIDE**2:,.0f}"
        print(f"| {area} | {seconds:.0f} | {memory:,.0f} | {len(boxes):,} |", flush=True)


def kills(rooms, work):
    scans, chance = linked(rooms, 600, work / "scans"), random.Random(0)
    measured(scans, work / "whole")
    for _ in range(20):
        with subprocess.Popen([*DETECT, scans, "--out", work / "broken"], **QUIET) as process:
            time.sleep(chance.uniform(1.5, 4))
            process.kill()
    done = len(list((work / "broken").glob("*.boxwright.json")))
    measured(scans, work / "broken")
    is_same = contents(work / "whole") == contents(work / "broken")
    print(f"{done} of 600 were done under 20 kills; the resumed outputs are the same: {is_same}")


def main():
    parts = {part.__name__: part for part in (folders, floors, buildings, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path, help="a folder of rooms with labels")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in options.only:
        with tempfile.TemporaryDirectory() as work:
            parts[name](options.rooms, Path(work))


if __name__ == "__main__":
    main()
