"""A scan's points as they are drawn: shuffled, so that any first part is a fair sample."""

from typing import Literal, get_args

import numpy as np
import pyqtgraph

from boxwright.gui.viewport.camera import Camera
from boxwright_core.arrays import Floats
from boxwright_core.scene import Scene

Coloring = Literal["RGB", "Height", "Intensity"]
COLORINGS: tuple[Coloring, ...] = get_args(Coloring)
MOST_DRAWN = 10_000_000
MOST_PICKED = 200_000
PICK_RADIUS = 7  # pixels


class Cloud:
    def __init__(self, scene: Scene) -> None:
        order = np.random.default_rng(0).permutation(len(scene))[:MOST_DRAWN]
        self.points = scene.working_points.take(order, axis=0)
        self._fields = {
            "RGB": None if scene.colors is None else scene.colors.take(order, axis=0),
            "Height": self.points[:, 2],
            "Intensity": None if scene.intensity is None else scene.intensity[order],
        }
        self.colorings = [name for name in COLORINGS if self._fields[name] is not None]
        """The first is the default."""

    @property
    def sample(self) -> Floats:
        return self.points[:MOST_PICKED]

    def colors(self, coloring: Coloring) -> Floats:
        """(N, 4) from 0 to 1."""
        values = self._fields[coloring]
        assert values is not None
        if coloring != "RGB":
            return ramp(values, np.percentile(values[:MOST_PICKED], [1, 99]))
        colors = np.ones((len(values), 4), np.float32)
        np.multiply(values, np.float32(1 / 255), out=colors[:, :3])
        return colors

    def pick(self, camera: Camera, pixel: Floats) -> Floats | None:
        """The point nearest to the eye of those under the cursor."""
        pixels, depths = camera.project(self.sample)
        under = np.flatnonzero(np.square(pixels - pixel).sum(axis=1) < PICK_RADIUS**2)
        return self.points[under[depths[under].argmin()]].astype(float) if len(under) else None


def ramp(values: Floats, limits: Floats, name: str = "viridis") -> Floats:
    """(N, 4) colours. The darkest part of the scale is left out: it would vanish on the canvas."""
    table = pyqtgraph.colormap.get(name).getLookupTable(0.2, 1.0, 256, alpha=True, mode="float")
    low, high = limits
    steps = ((values - np.float32(low)) * np.float32(255 / max(high - low, 1e-9))).clip(0, 255)
    return np.asarray(table.astype(np.float32).take(steps.astype(np.uint8), axis=0))
