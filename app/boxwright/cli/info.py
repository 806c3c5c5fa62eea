"""`boxwright info`"""

from boxwright.cli import console, options
from boxwright_core.formats.scenes import scene_format
from boxwright_core.formats.scenes.mesh import Mesh
from boxwright_core.frame.assumptions import assumptions


def info(
    scan: options.Scan,
    as_json: options.Json = False,
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
    level: options.Level = None,
) -> None:
    """Describe a scan: its points, bounds, fields and frame."""
    scene = options.reader(columns, units=units, up=up, level=level)(scan)
    facts = {
        "format": scene_format(scan).title,
        "points": len(scene),
        "dropped_points": scene.dropped_points,
        "min": scene.points.min(axis=0).tolist(),
        "max": scene.points.max(axis=0).tolist(),
        "has_color": scene.colors is not None,
        "has_intensity": scene.intensity is not None,
        "frame": assumptions(scene),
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
