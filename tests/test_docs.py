"""The manual's commands and snippets run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boxwright
import boxwright_core
from boxwright.cli import main
from boxwright_core.annotation.document import decode_document
from boxwright_core.annotation.store import document_path
from boxwright_resources import SAMPLE_ROOM, SAMPLE_ROOM_BOXES
from tests import made_up
from tests.core.examples import cubes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A later option wins, so these only make the commands short.
SHORTER = {"train": ["--steps", "2", "--batch-size", "2"], "synth": ["--count", "2"]}
CALIBRATION = """P2: 1 0 0 0 0 1 0 0 0 0 1 0
R0_rect: 1 0 0 0 1 0 0 0 1
Tr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 0
"""


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def desk(tmp_path, monkeypatch, rooms):
    """The files that the manual speaks of."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE_ROOM, "room.ply")
    shutil.copy(SAMPLE_ROOM_BOXES, "room.ply.boxwright.json")
    for name in ("scans", "my-scans", "rooms"):
        shutil.copytree(rooms, name, ignore=shutil.ignore_patterns("90000[2-5]*"))
    for path, text in {
        "label_2/000001.txt": "Car 0 0 0 0 0 50 50 1.5 1.6 4 1 1.6 10 0\n",
        "calib/000001.txt": CALIBRATION,
        "mmdet3d/a.txt": "0 0 0 4 2 1.5 0 Car\n",
    }.items():
        Path(path).parent.mkdir()
        Path(path).write_text(text)
    boxwright.read_scene("room.ply").points[:600].repeat(2, axis=1)[:, 1:].astype("f4").tofile(
        "sweep.bin"
    )


def label_the_first_scan(path):
    """In the window's place."""
    for scan in sorted(path.glob("*.ply"))[:1] if path else ():
        boxwright.write_labels(cubes(0), document_path(scan))
    return 0


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_the_commands_run(page, desk, monkeypatch, capsys):
    """The window has tests of its own, and a cluster too."""
    monkeypatch.setenv("DISPLAY", os.environ.get("DISPLAY", ":0"))
    monkeypatch.setattr("boxwright.gui.application.run", label_the_first_scan)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "boxwright":
            words = [str(one) for w in words for one in (Path().glob(w) if "*" in w else [w])]
            if "--meshes" in words and not Path(words[-1]).is_dir():
                words = words[:-2]
            with pytest.raises(SystemExit) as ended:
                main(words + SHORTER.get("".join(words[:1]), []))
            assert not ended.value.code, (line, capsys.readouterr().err)


@pytest.mark.parametrize("name", ["python.md", "batch.md"])
def test_the_python_examples_run(name, desk, capsys):
    for block in blocks(ROOT / "docs" / name, "python"):
        exec(block, {})
    assert "bed" in capsys.readouterr().out


def test_the_example_document_opens():
    (text,) = blocks(ROOT / "docs/documents.md", "json")
    assert decode_document(text).boxes().labels == ["sofa"]


def test_a_model_and_a_format_are_each_one_module_and_one_row(desk, tmp_path):
    core = shutil.copytree(Path(boxwright_core.__file__).parent, tmp_path / "source/boxwright_core")
    (core / "models/scouts.py").write_text(made_up.MODULE)
    (core / "formats/scenes/points_json.py").write_text(made_up.READER)
    imported = "from boxwright_core.formats.scenes.points_json import read_points_json\n"
    for path, table, before, row in (
        (core / "models/table.py", "\nMODELS = (\n", "", made_up.ROW),
        (
            core / "formats/scenes/__init__.py",
            "\nSCENE_FORMATS = (\n",
            imported,
            made_up.READER_ROW,
        ),
    ):
        path.write_text(path.read_text("utf-8").replace(table, f"\n{before}{table}{row}"), "utf-8")
    Path("a.points").write_text(str(boxwright.read_scene("room.ply").points[::9].tolist()))
    for command in (
        "train rooms --model scouts --steps 30 --batch-size 2 --out scouts.safetensors",
        "detect a.points --weights scouts.safetensors --min-score 0 --out out",
    ):
        environment = os.environ | {"PYTHONPATH": str(core.parent)}
        subprocess.run(
            [sys.executable, "-m", "boxwright", *command.split()], env=environment, check=True
        )
    document = decode_document(Path("out/a.points.boxwright.json").read_text())
    assert {entry.origin for entry in document.annotations} == {"scouts:scouts"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
