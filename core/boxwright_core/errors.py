"""The errors that users see."""

from collections.abc import Mapping


class BoxwrightError(Exception):
    """A refusal of a file, an option or a checkpoint, in one plain sentence."""


class Unsettled(BoxwrightError):
    """A file that could mean several things. The user can say which, through `setting`."""

    def __init__(self, question: str, setting: str, choices: tuple[str, ...]) -> None:
        super().__init__(question, setting, choices)
        self.setting, self.choices = setting, choices

    def __str__(self) -> str:
        return f"{self.args[0]}; set {self.setting} to {' or '.join(self.choices)}"


def check_share(value: float | None, name: str) -> None:
    if value is not None and not 0 <= value <= 1:
        raise BoxwrightError(f"{name} must be from 0 to 1, not {value}")


def row_named[Row](name: str, rows: Mapping[str, Row], kind: str) -> Row:
    """From a table whose names are in lower case."""
    if name.lower() not in rows:
        raise BoxwrightError(f"there is no {kind} {name!r}; choose from {', '.join(rows)}")
    return rows[name.lower()]
