"""The command line. Commands import torch and Qt only when they run, and only if they need them."""

import sys
from collections.abc import Callable
from importlib.metadata import version
from io import TextIOWrapper

import typer

from boxwright.cli import (
    assist,
    convert,
    detect,
    doctor,
    evaluate,
    info,
    models,
    render,
    synth,
    train,
    window,
)
from boxwright.cli.console import complain, say
from boxwright_core.errors import BoxwrightError
from boxwright_core.garbage import collect_garbage_rarely

COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "detect": detect.detect,
    "classify": assist.classify,
    "segment": assist.segment,
    "convert": convert.convert,
    "doctor": doctor.doctor,
    "eval": evaluate.evaluate,
    "info": info.info,
    "models": models.models,
    "render": render.render,
    "synth": synth.synth,
    "train": train.train,
}
OWN_OPTIONS = ("-h", "--help", "--install-completion", "--show-completion")

app = typer.Typer(
    help="3D boxes on point clouds. With no command, or only a file or folder, the window opens.",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    app.command(name)(command)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        collect_garbage_rarely()
        if isinstance(sys.stdout, TextIOWrapper):  # no file's or class's name may end a run
            sys.stdout.reconfigure(errors="backslashreplace")
    if arguments == ["--version"]:
        say(f"Boxwright {version('boxwright')}")
        sys.exit(0)
    if not arguments or arguments[0] not in (*COMMANDS, *OWN_OPTIONS):
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="boxwright")
    except BoxwrightError as error:
        complain(error)
        sys.exit(1)
