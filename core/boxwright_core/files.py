"""Reading and writing files, with failures that name the file."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from boxwright_core.errors import BoxwrightError

StrPath = str | os.PathLike[str]
MOST_TEXT_BYTES = 256 * 2**20


@contextmanager
def refusing(path: Path, verb: str = "read") -> Iterator[None]:
    """Turn a failure inside into one sentence about `path`."""
    try:
        yield
    except OSError as error:
        raise BoxwrightError(f"cannot {verb} {path}: {error.strerror or error}") from error
    except BoxwrightError as error:
        error.args = (f"cannot {verb} {path}: {error.args[0]}", *error.args[1:])
        raise


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """For calls into other people's parsers, which raise anything at all on a damaged file."""
    try:
        yield
    except (BoxwrightError, OSError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160] or type(error).__name__
        raise BoxwrightError(f"it is truncated or not a valid {kind} ({cause})") from error


def data_set_folder(file: Path) -> Path:
    """The one above a file's own, where data sets keep `labels/`, `calib/` and the like."""
    # Unlike `resolve`, this leaves a linked folder of scans among its neighbours.
    return Path(os.path.normpath(file.absolute())).parent.parent


def plain_file_size(path: Path) -> int:
    """Anything else is refused: to read a pipe or a device may never end."""
    size = path.stat().st_size
    if not path.is_file():
        raise BoxwrightError("it is a folder" if path.is_dir() else "it is not a plain file")
    return size


def read_limited(path: Path) -> bytes:
    if plain_file_size(path) > MOST_TEXT_BYTES:
        raise BoxwrightError(f"it is larger than the limit of {MOST_TEXT_BYTES >> 20} MiB")
    return path.read_bytes()


def read_text(path: Path) -> str:
    return decode_text(read_limited(path))


def decode_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BoxwrightError("it is not UTF-8 text") from error


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever happens, `path` holds either what it held before or all of `data`."""
    with refusing(path, "write"):
        target = path.resolve()  # write through a link, not over it
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
            _flush_folder(target.parent)
        finally:
            draft.unlink(missing_ok=True)


def remove_drafts(folders: Iterable[Path], before: float) -> None:
    """What a program that was killed in `write_atomically` has left."""
    for draft in (path for folder in folders for path in folder.glob(f".{'[0-9a-f]' * 16}.part")):
        with suppress(OSError):
            if draft.stat().st_mtime < before:
                draft.unlink()


def _flush_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut. Windows, and some network drives, cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
