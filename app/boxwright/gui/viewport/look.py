"""How the scan is shown. None of it changes a label."""

import math
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from boxwright.gui.viewport.cloud import Cloud, Coloring
from boxwright_core.pictures.framing import UNCLIPPED, without_ceiling


@dataclass(frozen=True)
class Look:
    coloring: Coloring = "Height"
    point_scale: float = 1.0
    heights: tuple[float, float] = UNCLIPPED
    cuts_ceiling: bool = False
    """Whether `heights` were worked out from the scan, as they then are for the next room."""
    shading: bool = True
    grid: bool = False
    tilting: bool = False
    """Whether there are handles for pitch and roll."""
    trajectories: bool = True


class Looks(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.now = Look()

    def set(self, **changes: Any) -> None:
        self.now = replace(self.now, **changes)
        self.changed.emit()

    def toggle(self, name: str) -> None:
        self.set(**{name: not getattr(self.now, name)})

    def scale_points(self, steps: int) -> None:
        self.set(point_scale=min(max(self.now.point_scale * math.sqrt(2) ** steps, 0.35), 4))

    def cut_at(self, heights: tuple[float, float]) -> None:
        self.set(heights=heights, cuts_ceiling=False)

    def cut_ceiling(self, cloud: Cloud, cuts: bool) -> None:
        _, floor, top, _ = cloud.heights
        self.set(heights=without_ceiling(floor, top) if cuts else UNCLIPPED, cuts_ceiling=cuts)

    def suit(self, cloud: Cloud, *, follows_on: bool) -> None:
        """A new scan. The next sweep of a street looks as the last did."""
        if not follows_on or self.now.coloring not in cloud.colorings:
            self.now = replace(self.now, coloring=cloud.colorings[0])
        if follows_on:
            self.changed.emit()
        else:
            self.cut_ceiling(cloud, self.now.cuts_ceiling and cloud.is_dense)
