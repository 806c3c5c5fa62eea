"""Published checkpoints that have a direct address. Nothing is fetched unless a user asks."""

import hashlib
import http.client
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from boxwright_core.errors import BoxwrightError, row_named
from boxwright_core.files import write_atomically
from boxwright_core.models.cards import user_weights_folder

ZOO = "https://download.openmmlab.com/mmdetection3d"
MOST_BYTES = 2**30
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Published:
    name: str
    model: str
    data_set: str
    url: str
    heading: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)

    @property
    def checksum(self) -> str:
        """The start of the file's SHA-256, with which its publisher ends its name."""
        return self.url.removesuffix(".pth").rpartition("-")[2]

    @property
    def licence(self) -> str:
        return (
            f"OpenMMLab's weights, with code under Apache 2.0. They were trained on "
            f"{self.data_set}, whose terms allow only non-commercial use."
        )

    @property
    def path(self) -> Path:
        return user_weights_folder() / f"{self.name}.safetensors"


def _votenet(data_set: str, run: str, stamp: str, heading: str | None = None) -> Published:
    name = f"votenet-{data_set.lower().replace(' ', '').replace('-', '')}"
    url = f"{ZOO}/v1.0.0_models/votenet/{run}/{run}_{stamp}.pth"
    return Published(name, "votenet", data_set, url, heading)


def _groupfree(size: str, stamp: str) -> Published:
    run = f"groupfree3d_8x4_scannet-3d-18class-{size}"
    url = f"{ZOO}/v0.1.0_models/groupfree3d/{run}/{run}_{stamp}.pth"
    return Published(
        f"groupfree-scannet-{size.lower()}",
        "groupfree",
        "ScanNet",
        url,
        settings={"candidates": int(size[-3:])},
    )


PUBLISHED = (
    _votenet("ScanNet", "votenet_8x8_scannet-3d-18class", "20210823_234503-cf8134fa"),
    _votenet(
        "SUN RGB-D", "votenet_16x8_sunrgbd-3d-10class", "20210820_162823-bf11f014", "anticlockwise"
    ),
    _groupfree("L6-O256", "20210702_145347-3499eb55"),
    _groupfree("L12-O256", "20210702_150907-1c5551ad"),
    _groupfree("w2x-L12-O256", "20210702_200301-944f0ac0"),
    _groupfree("w2x-L12-O512", "20210702_220204-187b71c7"),
)


def find_published(name: str) -> Published:
    return row_named(name, {entry.name: entry for entry in PUBLISHED}, "download")


def download(entry: Published, to: Path, report: Callable[[float], None]) -> None:
    """Writes `to` only if the checksum holds. `report` hears the share that has arrived."""
    data = bytearray()
    try:
        with urllib.request.urlopen(entry.url, timeout=TIMEOUT_SECONDS) as response:
            total = response.length or MOST_BYTES
            while len(data) <= MOST_BYTES and (piece := response.read(2**20)):
                data += piece
                report(len(data) / total)
    except (OSError, http.client.HTTPException) as error:
        raise BoxwrightError(f"cannot download {entry.url}: {error}") from error
    if not hashlib.sha256(data).hexdigest().startswith(entry.checksum):
        raise BoxwrightError(f"cannot use {entry.url}: its checksum is wrong, so it is damaged")
    write_atomically(to, bytes(data))
