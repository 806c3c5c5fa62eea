"""`boxwright train`"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from boxwright.cli import console, options
from boxwright_core.training import plan


def train(
    folder: options.LabelledFolder,
    out: Annotated[Path, typer.Option(help="The new weights: a name ending in .safetensors.")],
    model: options.Model = None,
    weights: Annotated[
        str | None,
        typer.Option(help="Start from these: a name from `boxwright models`, or a file."),
    ] = None,
    settings: options.Settings = None,
    labels: options.Labels = None,
    label_format: options.LabelFormat = None,
    validation: Annotated[
        Path | None, typer.Option(help="Score on these scans, and hold out none of FOLDER's.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="How many batches to learn from.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Fit the schedule into this time.")] = None,
    batch_size: Annotated[
        int | None, typer.Option(max=1024, help="Scans, or objects, in a batch.")
    ] = None,
    learning_rate: Annotated[float | None, typer.Option(help="At its highest.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: options.Device = "auto",
    description: Annotated[str, typer.Option(help="For the model card.")] = "",
    licence: Annotated[str, typer.Option(help="For the model card.")] = "",
    columns: options.Columns = None,
    units: options.Units = None,
    up: options.Up = None,
) -> None:
    """Train or fine-tune a model. Run the same command again to resume."""
    chosen = {
        "steps": steps,
        "minutes": minutes,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "seed": seed,
    }
    changes = {name: value for name, value in chosen.items() if value is not None}
    job = plan.Job(
        folder,
        out,
        changes,
        model=model,
        base=weights,
        labels=labels,
        label_format=label_format,
        validation=validation,
        device=device,
        description=description,
        licence=licence,
        read=options.reader(columns, units=units, up=up),
        settings=options.settings(settings),
    )
    from boxwright_core.training import run

    with _Reporter() as report:
        outcome = run.train(job, report)
    console.say(f"{outcome.path}: {outcome.summary}")


class _Reporter:
    """A bar on a terminal, and a line for each per cent where output goes to a log."""

    def __init__(self) -> None:
        self._bar = console.progress_bar()
        self._task = self._bar.add_task("Reading")
        self._losses: list[float] = []
        self._percent = -1

    def __enter__(self) -> "_Reporter":
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def __call__(self, progress: plan.Progress) -> None:
        match progress:
            case plan.Reading(done, total):
                self._bar.update(self._task, completed=done, total=total + 1)
            case plan.Validated(step, score, metric):
                console.note(f"step {step}: {100 * score:.1f} {metric} on the held-out scans")
            case plan.Stepped(step, fraction, loss, rate, seconds_left):
                self._bar.update(self._task, description="Training", completed=fraction, total=1)
                self._losses.append(loss)
                if int(100 * fraction) > self._percent:
                    self._percent, mean = int(100 * fraction), sum(self._losses) / len(self._losses)
                    self._losses.clear()
                    left = timedelta(seconds=round(seconds_left))
                    console.note(f"step {step}: loss {mean:.2f}, {rate:.1f} scenes/s, {left} left")
