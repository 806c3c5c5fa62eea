"""What a batch run is asked to do, and what it reports."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from boxwright_core.files import refusing
from boxwright_core.models.cards import locate_weights
from boxwright_core.models.table import find_model, models_for
from boxwright_core.words import counted

MANIFEST, REPORT = "boxwright-run.json", "boxwright-report.html"


@dataclass(frozen=True)
class Recipe:
    """All that decides a scan's boxes, beside the scan."""

    model: str | None = None
    weights: str | None = None
    settings: tuple[tuple[str, str], ...] = ()
    min_score: float | None = None
    device: str = "auto"

    @classmethod
    def of(
        cls,
        model: str | None,
        weights: str | Path | None,
        settings: Mapping[str, object],
        min_score: float | None,
        device: str,
    ) -> "Recipe":
        """A file of weights is named in full, since workers may have another working folder."""
        if weights is not None and (path := locate_weights(weights)) == Path(weights):
            weights = path.absolute()
        pairs = tuple(sorted((name, str(value)) for name, value in settings.items()))
        return cls(model, None if weights is None else str(weights), pairs, min_score, device)

    def fingerprint(self) -> str:
        """Of the weights' contents, and not of their name. The device makes no difference."""
        models = [find_model(self.model)] if self.model else models_for("detect")
        digest = hashlib.sha256(repr((version("boxwright"), self.model, self.settings)).encode())
        for name in [self.weights] if self.weights else [m.default_weights for m in models]:
            with refusing(path := locate_weights(name)), path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return f"{digest.hexdigest()} {self.min_score}"


@dataclass(frozen=True)
class Job:
    inputs: Sequence[Path]
    out: Path
    recipe: Recipe = Recipe()
    format: str = "boxwright"
    overwrite: bool = False
    cluster: str | None = None
    """The address of a Ray cluster."""
    reading: Callable[[Path], Mapping[str, Any]] = lambda scan: {}
    """What `read_scene` is to be told of each scan."""


@dataclass(frozen=True)
class Progress:
    """After each scan."""

    scan: Path
    output: Path
    done: int
    total: int
    rate: float
    """Scans a second, without those that were skipped."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """Of the boxes that the output now holds."""
    running: str = ""
    """Which weights, on what."""
    notes: Sequence[str] = ()
    why_empty: str = ""
    problem: str | None = None
    is_skipped: bool = False

    @property
    def seconds_left(self) -> float:
        return (self.total - self.done) / self.rate if self.rate else 0.0


@dataclass
class Summary:
    total: int
    detected: int = 0
    skipped: int = 0
    failures: dict[Path, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    manifest: Path | None = None
    report: Path | None = None

    @property
    def left(self) -> int:
        """Those that a cancelled run did not come to."""
        return self.total - self.detected - self.skipped - len(self.failures)

    def __str__(self) -> str:
        parts = {
            "detected": self.detected,
            "done before": self.skipped,
            "failed": len(self.failures),
            "left": self.left,
        }
        told = ", ".join(f"{count:,} {words}" for words, count in parts.items() if count)
        return f"{counted(self.total, 'scan')}: {told}"
