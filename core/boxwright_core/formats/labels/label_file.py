"""A label file, what is known about it from outside, and the questions that it can leave open."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from boxwright_core.annotation.store import SUFFIX
from boxwright_core.errors import BoxwrightError, Unsettled
from boxwright_core.files import decode_text, parsing, read_limited, refusing


class UnclearFormatError(Unsettled):
    """`choices` are the ids of the formats that the file may have."""


class UnclearFrameError(Unsettled):
    """`choices` are the scans that the file has labels of, which may be thousands."""

    def __str__(self) -> str:
        return f"{self.args[0]}; set {self.setting} to one, such as {' or '.join(self.choices[:3])}"


class MissingCalibrationError(BoxwrightError):
    """The boxes are in a camera's frame, and no calibration was found."""


@dataclass(frozen=True)
class LabelFile:
    path: Path
    scan: Path | None = None
    frame: str | None = None
    """Which scan's labels to take from a file that has several."""
    calibration: Path | None = None
    classes: Sequence[str] = ()
    """The names, for a format that stores class numbers."""
    data: bytes = b""
    notes: list[str] = field(default_factory=list)
    """Readers and writers add here what the user should know."""

    @property
    def text(self) -> str:
        return decode_text(self.data)

    @property
    def scan_name(self) -> str:
        """Where no scan was named, a guess from the frame or the file's own name."""
        if self.scan is not None:
            return self.scan.name
        if self.path.name.endswith(SUFFIX):
            return self.path.name.removesuffix(SUFFIX)
        return f"{scan_stem(self.frame or self.path.name)}.pcd"

    def json[Content](self, schema: type[Content]) -> Content:
        return msgspec.json.decode(self.text, type=schema, strict=False)

    def pick[Content](
        self, frames: Mapping[str, Content], used: Callable[[Content], object]
    ) -> Content:
        """The part for the frame or scan that was named, or else the only part that is `used`."""
        wanted = self.frame or (self.scan.name if self.scan else "")
        for name in (wanted, scan_stem(wanted)):
            if wanted and name in frames:
                return frames[name]
        numbered = {name.lstrip("0"): name for name in frames if name.isdigit()}
        if (stem := scan_stem(wanted)).isdigit() and stem.lstrip("0") in numbered:
            return frames[numbered[stem.lstrip("0")]]
        if not frames:
            raise BoxwrightError("it lists no scans")
        names = list(frames)
        if not wanted:
            names = [name for name in names if used(frames[name])] or names[:1]
        if len(names) == 1 and self.frame is None:
            return frames[names[0]]
        cause = f"it has no scan {wanted}" if wanted else "it has labels of several scans"
        raise UnclearFrameError(cause, "frame", tuple(names))


def by_name[Content](parts: Sequence[tuple[str, Content]]) -> dict[str, Content]:
    """For `pick`. Parts that share a name are numbered, so that none hides another."""
    counts = Counter(name for name, _ in parts)
    return {
        name if counts[name] == 1 else f"{name}#{number}": part
        for number, (name, part) in enumerate(parts, 1)
    }


def scan_stem(name: str) -> str:
    """What a scan's name and its label file's have in common."""
    stem = Path(name.replace("\\", "/")).stem
    return stem.removesuffix(".pcd").removesuffix("_bbox")


def read_companion[Content](path: Path, schema: type[Content]) -> Content:
    """A JSON file that belongs to the label file."""
    with refusing(path, "use"), parsing("JSON file"):
        return LabelFile(path, data=read_limited(path)).json(schema)


@contextmanager
def handling(path: Path, verb: str, kind: str = "label file") -> Iterator[None]:
    """Any failure inside becomes one sentence about `path`."""
    # Numbers that overflow need no warning: `Boxes` refuses what is not finite.
    with refusing(path, verb), parsing(kind), np.errstate(all="ignore"):
        yield
