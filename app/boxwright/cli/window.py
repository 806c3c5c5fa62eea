"""`boxwright [FILE_OR_FOLDER]`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from boxwright_core.errors import BoxwrightError


def open_window(
    path: Annotated[Path | None, typer.Argument(help="A scan, or a folder of scans.")] = None,
) -> None:
    """Open the window, on a sample room if no scan is given."""
    if path is not None and not path.exists():
        raise BoxwrightError(f"{path} is not a file, a folder or a command; see boxwright --help")
    require_display()
    from boxwright.gui.application import run

    raise typer.Exit(run(path))


def require_display() -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise BoxwrightError("there is no display to open the window on; see boxwright --help")
