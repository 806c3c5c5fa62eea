"""Objects and blocks, cut from a scene for the models that classify and segment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from boxwright_core.arrays import Array, Floats, Ints
from boxwright_core.boxes import Boxes, class_key
from boxwright_core.engine.inputs import ModelInput, drawn, prepare
from boxwright_core.errors import BoxwrightError
from boxwright_core.frame.assumptions import chosen_floor
from boxwright_core.frame.rooms import floor_plane
from boxwright_core.frame.upright import normals_of
from boxwright_core.models.cards import Feature, InputSpec
from boxwright_core.scene import Scene
from boxwright_core.transforms import file_from_z_up, scaling, translation

MARGIN = 0.02  # an object's points lie on the faces of its box
NORMAL_NEIGHBOURS = 16
ALONE = 0.6  # a box with this share of a scan's points is of an object scanned by itself
FLOOR_POINTS = 20_000
MOST_SEGMENTED = 400_000
Y_UP_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Cutout:
    xyz: Floats
    """(N, 3) in metres, along the box's own axes and from its centre."""
    indices: Ints
    file_from_box: Floats
    elevation: float | None
    """Of the box's centre above the floor, if the scan shows more than the object."""


def cut_out(scene: Scene, boxes: Boxes, margin: float = MARGIN) -> list[Cutout]:
    """The points of each box, which may be none."""
    boxes, points = boxes.transformed(np.linalg.inv(scene.file_from_working)), scene.working_points
    reaches, cutouts = boxes.axis_aligned().sizes / 2 + 2 * margin, []
    columns = (boxes.centers, boxes.sizes, boxes.rotations(), reaches, _elevations(scene, boxes))
    for center, size, turn, reach, elevation in zip(*columns, strict=True):
        near = np.flatnonzero(np.abs(points[:, 0] - np.float32(center[0])) <= reach[0])
        own = (points[near] - center) @ turn
        inside = (np.abs(own) <= size / 2 + margin).all(axis=1)
        working_from_box = translation(center)
        working_from_box[:3, :3] = turn
        file_from_box = scene.file_from_working @ working_from_box
        is_alone = inside.sum() > ALONE * len(scene)
        cutouts.append(
            Cutout(own[inside], near[inside], file_from_box, None if is_alone else elevation)
        )
    return cutouts


def cut_out_one(scene: Scene, box: Boxes) -> Cutout:
    """For a trace, which needs one box that holds something."""
    if len(box) != 1:
        raise BoxwrightError(f"a trace is of one box, not of {len(box)}")
    (cutout,) = cut_out(scene, box)
    if len(cutout.xyz) == 0:
        raise BoxwrightError("the box holds no points")
    return cutout


def largest_first(boxes: Boxes) -> Boxes:
    """Points that are labelled in this order end up with the smallest box that holds them."""
    return boxes[np.argsort(-boxes.sizes.prod(axis=1), kind="stable")]


def _elevations(scene: Scene, boxes: Boxes) -> Floats:
    sample = np.vstack([boxes.centers, scene.working_points[:: len(scene) // FLOOR_POINTS + 1]])
    floor = chosen_floor(scene)
    return boxes.centers[:, 2] - (floor_plane(sample)[: len(boxes)] if floor is None else floor)


def box_round(scene: Scene) -> Boxes:
    low, high = scene.points.min(axis=0).astype(float), scene.points.max(axis=0)
    up = scene.choices.up or "z"  # one object does not show which way is up
    return Boxes([(low + high) / 2], [(high - low) @ np.abs(file_from_z_up(up))], up=up)


def object_input(cutout: Cutout, spec: InputSpec, label: str | None) -> ModelInput:
    size = len(cutout.xyz)
    order = (
        np.arange(size) if size == spec.points else np.resize(drawn(size, spec.points), spec.points)
    )
    points, box_from_model = object_columns(cutout.xyz[order], spec, label, cutout.elevation)
    return ModelInput(points, cutout.indices[order], cutout.file_from_box @ box_from_model)


def object_columns(
    xyz: Floats, spec: InputSpec, label: str | None, elevation: float | None = None
) -> tuple[Floats, Floats]:
    """The points in the unit ball about their mean, with their features; and the way back."""
    mean = xyz.mean(axis=0)
    radius = max(float(np.sqrt(np.square(xyz - mean).sum(axis=1).max())), 1e-3)
    turn = Y_UP_FROM_Z_UP if spec.y_up else np.eye(4)
    unit = (xyz - mean) @ (turn[:3, :3].T / radius)
    given: dict[Feature, Array] = {"xyz": unit, "size": np.log([radius])}
    given["elevation"] = np.zeros(2) if elevation is None else np.array([elevation + mean[2], 1])
    if "normals" in spec.features:
        given["normals"] = _normals(unit)
    if "category" in spec.features:
        key = None if label is None else class_key(label)
        given["category"] = np.array([class_key(name) == key for name in spec.categories])
    return _joined(unit, spec, given), translation(mean) @ scaling(radius) @ turn.T


@dataclass(frozen=True, eq=False)
class Room:
    """A scene's sample, with all that a block's features need."""

    input: ModelInput
    colors: Array | None

    @classmethod
    def of(cls, scene: Scene, spec: InputSpec, most: int = MOST_SEGMENTED) -> "Room":
        sample = prepare(scene, replace(spec, points=most))
        if "colors" not in spec.features:
            return cls(sample, None)
        if scene.colors is None:
            raise BoxwrightError("these weights need a scan with colours")
        return cls(sample, scene.colors[sample.indices])

    def blocks(self, side: float) -> list[tuple[Ints, Floats]]:
        """The members and the middle of each column of an even grid, the fullest first."""
        plan = self.input.points[:, :2]
        low, extent = plan.min(axis=0), np.ptp(plan, axis=0) + 1e-3
        step = extent / np.ceil(extent / side)
        cells = ((plan - low) / step).astype(np.int64)
        keys = (cells[:, 0] << 32) | cells[:, 1]
        order = keys.argsort(kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        return [
            (g, low + (cells[g[0]] + 0.5) * step) for g in sorted(groups, key=len, reverse=True)
        ]

    def block_columns(self, members: Ints, middle: Floats, spec: InputSpec) -> Floats:
        points = self.input.points[members]
        xyz = np.column_stack([points[:, :2] - middle, points[:, 3]])
        given: dict[Feature, Array] = {"xyz": xyz, "height": points[:, 3:]}
        if self.colors is not None:
            given["colors"] = self.colors[members] / 255
        if "place" in spec.features:
            low, sides = self._bounds
            given["place"] = (points[:, :3] - low) / sides
        return _joined(xyz, spec, given)

    def block_input(self, members: Ints, middle: Floats, spec: InputSpec) -> ModelInput:
        """`block_columns`, with the way back to the file."""
        points = self.input.points[members]
        plan = np.column_stack([points[:, :2] - middle, np.ones(len(members))])
        model_from_block = translation([*middle, 0])  # a block's z is above a floor that may lean
        model_from_block[2, [0, 1, 3]] = np.linalg.lstsq(plan, points[:, 2] - points[:, 3])[0]
        return ModelInput(
            self.block_columns(members, middle, spec),
            self.input.indices[members],
            self.input.file_from_model @ model_from_block,
        )

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        xyz = self.input.points[:, :3]
        return xyz.min(axis=0), np.ptp(xyz, axis=0).clip(1e-3)


def _joined(xyz: Floats, spec: InputSpec, given: dict[Feature, Array]) -> Floats:
    parts = (
        np.broadcast_to(given[name], (len(xyz), given[name].shape[-1])) for name in spec.features
    )
    return np.concatenate([xyz, *parts], axis=1, dtype=np.float32)


def _normals(unit: Floats) -> Floats:
    """They point away from the middle."""
    normals, _ = normals_of(unit, np.unique(unit, axis=0), NORMAL_NEIGHBOURS)
    return np.where((normals * unit).sum(axis=1, keepdims=True) < 0, -normals, normals)
