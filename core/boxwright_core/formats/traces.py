"""A trace as NPZ and a stage as PLY, for other programs."""

import io
import re
from dataclasses import fields
from pathlib import Path

import msgspec
import numpy as np

from boxwright_core.annotation.document import Document
from boxwright_core.arrays import Array
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import StrPath, write_atomically
from boxwright_core.formats.labels import LabelFile, ply
from boxwright_core.formats.scenes.ply import encode_ply
from boxwright_core.pictures.colours import class_colors, ramp
from boxwright_core.trace import Balls, ClassScores, Segmentation, Stage, Trace


def write_trace(trace: Trace, path: StrPath) -> None:
    """Plain arrays, under names such as `votes/centers`. `stages` is JSON that lists them."""
    arrays, stages = dict[str, Array](), []
    for stage in trace.stages:
        named = _arrays(stage) | {f"values/{name}": v for name, v in stage.values.items()}
        for number, links in enumerate(stage.links):
            named[f"links/{number}/pairs"] = links.pairs
            if links.weights is not None:
                named[f"links/{number}/weights"] = links.weights
        arrays |= {f"{stage.key}/{name}": array for name, array in named.items()}
        words = {name: getattr(stage, name) for name in ("key", "title", "caption", "seconds")}
        sources = [{"source": links.source, "kind": links.kind} for links in stage.links]
        stages.append(words | {"items": type(stage.items).__name__, "links": sources})
    arrays["stages"], buffer = np.array(msgspec.json.encode(stages).decode()), io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    write_atomically(Path(path), buffer.getvalue())


def write_stage(stage: Stage, path: StrPath) -> None:
    """Boxes as a mesh, and anything else as points with their values as properties."""
    items, path = stage.items, Path(path)
    if isinstance(items, ClassScores):
        raise BoxwrightError(f"cannot write {path}: {stage.key} has no place in space")
    if isinstance(items, Boxes):
        write_atomically(path, ply.encode(Document().adding(items), LabelFile(path)))
        return
    values = {re.sub(r"\W+", "_", name, flags=re.ASCII): v for name, v in stage.values.items()}
    first = next(iter(values.values()), np.ones(len(items)))
    colors = ramp(np.interp(first, [first.min(initial=0), first.max(initial=0)], [0, 1]))
    if isinstance(items, Balls):
        values["radius"] = np.full(len(items), items.radius)
    if isinstance(items, Segmentation):
        colors, values["class"] = class_colors(items.classes)[items.labels], items.labels * 1.0
    title = "a stage from Boxwright"  # so that no folder takes it for a scan
    write_atomically(
        path, encode_ply(items.centers, (255 * colors).astype(np.uint8), values, title)
    )


def _arrays(stage: Stage) -> dict[str, Array]:
    items = stage.items
    if isinstance(items, Boxes):
        return {
            name: np.asarray(part) for name, part in vars(items.about_z()).items() if name != "up"
        }
    return {field.name: np.asarray(getattr(items, field.name)) for field in fields(items)}
