"""A scene's floor and walls, and all that is assumed of it in one line."""

import numpy as np

from boxwright_core.arrays import Floats, extent_of
from boxwright_core.frame.rooms import floor_plane, wall_direction
from boxwright_core.frame.sweeps import FARTHEST, terrain
from boxwright_core.scene import Scene
from boxwright_core.transforms import AXES, transform_points

SAMPLE = 20_000


def walls_of(scene: Scene, xyz: Floats) -> float:
    """In radians. `xyz` is a sample of the working points."""
    return wall_direction(xyz) if scene.choices.walls is None else np.radians(scene.choices.walls)


def chosen_floor(scene: Scene) -> float | None:
    """Its z in the working frame, if the user gave one."""
    if scene.choices.floor is None:
        return None
    point = np.where(AXES[scene.frame.up] == 0, scene.frame.middle, scene.choices.floor)
    return float(transform_points(np.linalg.inv(scene.file_from_working), point)[2])


def assumptions(scene: Scene) -> str:
    scene, frame = scene.surface, scene.frame
    if frame.problem:
        return f"unclear: {frame.problem}"
    xyz = scene.working_points[:: len(scene) // SAMPLE + 1]
    middle = transform_points(np.linalg.inv(frame.file_from_working), frame.middle)
    near = xyz[(np.abs(xyz - middle) < FARTHEST).all(axis=1)]
    if len(near) == 0:
        return str(frame)
    if (floor := chosen_floor(scene)) is None:
        floor = float(np.median(floor_plane(near) if frame.place == "rooms" else terrain(near)))
    under = transform_points(frame.file_from_working, np.array([*middle[:2], floor]))
    height = f"{under @ np.abs(AXES[frame.up]):.{2 if frame.units in ('m', 'ft') else 0}f}"
    if frame.place == "streets":
        return f"{frame}, ground at {height}"
    return f"{frame}, floor at {height}, walls at {round(np.degrees(walls_of(scene, near)))}°"


def why_empty(scene: Scene, classes: tuple[str, ...]) -> str:
    """For when a detector finds nothing."""
    extent = extent_of(scene.surface.working_points[:: len(scene) // SAMPLE + 1])
    known = ", ".join(classes[:4]) + (" and more" if len(classes) > 4 else "")
    size = " by ".join(f"{length:.3g}" for length in extent)
    reading = f"read as {scene.frame}, the scan is {size} m"
    return f"nothing scored high enough; the weights know {known}, and {reading}"
