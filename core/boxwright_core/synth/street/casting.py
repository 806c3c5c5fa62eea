"""Casts a LiDAR's rays at the ground and the solids, to make a range image."""

from itertools import product
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Bools, Floats, Ints
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.street.forms import Crossing
from boxwright_core.synth.street.lidar import Lidar
from boxwright_core.synth.street.scenery import Scenery
from boxwright_core.synth.street.terrain import Terrain

_CORNERS = np.array(list(product((-1, 1), repeat=3))).T
_RADII = np.geomspace(1.5, 120, 120, dtype=np.float32)  # where the ground's height is sampled
_BATCH = 8192  # rays at a time, so that a form's working arrays stay in the cache
_NEAREST = 0.8
_SHALLOWEST = 0.06  # grass stops a ray that skims it no earlier than one at this gradient
_GLASS = 0.12  # its reflectance, as a share of the paint's


class Echoes(NamedTuple):
    """(B, A) images of what each ray hit."""

    ranges: Floats  # infinite for the sky
    reflectances: Floats
    owners: Ints  # into the placed things; -1 for the ground and the sky


def cast(dice: Dice, lidar: Lidar, terrain: Terrain, scenery: Scenery) -> Echoes:
    ranges, reflectances = _cast_at_ground(dice, lidar, terrain)
    owners = np.full(ranges.shape, -1)
    if scenery.forms:
        solids, rays = _candidates(lidar, scenery)
        solids, rays, crossing = _cross(lidar, scenery, solids, rays)
        entries = lidar.directions.reshape(3, -1).take(rays, axis=1) * crossing.enters
        luck = dice.patchy(entries, dice(0.4, 1.0))
        distances, brightness = _stop(dice, crossing, scenery.materials[:, solids], luck)
        np.minimum.at(ranges.reshape(-1), rays, distances)
        nearest = (distances == ranges.take(rays)) & np.isfinite(distances)
        reflectances.put(rays[nearest], brightness[nearest])
        owners.put(rays[nearest], scenery.owners[solids[nearest]])
    return Echoes(ranges, reflectances, owners)


def _cast_at_ground(dice: Dice, lidar: Lidar, terrain: Terrain) -> tuple[Floats, Floats]:
    """Ranges and reflectances."""
    cos, sin = np.cos(lidar.azimuths), np.sin(lidar.azimuths)
    heights = terrain.height(cos[:, None] * _RADII, sin[:, None] * _RADII) - lidar.eye_height
    radii, closing, hit = _first_contact(heights, np.tan(lidar.elevations))
    grass = terrain.grass(radii * cos, radii * sin)
    radii -= grass * dice.uniform(*radii.shape) ** 2 / np.maximum(closing, _SHALLOWEST)
    ranges = np.where(hit, radii / np.cos(lidar.elevations)[:, None], np.inf)
    reflectances = np.where(grass > 0, dice(0.2, 0.4), dice(0.1, 0.22))
    return np.ascontiguousarray(ranges, np.float32), np.ascontiguousarray(reflectances, np.float32)


def _first_contact(heights: Floats, slopes: Floats) -> tuple[Floats, Floats, Bools]:
    """Where rays of B slopes meet (A, R) profiles, how steeply, and whether they do: all (B, A)."""
    horizons = np.maximum.accumulate(heights / _RADII, axis=1)
    columns = np.arange(len(heights))
    # Setting the columns' horizons far apart lets one search serve them all.
    apart = 100.0 * columns[:, None]
    found = np.searchsorted((horizons + apart).ravel(), slopes + apart).T - columns * len(_RADII)
    after = np.clip(found, 1, len(_RADII) - 1)
    above = slopes[:, None] * _RADII[after - 1] - heights[columns, after - 1]
    below = heights[columns, after] - slopes[:, None] * _RADII[after]
    steps = np.diff(_RADII)[after - 1]
    closing = np.maximum(above + below, 1e-6) / steps
    return _RADII[after - 1] + np.clip(above / closing, 0, steps), closing, found < len(_RADII)


def _bounds(scenery: Scenery) -> tuple[Floats, Floats]:
    """The (2, S) least and greatest azimuths, and elevations, that each solid can cover."""
    x, y, z = (scenery.world_from_form @ _CORNERS + scenery.centres[..., None]).transpose(1, 2, 0)
    bearings = np.arctan2(scenery.centres[:, 1], scenery.centres[:, 0])
    cos, sin = np.cos(bearings), np.sin(bearings)
    ahead = cos * x + sin * y
    turns = np.arctan2(cos * y - sin * x, ahead)
    azimuths = bearings + np.stack([turns.min(axis=0), turns.max(axis=0)])
    azimuths[:, azimuths[1] - azimuths[0] > np.pi] = [[-np.pi], [np.pi]]  # it hangs overhead
    distances = np.stack([np.maximum(ahead.min(axis=0), 0.1), np.hypot(x, y).max(axis=0)])
    lowest = np.arctan2(z.min(axis=0), distances).min(axis=0)
    highest = np.arctan2(z.max(axis=0), distances).max(axis=0)
    return azimuths, np.stack([lowest, highest])


def _candidates(lidar: Lidar, scenery: Scenery) -> tuple[Ints, Ints]:
    """Pairs of a solid and a ray within its bounds, in the order of the solids."""
    azimuths, elevations = _bounds(scenery)
    laps = 2 * np.pi * np.arange(-1, 2)  # a solid behind the sensor shows at both ends
    left, right = np.searchsorted(lidar.azimuths, azimuths[..., None] + laps).reshape(2, -1)
    bottom, top = np.searchsorted(lidar.elevations, elevations).repeat(len(laps), axis=1)
    windows, beams = _spread(bottom, np.where(right > left, top - bottom, 0))
    rows, rays = _spread(beams * len(lidar.azimuths) + left[windows], (right - left)[windows])
    return (windows // len(laps))[rows], rays


def _spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every member of several ranges of integers: which range it is in, and its value."""
    sources = np.arange(len(counts)).repeat(counts)
    return sources, np.arange(len(sources)) + (starts - counts.cumsum() + counts).repeat(counts)


def _cross(lidar: Lidar, scenery: Scenery, solids: Ints, rays: Ints) -> tuple[Ints, Ints, Crossing]:
    """The pairs whose ray does cross the solid, and where."""
    inverses = np.linalg.inv(scenery.world_from_form)
    origins = -np.einsum("sij,sj->is", inverses, scenery.centres).astype(np.float32)
    form_from_world = np.ascontiguousarray(inverses.transpose(1, 2, 0), np.float32)
    directions = lidar.directions.reshape(3, -1)
    distances, glass = np.empty((2, len(rays)), np.float32), np.empty((2, len(rays)), bool)
    ends = np.searchsorted(solids, scenery.run_ends).tolist()
    for form, start, end in zip(scenery.forms, [0, *ends], ends, strict=False):
        for first in range(start, end, _BATCH):
            batch = slice(first, min(first + _BATCH, end))
            matrices = form_from_world.take(solids[batch], axis=2)
            turned = np.einsum("ijn,jn->in", matrices, directions.take(rays[batch], axis=1))
            crossing = form.cross(origins.take(solids[batch], axis=1), turned)
            distances[0, batch], distances[1, batch], glass[0, batch], glass[1, batch] = crossing
    met = np.flatnonzero((distances[0] < distances[1]) & (distances[0] > _NEAREST))
    return solids[met], rays[met], Crossing(*distances.take(met, axis=1), *glass.take(met, axis=1))


def _stop(dice: Dice, crossing: Crossing, materials: Floats, luck: Floats) -> tuple[Floats, Floats]:
    """Where each ray stops in its solid, or infinity if it passes, and the reflectance there."""
    reflectances, gaps, depths, clarities = materials
    distances = crossing.enters - depths * np.log(luck)
    # A ray that gets in by a window stops on the far side, unless that is a window too.
    inside = crossing.enters_glass & (luck < clarities)
    passes = (dice.uniform(len(gaps)) < gaps) | (distances > crossing.leaves)
    passes |= inside & crossing.leaves_glass
    distances = np.where(passes, np.inf, np.where(inside, crossing.leaves, distances))
    return distances, np.where(crossing.enters_glass, _GLASS * reflectances, reflectances)
