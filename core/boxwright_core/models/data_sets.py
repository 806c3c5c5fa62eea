"""What published detectors' checkpoints take for granted: their data sets, and their protocol."""

from typing import NamedTuple

import msgspec

from boxwright_core import class_sets
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.cards import Card, InputSpec, Suppression

# The files do not hold their size templates, which are each data set's mean sizes.
SCANNET_SIZES = (
    (0.769667, 0.811602, 0.925737),
    (1.876858, 1.842560, 1.193157),
    (0.613280, 0.614861, 0.718270),
    (1.395501, 1.512155, 0.834436),
    (0.979496, 1.067515, 0.632969),
    (0.531663, 0.595558, 1.750015),
    (0.962471, 0.724623, 1.148187),
    (0.832219, 1.049094, 1.687566),
    (0.211322, 0.420616, 0.537285),
    (1.444007, 1.897083, 0.269857),
    (1.029426, 1.404080, 0.875543),
    (1.376641, 0.655218, 1.681313),
    (0.665082, 0.711119, 1.298853),
    (0.419992, 0.379069, 1.751397),
    (0.593596, 0.591249, 0.739190),
    (0.508676, 0.506561, 0.301362),
    (1.151153, 1.054630, 0.497068),
    (0.475353, 0.492495, 0.580212),
)
SUNRGBD_SIZES = (
    (2.114256, 1.620300, 0.927272),
    (0.791118, 1.279516, 0.718182),
    (0.923508, 1.867419, 0.845495),
    (0.591958, 0.552978, 0.827272),
    (0.699104, 0.454178, 0.756250),
    (0.695190, 1.346299, 0.736364),
    (0.528526, 1.002642, 1.172878),
    (0.500618, 0.632163, 0.683424),
    (0.404671, 1.071108, 1.688889),
    (0.765840, 1.398258, 0.472728),
)
ORIGINAL_DEAD_ZONE = 1e-3
CLOCKWISE, AXIS_ALIGNED = -1, 0  # as values of `yaw_per_heading`


class DataSet(NamedTuple):
    title: str
    classes: tuple[str, ...]
    mean_sizes: tuple[tuple[float, ...], ...]
    points: int
    heading_bins: int

    @property
    def has_headings(self) -> bool:
        return self.heading_bins > 1

    def card(
        self, model: str, config: msgspec.Struct, *, mmdet3d: bool, min_objectness: float = 0.05
    ) -> Card:
        code = "mmdetection3d" if mmdet3d else "Original"
        return Card(
            model,
            self.classes,
            InputSpec(self.points, square_to_walls=not self.has_headings),
            msgspec.to_builtins(config),
            Suppression(
                min_objectness=min_objectness,
                min_points=6 if mmdet3d else 5,
                max_overlap_across_classes=0.6,
                by_bounds=True,
            ),
            f"{code} checkpoint for {self.title}",
            f"Subject to the terms of {self.title}",
        )


DATA_SETS = (
    DataSet("ScanNet", class_sets.SCANNET, SCANNET_SIZES, 40_000, 1),
    DataSet("SUN RGB-D", class_sets.SUNRGBD, SUNRGBD_SIZES, 20_000, 12),
)


def data_set_with(classes: int) -> DataSet:
    for data_set in DATA_SETS:
        if len(data_set.classes) == classes:
            return data_set
    raise BoxwrightError("its outputs fit neither ScanNet nor SUN RGB-D")
