"""A scan's frame: what the user said of it, and the rest worked out from its points."""

import math
from dataclasses import dataclass

import msgspec
import numpy as np

from boxwright_core.arrays import Floats, extent_of
from boxwright_core.errors import BoxwrightError
from boxwright_core.frame import buildings, plain, units, upright
from boxwright_core.frame.units import METRES, Place, Unit
from boxwright_core.transforms import AXES, Axis, scaling, translation

SAMPLE, FEWEST = 10_000, 500
NEAR_ORIGIN, MAPPED = 100.0, 1e5
FLOOR_AT_ZERO = 4.0
SWEEP_THINNING = 3.5
BUILDING_FIT, RIVAL_FIT = -1.2, -0.6  # the second is to beat one room in feet
LEVEL_ENOUGH: dict[Place, float] = {"rooms": math.radians(4), "streets": math.radians(12)}
"""The models learnt from floors that lean, and from streets that climb."""


class FrameChoices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is None is worked out."""

    units: Unit | None = None
    up: Axis | None = None
    level: bool | None = None
    """Whether to take out the tilt."""
    floor: float | None = None
    """Its coordinate along the up axis, in the file's unit, under the middle of the scan."""
    walls: float | None = None
    """Their direction, in degrees."""

    def changed(self, **changes: object) -> "FrameChoices":
        given = {
            k: v.lower() if isinstance(v, str) else v for k, v in changes.items() if v is not None
        }
        try:
            choices = msgspec.convert(
                msgspec.structs.asdict(self) | given, FrameChoices, strict=False
            )
        except msgspec.ValidationError as error:
            known = f"units are {', '.join(METRES)}, and axes are {', '.join(AXES)}"
            raise BoxwrightError(f"the frame is not valid ({error}); {known}") from error
        if not math.isfinite((choices.floor or 0) + (choices.walls or 0)):
            raise BoxwrightError("the floor and the walls must be finite numbers")
        return choices


@dataclass(frozen=True, eq=False)
class Frame:
    file_from_working: Floats
    middle: Floats
    """In the file's coordinates."""
    units: Unit = "m"
    up: Axis = "z"
    tilt: float = 0.0
    """What was taken out, in radians."""
    place: Place = "rooms"
    problem: str | None = None
    """Why nothing can be detected in it."""

    @property
    def metre(self) -> float:
        """In the file's unit."""
        return 1 / METRES[self.units]

    def __str__(self) -> str:
        parts = [units.NAMES[self.units], f"{self.up} up"]
        if self.tilt:
            parts.append(f"tilted by {math.degrees(self.tilt):.0f}°")
        if (offset := self.file_from_working[:3, 3]).any():
            parts.append(f"centred on ({', '.join(f'{value:.0f}' for value in offset)})")
        return ", ".join(parts)


def find_frame(points: Floats, choices: FrameChoices) -> Frame:
    """The identity, for a scan that is in metres, level with z up, and near the origin."""
    first = points[:: len(points) // plain.LOOKED_AT | 1]
    is_near = len(first) >= FEWEST and np.abs(first).max() < NEAR_ORIGIN
    if choices == FrameChoices() and is_near and plain.is_plain_room(first):
        return Frame(np.eye(4), np.median(first, axis=0).astype(np.float64))
    rows = np.random.default_rng(0).choice(len(points), min(len(points), SAMPLE), replace=False)
    sample = points.take(rows, axis=0).astype(np.float64)
    middle = np.median(sample, axis=0)
    sample -= middle
    distances = np.abs(sample).max(axis=1)
    reach = np.percentile(distances, 95)
    sample = sample[distances <= 4 * reach]
    problem = _in_degrees(sample, middle)
    unit, axis, place = choices.units or "m", choices.up or "z", None
    up = AXES[axis]
    if len(sample) >= FEWEST and 1e-9 < reach < 1e15 and problem is None:
        unit, axis, up, place = _work_out(sample, middle, choices)
        if building := _building(points, sample, middle, choices, (unit, place)):
            unit, axis, up, place = building.unit, building.axis, building.up, "rooms"
    tilt = math.acos(min(float(up @ AXES[axis]), 1))
    if not (tilt > LEVEL_ENOUGH[place or "rooms"] if choices.level is None else choices.level):
        tilt, up = 0.0, AXES[axis]
    transform = scaling(1 / METRES[unit])
    transform[:3, :3] = transform[:3, :3] @ upright.file_from_level(axis, up)
    if np.abs(middle).max() * METRES[unit] > NEAR_ORIGIN:
        transform = translation(np.round(middle)) @ transform
    return Frame(transform, middle, unit, axis, tilt, place or "rooms", problem)


def _work_out(
    sample: Floats, middle: Floats, choices: FrameChoices
) -> tuple[Unit, Axis, Floats, Place]:
    stances = upright.stances(sample)
    # Open country, at a map's coordinates, is in metres or feet.
    has_walls = any(s.is_built and s.walls > 0.25 for s in stances.values())
    is_mapped = np.abs(middle[:2]).max() > MAPPED and not has_walls
    possible: tuple[Unit, ...] = ("m", "ft") if is_mapped else tuple(METRES)

    def sized(stance: upright.Stance) -> units.Guess:
        level = sample[: len(stance.lying)] @ upright.file_from_level(stance.axis, stance.up)
        build = units.build_of(level, level[stance.lying, 2], stance.walls)
        return units.guess_unit(build, (choices.units,) if choices.units else possible)

    def plausibility(stance: upright.Stance) -> float:
        """A small room looks much the same on its side, but many scanners put the floor at zero."""
        low, high = np.percentile((sample[: len(stance.lying)] + middle) @ stance.up, [1, 99])
        return stance.plausibility + FLOOR_AT_ZERO * bool(abs(low) < 0.06 * (high - low))

    stance = stances[choices.up or "z"]
    guess = sized(stance)
    likeliest = max(stances.values(), key=plausibility)
    if choices.up is None and likeliest is not stance and likeliest.is_built:
        other = sized(likeliest)
        # Sizes have a say too: a sweep on its side would be absurdly high.
        lead = plausibility(likeliest) - plausibility(stance) + min(other.fit - guess.fit, 0) / 2
        if other.fit > units.LEAST_FIT and lead > 0:
            stance, guess = likeliest, other
    is_a_place = (guess.fit > units.LEAST_FIT and stance.is_built) or choices.level
    return guess.unit, stance.axis, stance.up if is_a_place else AXES[stance.axis], guess.place


def _building(
    points: Floats, sample: Floats, middle: Floats, choices: FrameChoices, guess: tuple[Unit, Place]
) -> buildings.Building | None:
    """Feet are not tried, since a street in metres is much like a building in feet."""
    breadth = extent_of(sample[:2000]).max()
    usual, far = np.percentile(np.linalg.norm(sample[:2000], axis=1), [50, 99])
    unit, place = guess
    is_one_room = place == "rooms" and unit != "ft" and breadth * METRES[unit] < buildings.ONE_ROOM
    if is_one_room or far > SWEEP_THINNING * usual:
        return None
    possible: tuple[Unit, ...] = (choices.units,) if choices.units else ("m", "mm", "cm")
    axes: tuple[Axis, ...] = (choices.up,) if choices.up else ("z", "y")
    least_fit = RIVAL_FIT if guess == ("ft", "rooms") else BUILDING_FIT
    return buildings.as_building(points, sample + middle, possible, axes, least_fit)


def _in_degrees(sample: Floats, middle: Floats) -> str | None:
    """Heights in metres then dwarf the longitudes and latitudes."""
    extent = np.ptp(sample, axis=0)
    plan = extent[:2].max()
    if np.abs(middle[:2]).max() <= 360 and 0 < plan < 0.5 and extent[2] > max(30 * plan, 0.5):
        return "its x and y look like degrees of longitude and latitude; project it to metres first"
    return None
