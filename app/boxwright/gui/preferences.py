"""What the window remembers between runs."""

from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

from boxwright_core.annotation.store import document_path
from boxwright_core.errors import BoxwrightError


def settings() -> QSettings:
    path = platformdirs.user_config_path("boxwright") / "window.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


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
    return beside if beside.exists() and not picked.exists() else picked


def _key(scans: Path) -> str:
    return f"labels/{scans.resolve().as_uri().replace('/', '|')}"
