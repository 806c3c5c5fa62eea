"""Earlier versions of a document, in a hidden folder beside it."""

import contextlib
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from boxwright_core.files import refusing, write_atomically

FOLDER = ".boxwright-versions"
STAMP = "%Y-%m-%dT%H.%M.%S.%fZ"
MOST_KEPT = 50


class Version(NamedTuple):
    replaced_at: datetime
    path: Path


def versions_of(document: Path) -> list[Version]:
    """The latest first."""
    paths = sorted(_folder(document).glob("????-??-??T??.??.??.??????Z.json"), reverse=True)
    return [Version(datetime.strptime(p.stem, STAMP).replace(tzinfo=UTC), p) for p in paths]


def keep_version(document: Path) -> None:
    """Of what the file now holds. Beyond the latest few, the first of each day stays."""
    with refusing(document):
        data = document.read_bytes()
    write_atomically(_folder(document) / f"{datetime.now(UTC):{STAMP}}.json", data)
    old = versions_of(document)[MOST_KEPT:]
    firsts = {version.replaced_at.date(): version for version in old}
    for version in set(old) - set(firsts.values()):
        with contextlib.suppress(OSError):  # tidying must not stop a save
            version.path.unlink()


def _folder(document: Path) -> Path:
    return document.parent / FOLDER / document.name
