"""The table of label formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from boxwright_core.annotation import store
from boxwright_core.annotation.document import Document, decode_document, encode_document
from boxwright_core.boxes import Boxes
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import StrPath, read_text, refusing, write_atomically
from boxwright_core.formats.labels import kitti, openpcdet, votenet


@dataclass(frozen=True)
class LabelFormat:
    id: str
    title: str
    suffix: str
    name_for: Callable[[Path], str]
    """The name of a scan's label file."""
    read: Callable[[Path], Boxes]
    encode: Callable[[Document], bytes] | None
    has_headings: bool = True


NATIVE = LabelFormat(
    "boxwright",
    "Boxwright document",
    ".json",
    lambda scan: store.document_path(scan).name,
    lambda path: decode_document(read_text(path)).boxes(),
    encode_document,
)
KITTI = LabelFormat(
    "kitti", "KITTI labels", ".txt", lambda scan: f"{scan.stem}.txt", kitti.read, None
)
LABEL_FORMATS = (
    NATIVE,
    KITTI,
    LabelFormat(
        "openpcdet",
        "OpenPCDet text",
        ".txt",
        lambda scan: f"{scan.stem}.txt",
        lambda path: openpcdet.decode(read_text(path)),
        lambda document: openpcdet.encode(document.boxes()),
    ),
    LabelFormat(
        "votenet",
        "VoteNet ScanNet boxes",
        ".npy",
        lambda scan: f"{scan.stem.removesuffix('_vert')}_bbox.npy",
        votenet.read,
        None,
        has_headings=False,
    ),
)
WRITABLE_FORMATS = tuple(entry for entry in LABEL_FORMATS if entry.encode)


def label_format(format_id: str) -> LabelFormat:
    for entry in LABEL_FORMATS:
        if entry.id == format_id.lower():
            return entry
    known = ", ".join(entry.id for entry in LABEL_FORMATS)
    raise BoxwrightError(f"there is no label format {format_id!r}; choose from {known}")


def writable_format(format_id: str) -> LabelFormat:
    entry = label_format(format_id)
    if entry not in WRITABLE_FORMATS:
        raise BoxwrightError(f"{entry.id} labels can be read but not written")
    return entry


def encode_labels(document: Document, format_id: str) -> bytes:
    encode = writable_format(format_id).encode
    assert encode is not None
    return encode(document)


def read_labels(path: StrPath, format: str | None = None) -> Boxes:
    """The boxes of a label file, in its scan's own coordinates. By default its ending says how."""
    path = Path(path)
    with refusing(path):
        return label_format(format or _format_by_ending(path)).read(path)


def write_labels(boxes: Boxes, path: StrPath, format: str | None = None) -> None:
    """Write `boxes` to `path`, replacing it in one step. By default its ending says how."""
    if not isinstance(boxes, Boxes):
        raise TypeError(f"write_labels takes Boxes first, not {type(boxes).__name__}")
    path = Path(path)
    with refusing(path, "write"):
        data = encode_labels(Document().adding(boxes), format or _format_by_ending(path))
    write_atomically(path, data)


def _format_by_ending(path: Path) -> str:
    matches = [entry.id for entry in LABEL_FORMATS if entry.suffix == path.suffix.lower()]
    if KITTI.id in matches:
        return KITTI.id if path.absolute().parent.name == "label_2" else "openpcdet"
    if len(matches) != 1:
        raise BoxwrightError("its ending does not settle the format, so name one")
    return matches[0]
