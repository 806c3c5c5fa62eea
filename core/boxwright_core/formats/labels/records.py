"""What the formats share: rotations in other orders, ids, attributes and class numbers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import msgspec
import numpy as np
import scipy  # which loads its parts when they are used
from msgspec.structs import replace
from numpy.typing import ArrayLike

from boxwright_core.annotation.document import TRACK, Annotation, Document
from boxwright_core.arrays import Floats
from boxwright_core.boxes import CORNER_SIGNS, Boxes, class_key
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels.lines import to_number
from boxwright_core.transforms import wrap_angle

Value = str | float | bool
Triple = tuple[float, float, float]
Order = Literal["xyz", "XYZ"]
RZ_RY_RX: Order = "xyz"
RX_RY_RZ: Order = "XYZ"
SCORE = "score"
MOST_BOXES = 100_000
FARTHEST = 1e12


class Vector(msgspec.Struct):
    x: float
    y: float
    z: float

    def row(self) -> Triple:
        return self.x, self.y, self.z


def as_document(
    boxes: Boxes, attributes: Iterable[Mapping[str, object]] = (), ids: Sequence[object] = ()
) -> Document:
    """The file's ids are kept if they can all be a document's. `score` is no mere attribute."""
    if len(boxes) > MOST_BOXES:
        raise BoxwrightError(f"it has more than the limit of {MOST_BOXES:,} boxes for a scan")
    if np.abs(boxes.rows()).max(initial=0) > FARTHEST:
        raise BoxwrightError(f"it has a number beyond {FARTHEST:g}")
    entries = list(Document().adding(boxes).annotations)
    for at, given in enumerate(attributes):
        kept = {name: _value(name, value) for name, value in given.items() if value is not None}
        if isinstance(score := kept.get(SCORE), float):
            del kept[SCORE]
            entries[at] = replace(entries[at], score=score)
        entries[at] = replace(entries[at], attributes=kept)
    numbers = [int(text) for text in map(str, ids) if text.isdecimal() and len(text) < 10]
    if len(set(numbers) - {0}) == len(entries):
        entries = [replace(entry, id=n) for entry, n in zip(entries, numbers, strict=False)]
    return Document(tuple(entries), max((entry.id for entry in entries), default=0) + 1)


def with_score(entry: Annotation) -> dict[str, Value]:
    """The attributes, for a format that has no other place for a score."""
    return entry.attributes | ({} if entry.score == 1 else {SCORE: entry.score})


def occlusion_of(entry: Annotation) -> float | None:
    """KITTI's level. One that was typed in the window is text."""
    level = entry.attributes.get("occluded", "")
    return to_number(level) if isinstance(level, str) else float(level)


def _value(name: str, value: object) -> Value:
    if not isinstance(value, str | int | float):
        return msgspec.json.encode(value).decode()
    if name == TRACK or (isinstance(value, int) and abs(value) > 2**53):
        return as_text(value)
    return value if isinstance(value, str | bool) else float(value)


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def from_text(text: str) -> Value:
    """The inverse of `as_text`. What would not come back the same, such as 007, stays text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        number = float(text)
    except ValueError:
        return text
    return number if np.isfinite(number) and text in (as_text(number), repr(number)) else text


def posed(
    centers: ArrayLike,
    sizes: ArrayLike,
    turns: "scipy.spatial.transform.Rotation",
    labels: Iterable[str],
) -> Boxes:
    angles = turns.as_euler("ZYX", suppress_warnings=True).round(12) + 0.0  # upright stays upright
    return Boxes(centers, sizes, angles[:, 0], labels, None, angles[:, 1:])


def from_euler_rows(rows: ArrayLike, order: Order, labels: Iterable[str]) -> Boxes:
    """From (M, 9) rows of the centre, the turns about x, y and z, and the size."""
    centers, angles, sizes = np.hsplit(np.reshape(np.asarray(rows, np.float64), (-1, 9)), 3)
    return posed(centers, sizes, scipy.spatial.transform.Rotation.from_euler(order, angles), labels)


def euler_rows(boxes: Boxes, order: Order) -> list[list[float]]:
    angles = np.column_stack([boxes.tilts[:, ::-1], wrap_angle(boxes.yaws)])
    if order == RX_RY_RZ:
        turns = scipy.spatial.transform.Rotation.from_euler(RZ_RY_RX, angles)
        angles = turns.as_euler(order, suppress_warnings=True)
    rows: list[list[float]] = np.hstack(
        [boxes.centers, angles.round(12) + 0.0, boxes.sizes]
    ).tolist()
    return rows


def from_corners(corners: Floats, labels: Iterable[str] | None) -> Boxes:
    """From (M, 8, 3) corners in the order of `Boxes.corners`."""
    centers = corners.mean(axis=1)
    edges = (corners - centers[:, None]).transpose(0, 2, 1) @ CORNER_SIGNS / 4
    if not np.isfinite(edges).all():
        raise BoxwrightError("corners must be finite numbers")
    # The nearest rotation, which a box with no thickness has too.
    left, _, right = np.linalg.svd(edges)
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    sizes = np.linalg.norm(edges, axis=1)
    boxes = posed(
        centers,
        sizes,
        scipy.spatial.transform.Rotation.from_matrix(left @ right),
        labels or [""] * len(sizes),
    )
    if (np.abs(boxes.corners() - corners).max(axis=(1, 2)) > 0.01 * (1 + sizes.max(axis=1))).any():
        raise BoxwrightError("an object's eight corners are not those of a box, in order")
    return boxes


def raised(boxes: Boxes, share: float) -> Boxes:
    """Moved up by a share of their height: a half turns bottom centres into centres."""
    centers = boxes.centers + boxes.sizes * [0, 0, share]
    return Boxes(centers, boxes.sizes, boxes.yaws, boxes.labels, boxes.scores, boxes.tilts)


def class_numbers(labels: Iterable[str], known: Sequence[str]) -> tuple[list[int], list[str]]:
    """Each label's index, and the names indexed: `known`, and then any others."""
    names, numbers = list(known), []
    index = {class_key(name): at for at, name in enumerate(known)}
    for label in labels:
        numbers.append(index.setdefault(class_key(label), len(names)))
        if numbers[-1] == len(names):
            names.append(label)
    return numbers, names


def class_name(number: float, names: Sequence[str]) -> str:
    if not (0 <= number < len(names) and number == int(number)):
        raise BoxwrightError(f"{number:g} is not the number of one of the {len(names)} classes")
    return names[int(number)]
