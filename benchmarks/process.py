"""A second `boxwright detect` of one room as a whole process, beside importing torch and Taichi."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import in_turns
from boxwright_core.formats.scenes import find_scans
from boxwright_resources import SAMPLE_ROOM

QUIET = {"env": os.environ | {"TI_SKIP_VERSION_CHECK": "ON"}, "capture_output": True, "check": True}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=Path, help="a folder of scans; by default, the sample")
    rooms = parser.parse_args().rooms

    def python(*words):
        subprocess.run([sys.executable, *words], **QUIET)

    with tempfile.TemporaryDirectory() as out:
        rivals = {
            "import torch, taichi": lambda scan: python("-c", "import torch, taichi"),
            "boxwright detect": lambda scan: python(
                "-m", "boxwright", "detect", scan, "--out", out
            ),
            "boxwright --help": lambda scan: python("-m", "boxwright", "--help"),
        }
        times = in_turns(rivals, find_scans(rooms) if rooms else [SAMPLE_ROOM] * 7, 1)
    for name, milliseconds in times.items():
        print(f"| `{name}` | {milliseconds / 1000:.2f} |")


if __name__ == "__main__":
    main()
