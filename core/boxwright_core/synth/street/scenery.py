"""Turns placed things into arrays of solids, in the frame of the lasers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.synth.street.forms import Form
from boxwright_core.synth.street.site import Placed
from boxwright_core.synth.street.terrain import Terrain
from boxwright_core.transforms import turns_about


class Scenery(NamedTuple):
    """S solids, in runs of the same form."""

    forms: list[Form]
    run_ends: Ints  # one for each form
    centres: Floats  # (S, 3)
    world_from_form: Floats  # (S, 3, 3)
    materials: Floats  # (4, S), in the order of Material's fields
    owners: Ints  # (S,) into the placed things


def ground_poses(placed: Sequence[Placed], terrain: Terrain, depth: float) -> Floats:
    """(T, 4) poses on the ground, in a frame whose origin is `depth` above it."""
    poses = np.array([item.pose for item in placed]).reshape(-1, 4)
    poses[:, 2] = terrain.height(poses[:, 0], poses[:, 1]) - depth
    return poses


def assemble(placed: Sequence[Placed], terrain: Terrain, eye_height: float) -> Scenery:
    runs: dict[Form, list[tuple[float, ...]]] = {}
    for owner, item in enumerate(placed):
        for form, centre, size, material, lean in item.thing.solids:
            runs.setdefault(form, []).append((*centre, *size, *material, lean, owner))
    table = np.array([row for run in runs.values() for row in run]).reshape(-1, 12)
    centres, sizes, materials, leans, owner_column = np.split(table, [3, 6, 10, 11], axis=1)
    owners = owner_column[:, 0].astype(np.intp)
    poses = ground_poses(placed, terrain, eye_height)
    world_from_thing = _orientations(poses, terrain)[owners]
    thing_from_form = turns_about(1, leans[:, 0]) * sizes[:, None] / 2
    return Scenery(
        list(runs),
        np.cumsum([len(run) for run in runs.values()], dtype=np.intp),
        poses[owners, :3] + np.einsum("sij,sj->si", world_from_thing, centres),
        world_from_thing @ thing_from_form,
        materials.T.astype(np.float32),
        owners,
    )


def _orientations(poses: Floats, terrain: Terrain) -> Floats:
    """Things follow the slope by a shear, which keeps walls and poles upright."""
    x, y, _, yaws = poses.T
    shears = np.tile(np.eye(3), (len(poses), 1, 1))
    shears[:, 2, 0] = terrain.lie(x + 0.5, y) - terrain.lie(x - 0.5, y)
    shears[:, 2, 1] = terrain.lie(x, y + 0.5) - terrain.lie(x, y - 0.5)
    return np.asarray(shears @ turns_about(2, yaws))
