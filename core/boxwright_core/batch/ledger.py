"""What earlier runs wrote into a folder, and from what. It lets a run resume."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from boxwright_core.annotation.document import Document, decode_document, encode_document
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing

FOLDER, NAME = ".boxwright", "ledger-1.sqlite"
TABLE = "create table if not exists entries (output blob primary key, facts, candidates, thumbnail)"


@dataclass(frozen=True)
class Entry:
    scan: str
    fingerprint: str
    """Of the scan, the recipe and the format."""
    written: str
    """The digest of the output if a run wrote it, which tells whether anyone has changed it."""
    format: str
    reading: dict[str, Any]
    origin: str
    frame: str
    file_from_working: list[list[float]]
    labels: list[str]
    scores: list[float]
    doubt: float

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(self.labels).most_common())


class Ledger:
    def __init__(self, database: sqlite3.Connection, out: Path) -> None:
        self._database, self._out = database, out
        # Nothing is lost with it but time, so it need not wait for the disk.
        database.execute("pragma synchronous = off")
        database.execute("pragma cache_size = -500")
        database.execute(TABLE)

    def note(self, output: Path, entry: Entry, candidates: Document, thumbnail: bytes) -> None:
        row = (self._key(output), json.dumps(asdict(entry)), encode_document(candidates), thumbnail)
        with self._database:
            self._database.execute("replace into entries values (?, ?, ?, ?)", row)

    def entries(self) -> Iterator[tuple[Path, Entry]]:
        """Of all the runs into the folder, for the outputs that are still there."""
        rows = self._database.execute("select output, facts from entries order by output")
        for key, facts in rows:
            if (output := self._out / os.fsdecode(key)).is_file():
                yield output, _decoded(facts)

    def entry(self, output: Path) -> Entry | None:
        facts = self._column("facts", output)
        return _decoded(facts) if facts else None

    def candidates(self, output: Path) -> Document:
        data = self._column("candidates", output)
        return decode_document(data.decode()) if data else Document()

    def thumbnail(self, output: Path) -> bytes:
        return self._column("thumbnail", output)

    def _column(self, name: str, output: Path) -> bytes:
        query = f"select {name} from entries where output = ?"
        row = self._database.execute(query, [self._key(output)]).fetchone()
        return row[0] if row else b""

    def _key(self, output: Path) -> bytes:
        return os.fsencode(output.relative_to(self._out).as_posix())


def _decoded(facts: str | bytes) -> Entry:
    # msgspec's own parser refuses the escapes of a file name that is not UTF-8.
    return msgspec.convert(json.loads(facts), Entry)


def has_ledger(out: Path) -> bool:
    return os.access(out / FOLDER / NAME, os.F_OK)


@contextmanager
def ledger_of(out: Path, *, is_kept: bool = True) -> Iterator[Ledger]:
    """Only one run at a time has a folder's."""
    if not is_kept:
        with closing(sqlite3.connect(":memory:")) as database:
            yield Ledger(database, out)
        return
    path = out / FOLDER / NAME
    with refusing(out, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(path.with_name("lock"), timeout=1).acquire()
        except Timeout as error:
            raise BoxwrightError("another run is writing there") from error
    try:
        with held, closing(sqlite3.connect(path)) as database:
            yield Ledger(database, out)
    except sqlite3.Error as error:
        raise BoxwrightError(f"cannot use {path} ({error}); deleting it loses no labels") from error
