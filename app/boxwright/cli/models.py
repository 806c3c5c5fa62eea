"""`boxwright models`"""

import sys
from typing import Annotated

import typer

from boxwright.cli import console, options
from boxwright_core.errors import BoxwrightError
from boxwright_core.models import downloads
from boxwright_core.models.cards import installed_weights, user_weights_folder
from boxwright_core.models.table import MODELS


def models(
    download: Annotated[
        str | None, typer.Option(metavar="NAME", help="Fetch a published checkpoint.")
    ] = None,
    accept_licence: Annotated[
        bool, typer.Option("--accept-licence", help="Do not ask before the download.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the models and their weights, or download published ones."""
    installed = installed_weights()
    if download is not None:
        _download(downloads.find_published(download), accept_licence)
    elif as_json:
        console.say_json([{"name": w.name, "path": str(w.path), "card": w.card} for w in installed])
    else:
        defaults = {model.default_weights for model in MODELS}
        rows = (
            [
                weights.name + (" (default)" if weights.name in defaults else ""),
                weights.card.model,
                str(len(weights.card.classes)),
                weights.card.description,
                weights.card.licence,
            ]
            for weights in installed
        )
        console.say_table(["weights", "model", "classes", "about", "licence"], rows, numeric=False)
        if missing := [entry.name for entry in downloads.PUBLISHED if not entry.path.exists()]:
            console.say(f"\nFor --download: {', '.join(missing)}")
        console.note(f"Your own weights are listed when they are in {user_weights_folder()}")


def _download(entry: downloads.Published, accepted: bool) -> None:
    console.note(f"{entry.licence}\nFrom {entry.url}")
    if not accepted and not (sys.stdin.isatty() and typer.confirm("Download?", err=True)):
        raise BoxwrightError("nothing was downloaded; to accept these terms, add --accept-licence")
    from boxwright_core.engine.loading import install

    with console.progress_bar() as bar:
        task = bar.add_task("Downloading", total=1)
        path = install(entry, lambda share: bar.update(task, completed=share))
    console.say(f"{path}: use it with --weights {entry.name}")
