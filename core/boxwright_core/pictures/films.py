"""Stages as a picture or an animation, with their captions."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import write_atomically
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.colours import ACCENT, BRIGHT, ON_CANVAS, PANEL, VEIL, class_colors
from boxwright_core.pictures.framing import first_view, usual_heights
from boxwright_core.pictures.insets import Rect, paint_tableau, shortened
from boxwright_core.pictures.marks import box_lines
from boxwright_core.pictures.raster import Raster, scan_picture
from boxwright_core.pictures.styling import MOST_BOXES
from boxwright_core.pictures.tableau import Showing, Tableau
from boxwright_core.scene import Scene

STILLS, FILMS = (".png", ".jpg", ".jpeg"), (".gif", ".webp")
FINENESS, FOOTER = 2, 58
STEPS, STEP_MILLISECONDS, REST_MILLISECONDS = 14, 50, 1300
THUMBNAIL, THUMBNAIL_POINTS = (320, 220), 12_000
SMALLEST, LARGEST = 160, 4096


def check_picture(path: Path, size: tuple[int, int]) -> None:
    if path.suffix.lower() not in STILLS + FILMS:
        raise BoxwrightError(f"cannot write {path}: it must end in {', '.join(STILLS + FILMS)}")
    if not SMALLEST <= min(size) <= max(size) <= LARGEST:
        raise BoxwrightError(f"a picture's sides must be from {SMALLEST} to {LARGEST} pixels")


def write_picture(
    path: Path,
    scene: Scene,
    showing: Showing,
    keys: Sequence[str],
    camera: Camera,
    heights: tuple[float, float],
    report: Callable[[float], None] = lambda share: None,
) -> None:
    """An animation plays the stages in turn. A still shows the last, with the others laid over."""
    check_picture(path, camera.size)
    scan, buffer = scan_picture(scene, camera, heights, FINENESS, 1 - VEIL), io.BytesIO()
    kind = Image.registered_extensions()[path.suffix.lower()]
    if path.suffix.lower() in STILLS:
        still = replace(showing, key=keys[-1], overlays=(*showing.overlays, *keys[:-1]))
        next(_frames(scan, scene, still, camera, [1.0])).save(buffer, kind, quality=92)
    else:
        frames, steps = list[Image.Image](), np.linspace(0, 1, STEPS).tolist()
        for done, key in enumerate(keys, 1):
            frames += _frames(scan, scene, replace(showing, key=key), camera, steps)
            report(done / len(keys))
        durations = ([STEP_MILLISECONDS] * (STEPS - 1) + [REST_MILLISECONDS]) * len(keys)
        first, *rest = _in_one_palette(frames) if kind == "GIF" else frames
        first.save(buffer, kind, save_all=True, append_images=rest, duration=durations, loop=0)
    write_atomically(path, buffer.getvalue())


def thumbnail(scene: Scene, boxes: Boxes) -> Image.Image:
    """With boxes in the working frame."""
    points, place = scene.working_points[:: len(scene) // 1500 | 1], scene.frame.place
    camera, heights = first_view(points, place, THUMBNAIL), usual_heights(points, place)
    raster = Raster(scan_picture(scene, camera, heights, 1, 0.6, THUMBNAIL_POINTS), 1)
    raster.lines(box_lines(boxes[:MOST_BOXES], class_colors(boxes.labels[:MOST_BOXES])), camera, 1)
    return raster.finished()


def _frames(
    scan: Image.Image, scene: Scene, showing: Showing, camera: Camera, steps: Sequence[float]
) -> Iterator[Image.Image]:
    tableau = Tableau(showing, scene.working_points)
    for progress in steps:
        raster = Raster(scan.crop((0, 0, scan.width, scan.height + FOOTER * FINENESS)), FINENESS)
        dots, lines = tableau.at(progress)
        raster.lines(lines, camera)
        raster.dots(dots, camera)
        paint_tableau(raster, tableau, camera, tags=progress == 1)
        _paint_footer(raster, showing, camera.size, progress)
        yield raster.finished()


def _paint_footer(raster: Raster, showing: Showing, size: tuple[int, int], progress: float) -> None:
    (width, top), stages, stage = size, showing.trace.stages, showing.trace[showing.key]
    before = stages.index(stage)
    raster.fill(Rect(0, top, width, FOOTER), PANEL)
    raster.fill(Rect(0, top, width * (before + progress) / len(stages), 2), ACCENT)
    raster.text(12, top + 10, f"{before + 1} of {len(stages)}:  {stage.title}", BRIGHT)
    raster.text(12, top + 31, shortened(raster, stage.caption, width - 24), ON_CANVAS)


def _in_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """So that the scan neither flickers nor is stored again for each frame."""
    rests = np.vstack([np.asarray(frame)[::2, ::2] for frame in frames[STEPS - 1 :: STEPS]])
    palette = Image.fromarray(rests).quantize(255, Image.Quantize.FASTOCTREE)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
