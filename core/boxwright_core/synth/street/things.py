"""What stands in a street: things made of a few solids, each a stretched form."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from boxwright_core.synth.dice import Dice
from boxwright_core.synth.street.forms import DRUM, Form

STREET_CLASSES = ("Car", "Pedestrian", "Cyclist")

Triple = tuple[float, float, float]


class Material(NamedTuple):
    reflectance: float
    gaps: float = 0.0  # the share of rays that pass, as through a fence
    depth: float = 0.0  # how far a ray gets below the surface, on average
    clarity: float = 0.0  # the share of rays that pass the form's panes


class Solid(NamedTuple):
    form: Form
    centre: Triple
    size: Triple
    material: Material
    lean: float  # of its top, towards +x


@dataclass
class Thing:
    """Faces +x and stands on z = 0, centred on the origin. Its size is that of its box."""

    length: float
    width: float
    height: float
    label: str | None = None
    soft: bool = False  # soft things may grow into each other
    solids: list[Solid] = field(default_factory=list)

    def add(
        self, form: Form, centre: Triple, size: Triple, material: Material, lean: float = 0.0
    ) -> None:
        self.solids.append(Solid(form, centre, size, material, lean))

    def stand(
        self, form: Form, size: Triple, material: Material, foot: Triple = (0.0, 0.0, 0.0)
    ) -> None:
        """Add a solid by the middle of its underside."""
        self.add(form, (foot[0], foot[1], foot[2] + size[2] / 2), size, material)

    def pair(self, form: Form, centre: Triple, size: Triple, material: Material) -> None:
        """Add a solid on the left, and its mirror image on the right."""
        x, y, z = centre
        self.add(form, (x, y, z), size, material)
        self.add(form, (x, -y, z), size, material)

    def limb(self, start: Triple, end: Triple, thickness: float, material: Material) -> None:
        """Add a rod that swings in the plane of x and z, halfway between its ends' y."""
        run, rise = end[0] - start[0], end[2] - start[2]
        centre = (start[0] + run / 2, (start[1] + end[1]) / 2, start[2] + rise / 2)
        size = (thickness, thickness, math.hypot(run, rise) + thickness / 2)
        self.add(DRUM, centre, size, material, math.atan2(run, rise))


Maker = Callable[[Dice], Thing]


def matt(dice: Dice, gaps: float = 0.0) -> Material:
    return Material(dice(0.15, 0.7), gaps)
