"""What the window remembers between runs."""

import contextlib
import json
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

import platformdirs
from PySide6.QtCore import QSettings

from boxwright_core.annotation.store import document_path, is_only_predicted
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import read_as_chosen
from boxwright_core.scene import Scene

MOST_RECENT = 10


def settings() -> QSettings:
    path = platformdirs.user_config_path("boxwright") / "window.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


def remember(key: str, value: object) -> None:
    settings().setValue(key, json.dumps(value))


def recall[Value](key: str, usual: Value) -> Value:
    """The usual one, if nothing of its type is stored."""
    with contextlib.suppress(ValueError):
        if isinstance(value := json.loads(str(settings().value(key))), type(usual)):
            return value
    return usual


def recent() -> list[Path]:
    return [Path(path) for path in recall("recent", list[str]()) if os.access(path, os.F_OK)]


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([str(path), *recall("recent", list[str]())])
    remember("recent", list(paths)[:MOST_RECENT])


def labels_folder(scans: Path) -> Path | None:
    """The folder that the user picked for the labels of the scans in `scans`."""
    picked = settings().value(_key(scans))
    return Path(str(picked)) if picked else None


def check_labels_folder(scans: Path, folder: Path) -> None:
    """Scans in different folders often have the same names, so their labels must stay apart."""
    stored = settings()
    for key in stored.allKeys():
        if key != _key(scans) and stored.value(key) == str(folder.resolve()):
            raise BoxwrightError(f"{folder} holds the labels of another folder of scans")


def remember_labels_folder(scans: Path, folder: Path) -> None:
    settings().setValue(_key(scans), str(folder.resolve()))


def working_file(scan: Path) -> Path:
    """In the picked folder, unless the scan's only labels are beside it."""
    picked, beside = document_path(scan, labels_folder(scan.parent)), document_path(scan)
    if picked == beside or not beside.exists():
        return picked
    is_bare = not picked.exists() or (is_only_predicted(picked) and not is_only_predicted(beside))
    return beside if is_bare else picked


def remember_reading(scan: Path, choices: Mapping[str, object]) -> None:
    """What `read_scene` is to be told of this scan."""
    remember(_key(scan, "reading"), reading(scan) | dict(choices))


def reading(scan: Path) -> dict[str, Any]:
    return recall(_key(scan, "reading"), {})


def reader(folder: Path) -> Callable[[Path], Scene]:
    """Reads the scans in and below a folder as the user chose. Another process can use it."""
    return partial(read_as_chosen, _readings(folder))


def readings(folder: Path) -> Callable[[Path], Mapping[str, Any]]:
    chosen = _readings(folder)
    return lambda scan: chosen.get(scan.resolve(), {}) if chosen else {}


def _readings(folder: Path) -> dict[Path, Mapping[str, Any]]:
    stored, below = settings(), _key(folder, "reading")
    keys = (key for key in stored.allKeys() if key.startswith(below))
    chosen = {url2pathname(key.partition("file:||")[2].replace("|", "/")): key for key in keys}
    return {Path(path): recall(key, {}) for path, key in chosen.items()}


def _key(scans: Path, group: str = "labels") -> str:
    return f"{group}/{scans.resolve().as_uri().replace('/', '|')}"
