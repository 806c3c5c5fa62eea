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

    def toggle_ceiling(self, cloud: Cloud) -> None:
        _, floor, top, _ = cloud.heights
        is_whole = self.now.heights == UNCLIPPED
        self.set(heights=without_ceiling(floor, top) if is_whole else UNCLIPPED)
