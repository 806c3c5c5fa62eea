"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from boxwright_core.models.table import MODELS

DEFAULT_MODEL = MODELS[0].id

Model = Annotated[str, typer.Option(help=f"One of: {', '.join(model.id for model in MODELS)}.")]
Weights = Annotated[
    str | None,
    typer.Option(
        help="A name from `boxwright models`, or a file.", show_default="the bundled ones"
    ),
]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
LabelledFolder = Annotated[Path, typer.Argument(help="A folder of scans with labels.")]
Labels = Annotated[
    Path | None, typer.Option(help="The folder of labels, if they are not with the scans.")
]
LabelFormat = Annotated[
    str | None, typer.Option("--format", help="Which are the labels, where a scan has several.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
