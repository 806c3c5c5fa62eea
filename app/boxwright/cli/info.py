"""`boxwright info`"""

from pathlib import Path
from typing import Annotated

import typer

from boxwright.cli import console, options
from boxwright_core.formats.scenes import read_scene, scene_format
from boxwright_core.formats.scenes.mesh import Mesh


def info(
    scan: Annotated[Path, typer.Argument(help="A scan.")],
    columns: Annotated[
        int | None, typer.Option(help="The floats a point in a .bin file.", show_default="inferred")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Describe a scan: its points, bounds and fields."""
    scene = read_scene(scan, columns)
    facts = {
        "format": scene_format(scan).title,
        "points": len(scene),
        "dropped_points": scene.dropped_points,
        "min": scene.points.min(axis=0).tolist(),
        "max": scene.points.max(axis=0).tolist(),
        "has_color": scene.colors is not None,
        "has_intensity": scene.intensity is not None,
    }
    if isinstance(scene, Mesh):
        facts["triangles"] = len(scene.triangles)
    if as_json:
        console.say_json(facts)
        return
    for name, value in facts.items():
        console.say(f"{name.replace('_', ' '):<16}{_in_words(value)}")


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case list():
            return "  ".join(f"{number:.3f}" for number in value)
    return str(value)
