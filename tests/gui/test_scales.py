import os
import subprocess
import sys
from pathlib import Path


def test_the_tools_at_a_fractional_display_scale():
    """Qt fixes the scale when it starts."""
    tests = [Path(__file__).with_name(name) for name in ("test_tools.py", "test_editing.py")]
    screen = ["-o", "xvfb_width=2800", "-o", "xvfb_height=1600"]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-x",
        "-p",
        "no:cacheprovider",
        *screen,
        *tests,
    ]
    environment = os.environ | {"QT_SCALE_FACTOR": "1.5"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
