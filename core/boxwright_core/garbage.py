"""For Boxwright's own processes. A program that imports it keeps its own settings."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Torch and Qt make a million lasting objects, and searching them would slow every start."""
    # Young ones are still collected often: Taichi leaves each launch's tensors in a cycle.
    gc.set_threshold(700, 50, 1000)
    atexit.register(gc.freeze)
