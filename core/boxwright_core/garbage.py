"""For Boxwright's own processes. A program that imports it keeps its own settings."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Torch and Qt make a million lasting objects, and searching them would slow every start."""
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
