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
from boxwright_core.synth.street import STREET_CLASSES, simulate_street

WORTH_A_POOL = 32


@dataclass(frozen=True)
class Rooms:
    points: int
    frame_share: float
    place: str | None
    meshes: Path | None
    suffix = ".ply"

    def lists(self) -> dict[str, Sequence[str]]:
        library = _library(self.meshes)
        credits = {"credits.txt": library.credits} if library else {}
        return {"classes.txt": CLASSES, "parts.txt": PARTS, **credits}

    def simulate(self, seed: int) -> tuple[bytes, Boxes]:
        is_frame = np.random.default_rng([seed, 1]).random() < self.frame_share
        scan = simulate_room(
            seed,
            library=_library(self.meshes),
            sensor="frame" if is_frame else "handheld",
            place=self.place,
            points=self.points,
        )
        per_point = {
            "instance": scan.point_instances,
            "class": scan.point_classes,
            "part": scan.point_parts,
        }
        extras = {name: values.astype(np.int8) for name, values in per_point.items()}
        boxes = Boxes.from_rows(scan.boxes, [CLASSES[index] for index in scan.box_classes])
        return encode_ply(scan.points, scan.colors, extras), boxes


@dataclass(frozen=True)
class Streets:
    beams: int | None = None
    field_of_view: float = 360.0
    suffix = ".bin"

    def lists(self) -> dict[str, Sequence[str]]:
        return {"classes.txt": STREET_CLASSES}

    def simulate(self, seed: int) -> tuple[bytes, Boxes]:
        sweep = simulate_street(seed, beams=self.beams, field_of_view=self.field_of_view)
        boxes = Boxes.from_rows(sweep.boxes, [STREET_CLASSES[i] for i in sweep.box_classes])
        return np.column_stack([sweep.points, sweep.intensity]).astype("<f4").tobytes(), boxes


def write_simulated(world: Rooms | Streets, out: Path, seeds: range) -> Iterator[int]:
    """Write a scan for each seed, on all cores. Yields each one's count of boxes."""
    for seed in seeds:
        for path in _paths(world, out, seed):
            if path.exists():
                raise BoxwrightError(f"{path} exists; choose another folder or another seed")
    write = partial(_write_scan, world, out)
    yield write(seeds[0])  # a bad option is refused here, and the meshes are read only once
    for name, words in world.lists().items():
        write_atomically(out / name, "".join(f"{word}\n" for word in words).encode())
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


def _paths(world: Rooms | Streets, out: Path, seed: int) -> tuple[Path, Path]:
    return out / "points" / f"{seed:06}{world.suffix}", out / "labels" / f"{seed:06}.txt"


def _write_scan(world: Rooms | Streets, out: Path, seed: int) -> int:
    (scan, boxes), (scan_path, labels_path) = world.simulate(seed), _paths(world, out, seed)
    write_atomically(scan_path, scan)
    write_labels(boxes, labels_path, "openpcdet")
    return len(boxes)
