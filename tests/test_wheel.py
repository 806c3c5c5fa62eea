"""The wheel, installed by itself outside the checkout. Only its dependencies are borrowed."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

OPEN_THE_SAMPLE = """
import os, sys
import boxwright
from boxwright.cli import main
from boxwright.gui.viewport.view import Viewport

assert boxwright.__file__.startswith(sys.prefix)
paint = Viewport.paintGL

def leave_once_it_shows(view):
    paint(view)
    if view._session.shown:
        print(view._session.scan.path, flush=True)
        os._exit(0)

Viewport.paintGL = leave_once_it_shows
main([])
"""


def test_the_wheel_opens_its_sample_and_detects(tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    pip, home = (sys.executable, "-m", "pip"), tmp_path / "environment"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", Path(__file__).parents[1])
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home})
    python, site = Path(paths["scripts"], Path(sys.executable).name), Path(paths["purelib"])
    run(*pip, "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    before = sorted(path for path in site.rglob("*") if "__pycache__" not in path.parts)

    sample = Path(run(python, "-c", OPEN_THE_SAMPLE))
    assert sample.is_relative_to(os.environ["XDG_DATA_HOME"])
    assert "sofa" in run(python.with_name("boxwright"), "detect", sample.parent, "--out", "out")
    assert "<img" in (tmp_path / "out/boxwright-report.html").read_text()
    assert "ok       Window" in run(python.with_name("boxwright"), "doctor")
    assert (home / "share/applications/boxwright.desktop").is_file()
    assert (
        list(home.glob("share/icons/**/boxwright.svg")) and (site / "boxwright/py.typed").is_file()
    )
    assert before == sorted(path for path in site.rglob("*") if "__pycache__" not in path.parts)
