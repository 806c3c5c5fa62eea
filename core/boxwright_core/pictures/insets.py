"""What is drawn flat over a view: legends, bars, pictures and name tags."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from boxwright_core.arrays import Array, Floats
from boxwright_core.class_sets import class_colour
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.colours import BRIGHT, CANVAS, ON_CANVAS, WARNING, ramp
from boxwright_core.pictures.styling import Key
from boxwright_core.pictures.tableau import Tableau, Tag
from boxwright_core.trace import ClassScores, Images, Segmentation, Stage

MARGIN, PADDING, BACKING = 10, 8, 0.84
MOST_BARS, MOST_TAGS = 10, 80
NAME_WIDTH, BAR_WIDTH, PICTURES_WIDTH, LONGEST_TAG, SCALE_WIDTH = 120, 120, 300, 200, 90


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def meets(self, other: "Rect") -> bool:
        across = -other.width < other.x - self.x < self.width
        return across and -other.height < other.y - self.y < self.height

    def within(self, size: tuple[int, int]) -> "Rect":
        x, y = min(self.x, size[0] - self.width), min(self.y, size[1] - self.height)
        return Rect(max(x, 0), max(y, 0), self.width, self.height)


class Canvas(Protocol):
    line_height: float

    def measure(self, text: str) -> float: ...

    def fill(self, rect: Rect, color: str, opacity: float = 1.0) -> None: ...

    def text(self, x: float, y: float, text: str, color: str) -> None:
        """From the top left of its line."""

    def picture(self, rect: Rect, pixels: Array) -> None:
        """(H, W, 3) bytes, stretched to fit."""


def paint_tableau(canvas: Canvas, tableau: Tableau, camera: Camera, *, tags: bool = True) -> None:
    if tags:
        paint_tags(canvas, camera, tableau.tags)
    match tableau.stage.items:
        case ClassScores(classes, scores):
            _paint_bars(canvas, classes, scores)
        case Segmentation(_, labels, classes):
            shares = np.bincount(labels[labels >= 0], minlength=len(classes)) / max(len(labels), 1)
            _paint_bars(canvas, classes, shares, 2 * MOST_BARS)
        case Images() as images:
            _paint_pictures(canvas, tableau.stage, images)
    _paint_legend(canvas, tableau.legend, camera.size[0])


def paint_tags(canvas: Canvas, camera: Camera, tags: Sequence[Tag]) -> None:
    """Earlier ones go first. None overlap, or are cut by the view's edge."""
    taken: list[Rect] = []
    pixels = camera.project(np.reshape([tag.place for tag in tags], (-1, 3)))[0]
    in_view = np.flatnonzero(((pixels > 0) & (pixels < camera.size)).all(axis=1))
    for row in in_view[:MOST_TAGS].tolist():
        text = shortened(canvas, tags[row].text, LONGEST_TAG)
        rect = _tag_rect(canvas, pixels[row] - [0, 20], text).within(camera.size)
        if not any(map(rect.meets, taken)):
            taken.append(rect)
            _fill_tag(canvas, rect, text, tags[row].color)


def paint_tag(canvas: Canvas, middle: Iterable[float], text: str, color: str) -> None:
    _fill_tag(canvas, _tag_rect(canvas, middle, text), text, color)


def paint_note(canvas: Canvas, pixel: Floats, lines: Sequence[str], size: tuple[int, int]) -> None:
    """Beside the cursor, and within the view."""
    lines = [shortened(canvas, line, 1.5 * LONGEST_TAG) for line in lines]
    width, height = max(map(canvas.measure, lines)), canvas.line_height * len(lines)
    x, y = np.minimum(pixel + 16, np.subtract(size, (width, height)) - 3 * PADDING)
    _panel(canvas, Rect(x, y, width, height))
    for row, line in enumerate(lines):
        top = y + PADDING + row * canvas.line_height
        canvas.text(x + PADDING, top, line, ON_CANVAS if row else BRIGHT)


def shortened(canvas: Canvas, text: str, width: float) -> str:
    keep = min(len(text), 200)
    short = text[:keep]
    while keep > 1 and canvas.measure(short) > width:
        keep = min(keep - 1, int(keep * 0.9))
        short = f"{text[: keep - keep // 2]}…{text[len(text) - keep // 2 :]}"
    return short


def _tag_rect(canvas: Canvas, middle: Iterable[float], text: str) -> Rect:
    (x, y), width, height = middle, canvas.measure(text) + 10, canvas.line_height + 2
    return Rect(x - width / 2, y - height / 2, width, height)


def _fill_tag(canvas: Canvas, rect: Rect, text: str, color: str) -> None:
    canvas.fill(rect, CANVAS, 0.8)
    canvas.text(rect.x + 5, rect.y + 1, text, color)


def _panel(canvas: Canvas, inner: Rect) -> None:
    grown = Rect(inner.x, inner.y, inner.width + 2 * PADDING, inner.height + 2 * PADDING)
    canvas.fill(grown, CANVAS, BACKING)


def _paint_legend(canvas: Canvas, keys: Sequence[Key], view_width: int) -> None:
    step, top = canvas.line_height + 3, MARGIN + PADDING + 0.0
    scales = {
        key: (f"{key.scale[0]}  {round(key.scale[1], 2):g}", f"{round(key.scale[2], 2):g}")
        for key in keys
        if key.scale
    }
    widths = [canvas.measure(key.title) + 16 for key in keys]
    widths += [canvas.measure(a + b) + SCALE_WIDTH + 28 for a, b in scales.values()]
    height = step * (len(keys) + len(scales))
    left = view_width - MARGIN - PADDING - max(widths)
    _panel(canvas, Rect(left - PADDING, MARGIN, max(widths), height))
    for key in keys:
        if key.color:
            canvas.fill(Rect(left, top + step / 2 - 6, 9, 9), key.color)
        canvas.text(left + 16 * bool(key.color), top, key.title, BRIGHT)
        top += step
        if key in scales:
            (first, last), colors = scales[key], ramp(np.linspace(0, 1, 32))[None, :, :3]
            bar = Rect(left + canvas.measure(first) + 6, top + step / 2 - 6, SCALE_WIDTH, 9)
            canvas.text(left, top, first, ON_CANVAS)
            canvas.picture(bar, (255 * colors).astype(np.uint8))
            canvas.text(bar.x + SCALE_WIDTH + 6, top, last, ON_CANVAS)
            top += step


def _paint_bars(
    canvas: Canvas, names: Sequence[str], shares: Floats, most: int = MOST_BARS
) -> None:
    best = np.argsort(-shares)[: min(max(np.count_nonzero(shares >= 0.002), 3), most)]
    step, left = canvas.line_height + 4, MARGIN + PADDING
    _panel(canvas, Rect(MARGIN, MARGIN, NAME_WIDTH + BAR_WIDTH + 44, step * len(best)))
    for row, index in enumerate(best):
        top, length = left + row * step, BAR_WIDTH * shares[index]
        color = class_colour(names[index])
        canvas.fill(Rect(left + NAME_WIDTH, top + 3, max(length, 2), step - 10), color)
        canvas.text(left, top, shortened(canvas, names[index], NAME_WIDTH - 6), color)
        canvas.text(left + NAME_WIDTH + length + 6, top, f"{shares[index]:.0%}", ON_CANVAS)


def _paint_pictures(canvas: Canvas, stage: Stage, images: Images) -> None:
    """Each is marked with the stage's last value, if there is room."""
    columns = math.ceil(math.sqrt(len(images)))
    side, left = PICTURES_WIDTH / columns, MARGIN + PADDING
    height = side * math.ceil(len(images) / columns)
    marks = list(stage.values.items())[-1:] if side > 50 else []
    _panel(canvas, Rect(MARGIN, MARGIN, PICTURES_WIDTH, height + len(marks) * canvas.line_height))
    for index, pixels in enumerate((images.pixels.clip(0, 1) * 255).astype(np.uint8)):
        x, y = left + index % columns * side, left + index // columns * side
        canvas.picture(Rect(x, y, side - 2, side - 2), np.repeat(pixels[..., None], 3, axis=2))
        for _, values in marks:
            canvas.text(x + 3, y + 1, f"{index} : {values[index]:.3g}", WARNING)
    for name, _ in marks:
        canvas.text(left, left + height, f"view : {name}", WARNING)
