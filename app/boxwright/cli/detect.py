"""`boxwright detect`"""

import signal
import threading
from pathlib import Path
from typing import Annotated

import typer

from boxwright.cli import console, options
from boxwright_core.batch.job import Job, Progress, Recipe
from boxwright_core.formats.labels import NATIVE
from boxwright_core.words import pace


def detect(
    scans: Annotated[list[Path], typer.Argument(help="Scans, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the labels.")],
    model: options.Model = None,
    weights: options.Weights = None,
    settings: options.Settings = None,
    format: Annotated[str, typer.Option(help="Any that `boxwright convert` writes.")] = NATIVE.id,
    device: options.Device = "auto",
    min_score: options.MinScore = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace changed exports, and add to checked documents."),
    ] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster.")
    ] = None,
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
    level: options.Level = None,
    floor: options.Floor = None,
    walls: options.Walls = None,
) -> None:
    """Detect objects, and write a label file for each scan. Run it again to resume."""
    from boxwright_core.batch.run import run_batch

    reading = options.reading(columns, units=units, up=up, level=level, floor=floor, walls=walls)
    recipe = Recipe.of(model, weights, options.settings(settings), min_score, device)
    job = Job(scans, out, recipe, format, overwrite, cluster, lambda scan: reading)
    cancelled, said = threading.Event(), set[str]()

    def cancel(*_: object) -> None:
        """The run ends tidily, unless the key is pressed again."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cancelled.set()

    def tell(progress: Progress) -> None:
        words = pace(progress.rate, progress.seconds_left)
        bar.update(task, completed=progress.done, total=progress.total, description=words)
        if progress.problem:
            console.complain(progress.problem)
        elif not progress.is_skipped:
            if progress.running not in said:
                said.add(progress.running)
                console.note(f"Running {progress.running}")
            for note in progress.notes:
                console.note(note)
            counts = ", ".join(f"{count} {name}" for name, count in progress.counts.items())
            console.say(f"{progress.output}: {counts or progress.why_empty}")

    is_one_file = len(scans) == 1 and not scans[0].is_dir()  # which cannot be stopped part way
    usual = signal.signal(signal.SIGINT, signal.default_int_handler if is_one_file else cancel)
    try:
        with console.progress_bar() as bar:
            task = bar.add_task("Detecting", total=None)
            summary = run_batch(job, tell, cancelled)
    finally:
        signal.signal(signal.SIGINT, usual)
    if summary.report:
        console.note(f"{summary}. The report is {summary.report}")
    raise typer.Exit(130 if summary.left else 1 if summary.failures else 0)
