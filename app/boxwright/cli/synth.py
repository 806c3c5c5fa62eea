"""`boxwright synth`"""

from pathlib import Path
from typing import Annotated

import typer

from boxwright.cli import console
from boxwright_core.errors import BoxwrightError
from boxwright_core.words import counted


def synth(
    out: Annotated[Path, typer.Option(help="The folder to fill with points/ and labels/.")],
    count: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many scans.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The first scan's; the others count on.")] = 0,
    points: Annotated[int, typer.Option(min=1000, max=1_000_000, help="At most, a room.")] = 40_000,
    frames: Annotated[
        float, typer.Option(min=0, max=1, help="The share that are single depth frames.")
    ] = 0.1,
    place: Annotated[str | None, typer.Option(help="Only this kind of room.")] = None,
    meshes: Annotated[
        Path | None, typer.Option(help="A folder of Sweet Home 3D furniture libraries (.sh3f).")
    ] = None,
    streets: Annotated[
        bool, typer.Option("--streets", help="LiDAR sweeps of streets, in place of rooms.")
    ] = False,
    beams: Annotated[int | None, typer.Option(help="For streets: from 16 to 128.")] = None,
    field_of_view: Annotated[float, typer.Option(help="For streets: in degrees.")] = 360,
) -> None:
    """Simulate scans of furnished rooms or of streets, with their labels."""
    from boxwright_core.synth.folders import Rooms, Streets, write_simulated

    if streets and (place or meshes):
        raise BoxwrightError("--place and --meshes are for rooms, and not for --streets")
    if not streets and (beams or field_of_view != 360):
        raise BoxwrightError("--beams and --field-of-view need --streets")
    world = Streets(beams, field_of_view) if streets else Rooms(points, frames, place, meshes)
    written = write_simulated(world, out, range(seed, seed + count))
    boxes = sum(console.tracked(written, count, "Simulating"))
    console.say(f"{out}: {counted(count, 'scan')} with {counted(boxes, 'box')}")
