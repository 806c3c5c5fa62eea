"""A batch of 3D boxes, in the one convention that the whole project uses."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from boxwright_core.arrays import Bools, Floats, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.transforms import (
    AXES,
    Axis,
    file_from_z_up,
    scale_of,
    transform_points,
    turns_about,
)

# Front left, front right, back right and back left: the bottom four, then the top four.
CORNER_SIGNS = np.array(
    [(x, y, z) for z in (-1, 1) for x, y in ((1, 1), (1, -1), (-1, -1), (-1, 1))], np.float64
)
EDGES = [0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7]
UNLABELLED = "object"
_ARRAYS = ("centers", "sizes", "yaws", "scores", "tilts")


class Boxes:
    """M boxes, each with a class name and a score.

    `centers` (M, 3) are geometric centres, and `sizes` (M, 3) the full length along the heading,
    width and height. `yaws` (M,) turn anticlockwise about +z from +x, in radians. `tilts` (M, 2)
    are pitch and roll: the rotation is Rz(yaw) Ry(pitch) Rx(roll). Where another axis is `up`,
    these angles are about that axis, and the rotation ends with the turn that takes z to it.
    """

    def __init__(
        self,
        centers: ArrayLike,
        sizes: ArrayLike,
        yaws: ArrayLike | None = None,
        labels: Iterable[str] | None = None,
        scores: ArrayLike | None = None,
        tilts: ArrayLike | None = None,
        up: Axis = "z",
    ) -> None:
        if up not in AXES:
            raise BoxwrightError(f"up is one of {', '.join(AXES)}, not {up!r}")
        self.up = up
        if isinstance(labels, str):
            raise BoxwrightError(f"labels must be a list of names, not the one name {labels!r}")
        centers = _numbers(centers, "centers")
        count = centers.size // 3
        self.centers = _checked(centers, "centers", (count, 3))
        self.sizes = _checked(sizes, "sizes", (count, 3))
        self.yaws = _checked(np.zeros(count) if yaws is None else yaws, "yaws", (count,))
        self.scores = _checked(np.ones(count) if scores is None else scores, "scores", (count,))
        self.tilts = _checked(np.zeros((count, 2)) if tilts is None else tilts, "tilts", (count, 2))
        self.labels = [UNLABELLED] * count if labels is None else [str(name) for name in labels]
        if len(self.labels) != count:
            raise BoxwrightError(f"there are {len(self.labels)} labels for {count} boxes")
        if (self.sizes < 0).any():
            raise BoxwrightError("a box has a negative size")

    @classmethod
    def from_rows(
        cls, rows: ArrayLike, labels: Iterable[str] | None = None, scores: ArrayLike | None = None
    ) -> Self:
        """From (M, 7) rows of centre, size and yaw."""
        table = np.reshape(rows, (-1, 7))
        return cls(table[:, :3], table[:, 3:6], table[:, 6], labels, scores)

    @classmethod
    def joined(cls, parts: Iterable["Boxes"]) -> "Boxes":
        """They must have the same `up`."""
        every = list(parts) or [cls([], [])]
        fields = {name: np.concatenate([getattr(part, name) for part in every]) for name in _ARRAYS}
        return every[0].changed(**fields, labels=[name for part in every for name in part.labels])

    def rows(self) -> Floats:
        """(M, 7) centre, size and yaw, without the tilt."""
        return np.column_stack([self.centers, self.sizes, self.yaws])

    def __len__(self) -> int:
        return len(self.centers)

    def __repr__(self) -> str:
        return f"Boxes({len(self)} of {sorted(set(self.labels))})"

    def __getitem__(self, selection: int | slice | list[int] | Ints | Bools) -> "Boxes":
        at = np.atleast_1d(np.arange(len(self))[selection])
        rows = {name: getattr(self, name)[at] for name in _ARRAYS}
        return self.changed(**rows, labels=[self.labels[index] for index in at])

    def changed(self, **fields: Any) -> "Boxes":
        return Boxes(**vars(self) | fields)

    def rotations(self) -> Floats:
        """(M, 3, 3); the columns are each box's own axes."""
        turns = turns_about(2, self.yaws)
        if self.tilts.any():
            turns = turns @ turns_about(1, self.tilts[:, 0]) @ turns_about(0, self.tilts[:, 1])
        return turns if self.up == "z" else file_from_z_up(self.up) @ turns

    def corners(self) -> Floats:
        """(M, 8, 3): front left, front right, back right, back left; bottom first, then top."""
        own = CORNER_SIGNS * self.sizes[:, None] / 2
        return np.asarray(own @ self.rotations().transpose(0, 2, 1) + self.centers[:, None])

    def axis_aligned(self) -> "Boxes":
        """The axis-aligned box round each box."""
        extents = np.einsum("mij,mj->mi", np.abs(self.rotations()), self.sizes)
        return Boxes(self.centers, extents, None, self.labels, self.scores)

    def turned(self, axis: int, angles: Floats | float) -> "Boxes":
        """Each about one of its own axes."""
        by = turns_about(axis, np.broadcast_to(angles, len(self)))
        turned = _angles(self.rotations() @ by, self.up)
        return self.changed(yaws=turned[:, 0], tilts=turned[:, 1:])

    def rough_overlaps(self, others: "Boxes", thinnest: float) -> Floats:
        """(M, N) IoU as if each pair were parallel. It tells one object, and needs no kernels."""
        ours, theirs = self._solid(thinnest), others._solid(thinnest)
        shared = _shared_volumes([part[:, None] for part in ours], theirs)
        return np.asarray(
            shared / (ours[1].prod(axis=1)[:, None] + theirs[1].prod(axis=1) - shared)
        )

    def rough_shared_volumes(self, others: "Boxes", thinnest: float) -> Floats:
        """(M,) row by row, by the same measure."""
        return _shared_volumes(self._solid(thinnest), others._solid(thinnest))

    def _solid(self, thinnest: float) -> list[Floats]:
        return [self.centers, self.sizes.clip(thinnest), self.rotations()]

    def holds(self, points: Floats, margin: float = 0.0) -> Bools:
        """(M, N): whether each of (N, 3) points is in each box."""
        within = np.abs(self.in_own_axes(points)) <= self.sizes[:, None] / 2 + margin
        return np.asarray(within[..., 0] & within[..., 1] & within[..., 2])

    def in_own_axes(self, points: Floats) -> Floats:
        """(M, N, 3): the points as each box sees them, from its centre."""
        return np.asarray((points - self.centers[:, None]) @ self.rotations())

    def facing(self, directions: Floats) -> "Boxes":
        """The same volumes, each turned by quarters so that its front is nearest its direction."""
        ahead, left, _ = np.einsum("mij,mi->jm", self.rotations(), directions)
        quarters = np.round(np.arctan2(left + 0.0, ahead + 0.0) / (np.pi / 2))
        sizes = np.where(quarters[:, None] % 2 == 1, self.sizes[:, [1, 0, 2]], self.sizes)
        angles, turns = np.column_stack([self.yaws, self.tilts]), quarters != 0
        if turns.any():
            by = turns_about(2, quarters[turns] * np.pi / 2)
            angles[turns] = _angles(self.rotations()[turns] @ by, self.up)
        return self.changed(sizes=sizes, yaws=angles[:, 0], tilts=angles[:, 1:])

    def facing_like(self, others: "Boxes") -> "Boxes":
        """`facing` as the others do: row by row, or all as the one."""
        return self.facing(np.broadcast_to(others.rotations()[..., 0], (len(self), 3)))

    def transformed(self, target_from_source: Floats, up: Axis = "z") -> "Boxes":
        """With their angles about the target's `up`."""
        scale = scale_of(target_from_source)
        yaws, tilts, turn = self.yaws, self.tilts, target_from_source[:3, :3] / scale
        if len(self) and (up != self.up or not np.array_equal(turn, np.eye(3))):
            angles = _angles(turn @ self.rotations(), up)
            yaws, tilts = angles[:, 0], angles[:, 1:]
        centers = transform_points(target_from_source, self.centers)
        return Boxes(centers, self.sizes * scale, yaws, self.labels, self.scores, tilts, up)

    def about_z(self) -> "Boxes":
        """The same boxes, with angles as files store them."""
        return self if self.up == "z" else self.transformed(np.eye(4))


def class_key(name: str) -> str:
    """What class names are matched by: case, spaces and underscores do not matter."""
    key = "".join(name.casefold().replace("_", " ").split())
    return "showercurtrain" if key == "showercurtain" else key  # as the ScanNet benchmarks spell it


def class_indices(labels: Iterable[str], classes: Iterable[str]) -> Ints:
    """Where each label is among the classes, or -1."""
    index_of = {class_key(name): index for index, name in enumerate(classes)}
    return np.array([index_of.get(class_key(name), -1) for name in labels], np.int64)


def _shared_volumes(ours: list[Floats], theirs: list[Floats]) -> Floats:
    """Each side is centres, sizes and rotations, which broadcast together."""
    (centers, sizes, turns), (other_centers, other_sizes, other_turns) = ours, theirs
    seen = (np.square(turns.mT @ other_turns) @ other_sizes[..., None])[..., 0]
    apart = np.abs((other_centers - centers)[..., None, :] @ turns)[..., 0, :]
    sides = np.minimum((sizes + seen) / 2 - apart, np.minimum(sizes, seen)).clip(0)
    return np.asarray(np.minimum(sides.prod(axis=-1), other_sizes.prod(axis=-1)))


def _angles(rotations: Floats, up: Axis) -> Floats:
    """(M, 3) yaw, pitch and roll."""
    # Not SciPy's, whose import would be a tenth of a whole run of the command.
    (xx, xy, _), (yx, yy, _), (zx, zy, zz) = np.moveaxis(file_from_z_up(up).T @ rotations, 0, 2)
    level = np.hypot(xx, yx)
    is_upended = level < 1e-9  # yaw and roll are then about one axis
    yaws = np.where(is_upended, np.arctan2(-xy, yy), np.arctan2(yx, xx))
    angles = np.column_stack([yaws, np.arctan2(-zx, level), np.arctan2(zy, zz) * ~is_upended])
    angles[:, 1:][np.abs(angles[:, 1:]) < 1e-12] = 0.0  # upright stays upright
    return angles


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise BoxwrightError(f"{name} must be numbers, in rows of one length") from error


def _checked(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    array = _numbers(values, name)
    if array.size == 0 == shape[0]:
        array = array.reshape(shape)
    if array.shape != shape:
        raise BoxwrightError(f"{name} must have the shape {shape}, not {array.shape}")
    if not np.isfinite(array).all():
        raise BoxwrightError(f"{name} must be finite numbers")
    return array
