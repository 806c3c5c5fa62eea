"""From a seed to one labelled sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.street.casting import cast
from boxwright_core.synth.street.layout import build_street
from boxwright_core.synth.street.lidar import draw_lidar
from boxwright_core.synth.street.scenery import assemble, ground_poses
from boxwright_core.synth.street.site import Placed
from boxwright_core.synth.street.terrain import Terrain
from boxwright_core.synth.street.things import STREET_CLASSES

_FEWEST_HITS = 4


@dataclass(frozen=True)
class SimulatedSweep:
    """N points and M boxes, in metres, with the sensor at the origin, x forward and z up."""

    points: Floats  # (N, 3) float32
    intensity: Floats  # (N,) float32, from 0 to 1
    boxes: Floats  # (M, 7): centre; length, width, height of the whole object; yaw of its front
    box_classes: Ints  # (M,) into STREET_CLASSES
    point_instances: Ints  # (N,) into boxes; -1 for none


def simulate_street(
    seed: int, *, beams: int | None = None, field_of_view: float = 360.0
) -> SimulatedSweep:
    """One sweep of a spinning LiDAR, over `field_of_view` degrees centred on +x.

    `beams` is from 16 to 128, or None to draw a sensor at random.
    """
    _check(beams, field_of_view)
    dice = Dice(seed)
    lidar = draw_lidar(dice, beams, field_of_view)
    site = build_street(dice, field_of_view)
    echoes = cast(dice, lidar, site.terrain, assemble(site.placed, site.terrain, lidar.eye_height))
    detected = lidar.detects(dice, echoes.ranges, echoes.reflectances)
    points = lidar.measure(dice, echoes.ranges, detected)
    labelled, instances = _label(site.placed, echoes.owners[detected])
    return SimulatedSweep(
        points,
        echoes.reflectances[detected] * (0.7 + 0.3 * dice.uniform(len(points))),
        _boxes(labelled, site.terrain, lidar.height),
        np.array([STREET_CLASSES.index(item.thing.label) for item in labelled], np.int64),
        instances,
    )


def _check(beams: int | None, field_of_view: float) -> None:
    if beams is not None and not (isinstance(beams, Integral) and 16 <= beams <= 128):
        raise BoxwrightError(f"a sensor has a whole number of beams from 16 to 128, not {beams}")
    if not 0 < field_of_view <= 360:
        raise BoxwrightError(
            f"the field of view must be above 0 and at most 360 degrees, not {field_of_view}"
        )


def _label(placed: Sequence[Placed], owners: Ints) -> tuple[list[Placed], Ints]:
    """The things that get a box, and each point's index among them."""
    hits = np.bincount(owners[owners >= 0], minlength=len(placed))
    kept = [i for i, item in enumerate(placed) if item.thing.label and hits[i] >= _FEWEST_HITS]
    instances = np.full(len(placed) + 1, -1)  # the spare last entry is for an owner of -1
    instances[kept] = np.arange(len(kept))
    return [placed[index] for index in kept], instances[owners]


def _boxes(labelled: Sequence[Placed], terrain: Terrain, sensor_height: float) -> Floats:
    x, y, ground, yaws = ground_poses(labelled, terrain, sensor_height).T
    sizes = np.array([(t.length, t.width, t.height) for t, _ in labelled]).reshape(-1, 3)
    yaws = (yaws + np.pi) % (2 * np.pi) - np.pi
    return np.column_stack([x, y, ground + sizes[:, 2] / 2, sizes, yaws]).astype(np.float32)
