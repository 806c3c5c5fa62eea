"""Folders of simulated scans, in the layout that the trainer and the scorer read."""

import multiprocessing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import write_atomically
from boxwright_core.formats.labels import write_labels
from boxwright_core.formats.scenes.ply import encode_ply
from boxwright_core.synth import CLASSES, PARTS, MeshLibrary, simulate_room

WORTH_A_POOL = 32


@dataclass(frozen=True)
class Simulation:
    out: Path
    points: int
    frame_share: float
    place: str | None
    meshes: Path | None

    def labels_path(self, seed: int) -> Path:
        return self.out / "labels" / f"{seed:06}.txt"

    def scan_path(self, seed: int) -> Path:
        return self.out / "points" / f"{seed:06}.ply"


def write_simulated(simulation: Simulation, seeds: range) -> Iterator[int]:
    """Write a scan for each seed, on all cores. Yields each one's count of boxes."""
    for seed in seeds:
        for path in (simulation.scan_path(seed), simulation.labels_path(seed)):
            if path.exists():
                raise BoxwrightError(f"{path} exists; choose another folder or another seed")
    write = partial(_write_scan, simulation)
    yield write(seeds[0])  # a bad option is refused here, and the meshes are read only once
    lists: dict[str, Sequence[str]] = {"classes.txt": CLASSES, "parts.txt": PARTS}
    if library := _library(simulation.meshes):
        lists["credits.txt"] = library.credits
    for name, words in lists.items():
        write_atomically(simulation.out / name, "".join(f"{word}\n" for word in words).encode())
    if len(seeds) < WORTH_A_POOL:
        yield from map(write, seeds[1:])
    else:
        with multiprocessing.get_context("spawn").Pool(initializer=_use_one_thread) as pool:
            yield from pool.imap_unordered(write, seeds[1:], chunksize=4)


def _use_one_thread() -> None:
    """BLAS threads spin while they wait, and would take the cores from the other processes."""
    threadpool_limits(1)


@cache
def _library(folder: Path | None) -> MeshLibrary | None:
    return None if folder is None else MeshLibrary.load(folder)


def _write_scan(simulation: Simulation, seed: int) -> int:
    is_frame = np.random.default_rng([seed, 1]).random() < simulation.frame_share
    scan = simulate_room(
        seed,
        library=_library(simulation.meshes),
        sensor="frame" if is_frame else "handheld",
        place=simulation.place,
        points=simulation.points,
    )
    per_point = {
        "instance": scan.point_instances,
        "class": scan.point_classes,
        "part": scan.point_parts,
    }
    extras = {name: values.astype(np.int8) for name, values in per_point.items()}
    write_atomically(simulation.scan_path(seed), encode_ply(scan.points, scan.colors, extras))
    boxes = Boxes.from_rows(scan.boxes, [CLASSES[index] for index in scan.box_classes])
    write_labels(boxes, simulation.labels_path(seed), "openpcdet")
    return len(boxes)
