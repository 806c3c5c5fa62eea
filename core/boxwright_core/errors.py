"""The errors that users see."""


class BoxwrightError(Exception):
    """A refusal of a file, an option or a checkpoint, in one plain sentence."""


class Unsettled(BoxwrightError):
    """A file that could mean several things. The user can say which, through `setting`."""

    def __init__(self, question: str, setting: str, choices: tuple[str, ...]) -> None:
        super().__init__(question, setting, choices)
        self.setting, self.choices = setting, choices

    def __str__(self) -> str:
        return f"{self.args[0]}; set {self.setting} to {' or '.join(self.choices)}"
