"""The file that a scan's document lives in."""

import hashlib
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from boxwright_core.annotation.document import (
    NOTHING_DETECTED,
    Document,
    decode_document,
    encode_document,
)
from boxwright_core.annotation.merging import merged
from boxwright_core.annotation.versions import keep_version
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import read_text, refusing, write_atomically

SUFFIX = ".boxwright.json"
SECONDS_BETWEEN_VERSIONS = 120
LOCK_SECONDS = 5
Rebase = Callable[[Document], Document]


def document_path(scan: Path, folder: Path | None = None) -> Path:
    """Named after the scan's whole name, so that `a.ply` and `a.pcd` do not share labels."""
    return (folder or scan.parent) / f"{scan.name}{SUFFIX}"


def scan_beside(document: Path) -> Path | None:
    """The one that a document is named after, if it is there."""
    scan = document.parent / document.name.removesuffix(SUFFIX)
    return scan if scan != document and scan.is_file() else None


def read_document(path: Path) -> Document:
    with refusing(path):
        return decode_document(read_text(path))


def is_only_predicted(path: Path) -> bool:
    """Such a document must not hide another of the same scan that a person has worked on."""
    with suppress(BoxwrightError):
        return not read_document(path).is_worked_on
    return False


class DocumentStore:
    """Never saves over labels that it has not seen, or that it cannot read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.saved = Document()
        self.has_file = False
        """Whether one was read or written."""
        self._last_version, self._was_absent = -math.inf, False

    @property
    def is_checked(self) -> bool:
        return self.has_file and self.saved.is_checked

    def load(self) -> Document:
        with refusing(self.path):
            self.has_file = self.path.exists()
        self.saved, self._was_absent = self._on_disk(), not self.has_file
        return self.saved

    def predict(self, boxes: Boxes, origin: str, metre: float = 1.0) -> None:
        document = self.load().with_predictions(boxes, origin, metre)
        self.save(document if self.has_file or document.annotations else NOTHING_DETECTED)

    def save(self, document: Document, *, even_if_empty: bool = False) -> Rebase | None:
        """If someone else has changed the file, their changes are kept too.

        What is returned then brings our earlier documents up to date with them.
        """
        with self._locked():
            base, on_disk, rebase = self.saved, self._on_disk(), None
            if self.path.exists() and on_disk != base:
                rebase = partial(merged, base, theirs=on_disk, keep_both=False)
                document = merged(base, document, on_disk)
            if document != on_disk or (even_if_empty and not self.path.exists()):
                is_due = time.monotonic() - self._last_version > SECONDS_BETWEEN_VERSIONS
                if self.path.exists() and (rebase or is_due):
                    with suppress(BoxwrightError):  # the labels matter more than a backup
                        keep_version(self.path)
                    self._last_version = time.monotonic()
                write_atomically(self.path, encode_document(document))
            self._was_absent &= not even_if_empty and rebase is None
            if self._was_absent and document == Document():  # all undone, and so not "checked"
                with refusing(self.path, "write"):
                    self.path.unlink(missing_ok=True)
        self.saved, self.has_file = document, self.path.exists()
        return rebase

    @property
    def is_outdated(self) -> bool:
        """Whether the file holds readable labels that this store has not seen."""
        with suppress(BoxwrightError):
            return self.path.exists() and self._on_disk() != self.saved
        return False

    def keep_next_version(self) -> None:
        """Before a sweeping change."""
        self._last_version = -math.inf

    def _on_disk(self) -> Document:
        return read_document(self.path) if self.path.exists() else Document()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The lock is in the user's cache, so that it litters no folder of scans."""
        name = hashlib.sha256(os.fsencode(self.path.resolve())).hexdigest()[:2]
        lock = FileLock(platformdirs.user_cache_path("boxwright") / "locks" / name, LOCK_SECONDS)
        with ExitStack() as held:
            try:
                held.enter_context(lock)
            except Timeout as error:
                raise BoxwrightError(f"another program is still saving {self.path}") from error
            except OSError:
                pass  # a broken cache must not keep labels from being saved
            yield
