"""Drawing with Pillow, for pictures that need no display and no OpenGL."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from boxwright_core.arrays import Array, Floats
from boxwright_core.pictures.camera import Camera
from boxwright_core.pictures.colours import CANVAS, SCAN_RAMP, ramp, rgba
from boxwright_core.pictures.insets import Rect
from boxwright_core.pictures.marks import Marks
from boxwright_core.scene import Scene

FONT_SIZE, LINE_WIDTH = 14, 1.5
MOST_POINTS = 400_000


class Raster:
    """A `Canvas`. It is drawn `fineness` times as large, and shrinks to smooth its edges."""

    line_height = FONT_SIZE * 1.3

    def __init__(self, image: Image.Image, fineness: int) -> None:
        self._image, self._fineness = image, fineness
        self._draw, self._font = ImageDraw.Draw(image, "RGBA"), _font(FONT_SIZE * fineness)

    def finished(self) -> Image.Image:
        return self._image.reduce(self._fineness)

    def measure(self, text: str) -> float:
        return self._font.getlength(text) / self._fineness

    def fill(self, rect: Rect, color: str, opacity: float = 1.0) -> None:
        x, y, width, height = np.multiply(rect, self._fineness)
        self._draw.rectangle((x, y, x + width, y + height), f"{color}{round(255 * opacity):02x}")

    def text(self, x: float, y: float, text: str, color: str) -> None:
        place = (x * self._fineness, y * self._fineness)
        self._draw.text(place, " ".join(text.splitlines()), color, self._font)

    def picture(self, rect: Rect, pixels: Array) -> None:
        x, y, *size = (round(side * self._fineness) for side in rect)
        stretched = Image.fromarray(pixels).resize((size[0], size[1]), Image.Resampling.NEAREST)
        self._image.paste(stretched, (x, y))

    def dots(self, dots: Marks, camera: Camera) -> None:
        pixels, depths = camera.project(dots.positions)
        radii = dots.sizes[:, None] / 2
        bounds = np.hstack([pixels - radii, pixels + radii]) * self._fineness
        is_solid = (dots.colors[:, 3] == 1).all()
        order = np.argsort(-depths) if is_solid else np.arange(len(dots))
        for box, color in zip(bounds[order].tolist(), _bytes(dots.colors[order]), strict=True):
            self._draw.ellipse(box, color)

    def lines(self, lines: Marks, camera: Camera, width: float = LINE_WIDTH) -> None:
        ends = camera.project(lines.positions)[0].reshape(-1, 4) * self._fineness
        colors, is_seen = lines.colors.reshape(-1, 2, 4).mean(axis=1), ends.min(axis=1) > -1e5
        for line, color in zip(ends[is_seen].tolist(), _bytes(colors[is_seen]), strict=True):
            self._draw.line(line, color, round(width * self._fineness))


def scan_picture(
    scene: Scene,
    camera: Camera,
    heights: tuple[float, float],
    fineness: int,
    brightness: float,
    most: int = MOST_POINTS,
) -> Image.Image:
    """Points of the colours that the scan has, or else coloured by height."""
    rows = np.arange(0, len(scene), len(scene) // most | 1)
    rows = rows[np.clip(z := scene.working_points[rows, 2], *heights) == z]
    xyz, (width, height) = scene.working_points[rows], np.multiply(camera.size, fineness)
    canvas = np.array(rgba(CANVAS)[:3])
    picture = np.full((height * width, 3), (255 * canvas).round(), np.uint8)
    if len(xyz):
        shares = np.interp(xyz[:, 2], np.percentile(xyz[::7, 2], [1, 99]), [0, 1])
        colors = (
            ramp(shares, SCAN_RAMP)[:, :3] if scene.colors is None else scene.colors[rows] / 255
        )
        colors = (255 * (canvas + brightness * (colors - canvas))).astype(np.uint8)
        pixels, depths = camera.project(xyz)
        in_view = np.count_nonzero(((pixels > 0) & (pixels < camera.size)).all(axis=1)) + 1
        solid = np.sqrt(0.9 * width * height / in_view) if scene.frame.place == "rooms" else 0
        side = round(np.clip(solid, 1.4 * fineness, 4 * fineness))
        corners = (pixels * fineness - side / 2).astype(int)
        seen = np.flatnonzero(((corners >= 0) & (corners < (width - side, height - side))).all(1))
        seen = seen[np.argsort(-depths[seen])]  # the nearest is written last
        square = (np.arange(side)[:, None] * width + np.arange(side)).ravel()
        owners = np.full(len(picture), -1, np.int32)
        owners[(corners[seen] @ [1, width])[:, None] + square] = seen[:, None]
        picture = np.vstack([colors, picture[:1]]).take(owners, axis=0)
    return Image.fromarray(picture.reshape(height, width, 3))


def _bytes(colors: Floats) -> list[tuple[int, ...]]:
    return list(map(tuple, (255 * colors).round().astype(int).tolist()))


@cache
def _font(size: int) -> ImageFont.ImageFont | ImageFont.FreeTypeFont:
    return ImageFont.load_default(size)
