"""The one exception that users see."""


class BoxwrightError(Exception):
    """A file, option or checkpoint was refused. The message is one sentence that says why."""
