"""Whole scans: what the labels promise, for every place and both sensors."""

from dataclasses import fields
from typing import Any, Literal

import numpy as np
import pytest

from boxwright_core.arrays import Floats
from boxwright_core.errors import BoxwrightError
from boxwright_core.synth import CLASSES, PARTS, PLACES, SimulatedScan, simulate_room
from boxwright_core.synth.geometry import Pose

Sensor = Literal["handheld", "frame"]
SENSORS = ("handheld", "frame")
EVERY_POINT = 10**6


@pytest.fixture(scope="module")
def scans() -> list[SimulatedScan]:
    return [simulate_room(seed, points=EVERY_POINT) for seed in range(60)]


def in_box_frame(scan: SimulatedScan, row: int, part: str | None = None) -> Floats:
    """(N, 3) points of one object, about its box's centre and with its front along +x."""
    chosen = scan.point_instances == row
    if part:
        chosen &= scan.point_parts == PARTS.index(part)
    box = scan.boxes[row]
    return Pose(yaw=-box[6]).turn((scan.points[chosen] - box[:3]).T).T


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("place", PLACES)
def test_arrays_agree_with_each_other(place: str, sensor: Sensor) -> None:
    scan = simulate_room(PLACES.index(place), place=place, sensor=sensor, points=5000)
    assert scan.place == place
    assert (scan.points.shape, scan.points.dtype) == ((5000, 3), np.float32)
    assert (scan.colors.shape, scan.colors.dtype) == ((5000, 3), np.uint8)
    assert np.isfinite(scan.points).all()
    assert scan.boxes.shape == (len(scan.box_classes), 7)
    assert len(scan.boxes) <= 64
    assert (scan.boxes[:, 3:6] >= 0.049).all()
    labelled = scan.point_instances >= 0
    assert (scan.point_classes[labelled] == scan.box_classes[scan.point_instances[labelled]]).all()
    assert np.isin(scan.point_parts[labelled], range(len(PARTS))).all()
    assert (scan.point_classes[~labelled] == -1).all()
    assert (scan.point_parts[~labelled] == -1).all()


@pytest.mark.parametrize("sensor", SENSORS)
def test_the_seed_decides_everything(sensor: Sensor) -> None:
    first, again, other = (simulate_room(seed, sensor=sensor) for seed in (3, 3, -3))
    for field in fields(SimulatedScan):
        assert np.array_equal(getattr(first, field.name), getattr(again, field.name))
    assert not np.array_equal(first.points, other.points)


def test_seeds_give_the_rooms_that_the_published_figures_rest_on(
    scans: list[SimulatedScan],
) -> None:
    assert [scan.place for scan in scans[:3]] == ["lounge", "bedroom", "office"]
    # Nearly, since processors round differently. One draw more or less moves these far more.
    counts = [len(scan.points) for scan in scans[:3]]
    assert counts == pytest.approx([66_822, 48_366, 74_605], rel=0.01)


def test_fewer_points_are_a_fair_sample_of_the_same_scan(scans: list[SimulatedScan]) -> None:
    few = simulate_room(0, points=2000)
    assert np.array_equal(few.boxes, scans[0].boxes)
    assert few.points.mean(axis=0) == pytest.approx(scans[0].points.mean(axis=0), abs=0.15)


def test_handheld_boxes_are_tight(scans: list[SimulatedScan]) -> None:
    for scan in scans[:10]:
        for row, box in enumerate(scan.boxes):
            local = in_box_frame(scan, row)
            assert local.min(axis=0) == pytest.approx(-local.max(axis=0), abs=1e-4)
            assert np.maximum(np.ptp(local, axis=0), 0.05) == pytest.approx(box[3:6], abs=1e-4)


def test_a_frames_boxes_hold_the_unseen_side_too() -> None:
    shares = []
    for seed in range(8):
        scan = simulate_room(seed, sensor="frame", points=EVERY_POINT)
        for row, box in enumerate(scan.boxes):
            local = in_box_frame(scan, row)
            assert np.quantile(np.abs(local) - box[3:6] / 2, 0.95) < 0.06
            shares.append(np.ptp(local, axis=0).prod() / box[3:6].prod())
    assert min(shares) < 0.5


def test_seats_face_away_from_their_backs(scans: list[SimulatedScan]) -> None:
    seating = [CLASSES.index("chair"), CLASSES.index("sofa")]
    ahead = []
    for scan in scans:
        for row in np.flatnonzero(np.isin(scan.box_classes, seating)):
            seat, back = (in_box_frame(scan, row, part) for part in ("seat", "back"))
            if len(seat) > 20 and len(back) > 20:
                ahead.append(seat[:, 0].mean() > back[:, 0].mean())
    assert len(ahead) > 50
    assert np.mean(ahead) > 0.97


def test_the_floor_is_near_zero(scans: list[SimulatedScan]) -> None:
    lowest = np.abs([np.quantile(scan.points[:, 2], 0.02) for scan in scans])
    assert np.median(lowest) < 0.1
    assert lowest.max() < 0.5  # a scan may lean by five degrees


def test_every_class_turns_up_without_a_library(scans: list[SimulatedScan]) -> None:
    found = {CLASSES[index] for scan in scans for index in scan.box_classes}
    assert found == set(CLASSES)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"place": "moon"}, "moon"), ({"sensor": "sonar"}, "sonar"), ({"points": 0}, "one point")],
)
def test_bad_options_are_refused(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(BoxwrightError, match=cause):
        simulate_room(0, **options)
