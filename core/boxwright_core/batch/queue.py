"""A finished run, as scans to review."""

import json
from pathlib import Path

import msgspec

from boxwright_core.annotation.store import SUFFIX, DocumentStore, document_path
from boxwright_core.batch.ledger import ledger_of
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing, read_text, refusing


class _Done(msgspec.Struct):
    scan: str
    output: str
    doubt: float


def review_queue(manifest: Path) -> dict[Path, Path]:
    """Each scan's document, the least certain first. A run that exported gets documents now."""
    out = manifest.parent
    with refusing(manifest), parsing("manifest"):
        listed = msgspec.convert(json.loads(read_text(manifest))["scans"], list[_Done])
        if any(not (out / one.output).resolve().is_relative_to(out.resolve()) for one in listed):
            raise BoxwrightError("it names labels outside its own folder")
        listed = [one for one in listed if Path(one.scan).is_file()]
        if not listed:
            raise BoxwrightError("none of its scans is done and still where it was")
    queue = {}
    with ledger_of(out, is_kept=any(not one.output.endswith(SUFFIX) for one in listed)) as ledger:
        for one in sorted(listed, key=lambda one: -one.doubt):
            scan, output = Path(one.scan), out / one.output
            queue[scan] = document_path(scan, output.parent)
            if not queue[scan].exists() and (entry := ledger.entry(output)):
                predictions = ledger.candidates(output).with_least_score(entry.min_score, ())
                DocumentStore(queue[scan]).save(predictions)
    return queue
