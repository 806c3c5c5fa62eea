"""The file that a scan's document lives in."""

from pathlib import Path

from boxwright_core.annotation.document import Document, decode_document, encode_document
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import read_text, refusing, write_atomically

SUFFIX = ".boxwright.json"


def document_path(scan: Path, folder: Path | None = None) -> Path:
    """Named after the scan's whole name, so that `a.ply` and `a.pcd` do not share labels."""
    return (folder or scan.parent) / f"{scan.name}{SUFFIX}"


def read_document(path: Path) -> Document:
    with refusing(path):
        return decode_document(read_text(path))


class DocumentStore:
    """Saves only over what it last read or wrote, so nobody else's labels are lost."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.saved = Document()

    def load(self) -> Document:
        self.saved = self._on_disk()
        return self.saved

    def save(self, document: Document) -> None:
        on_disk = self._on_disk()
        if on_disk != document:
            if self.path.exists() and on_disk != self.saved:
                raise BoxwrightError(f"{self.path} holds other labels, which saving would replace")
            write_atomically(self.path, encode_document(document))
        self.saved = document

    def _on_disk(self) -> Document:
        return read_document(self.path) if self.path.exists() else Document()
