"""Results go to standard output; progress and complaints go to standard error."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from rich import box, progress
from rich.console import Console
from rich.table import Column, Table


def _console(*, stderr: bool) -> Console:
    # File and class names are users' text, so nothing in them may be taken as markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(line: str) -> None:
    _console(stderr=False).print(line, soft_wrap=True)


def note(line: str) -> None:
    _console(stderr=True).print(line, soft_wrap=True)


def complain(error: Exception | str) -> None:
    note(f"boxwright: {error}")


def say_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def say_table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, numeric: bool) -> None:
    others = (Column(name, justify="right" if numeric else "left") for name in headers[1:])
    table = Table(Column(headers[0], no_wrap=True), *others, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*row)
    _console(stderr=False).print(table)


def progress_bar() -> progress.Progress:
    """Shown only on a terminal."""
    console = _console(stderr=True)
    return progress.Progress(
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=_console(stderr=False).is_terminal,
    )


def tracked[Item](items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    with progress_bar() as bar:
        yield from bar.track(items, total, description=title)
