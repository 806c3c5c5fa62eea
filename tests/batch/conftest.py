import shutil

import pytest


@pytest.fixture
def scans(rooms, tmp_path):
    """Eighteen, in three folders."""
    for name in ("a", "b", "b/c"):
        shutil.copytree(rooms / "points", tmp_path / "scans" / name)
    return tmp_path / "scans"
