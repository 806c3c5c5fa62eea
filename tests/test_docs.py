import re
import shutil
from pathlib import Path

import boxwright
from boxwright_core.annotation.document import decode_document
from boxwright_resources import SAMPLE_ROOM

DOCS = Path(__file__).parents[1] / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE_ROOM, "room.ply")
    exec(block("python.md", "python"), {})
    assert boxwright.read_labels("room.txt", "openpcdet").labels[0] in capsys.readouterr().out


def test_the_example_document_opens():
    assert decode_document(block("documents.md", "json")).boxes().labels == ["sofa"]
