import numpy as np
import pytest

from boxwright import Boxes, BoxwrightError, read_labels, write_labels
from boxwright_core.formats.labels import (
    LabelFile,
    MissingCalibrationError,
    UnclearFormatError,
    export_labels,
    import_labels,
)
from boxwright_core.formats.labels.kitti import parse
from tests.labels.examples import CALIBRATION, calibration, document, export

CAR = "Car 0.25 2 -1.5 500 150 620 260 1.5 1.6 4 -1 1.7 12 -1.57\n"
REGION = "DontCare -1 -1 -10 10 20 30 40 -1 -1 -1 -1000 -1000 -1000 -10\n"


def exported_row(folder, center, yaw=0):
    (folder.parent / "calib/a.txt").write_text(calibration())
    report = export(document(Boxes([center], [[2, 2, 2]], [yaw])), folder, "kitti")
    return parse(report.path.read_text()).table[0, :14], report


def test_the_image_fields_come_from_the_calibration(folder):
    row, _ = exported_row(folder, [11, -2, 0])
    rectangle = [600 + 700 / 12, 180 - 70, 600 + 210, 180 + 70]
    alpha = -np.pi / 2 - np.arctan2(2, 11)
    np.testing.assert_allclose(
        row, [0, 0, alpha, *rectangle, 2, 2, 2, 2, 1, 11, -np.pi / 2], 0, 1e-5
    )


def test_a_box_at_the_edge_is_truncated(folder):
    row, _ = exported_row(folder, [11, 9, 0])
    left, right = 600 - 700, 600 - 700 * 8 / 12
    assert row[[0, 3, 5]] == pytest.approx([-left / (right - left), 0, right], abs=1e-5)


def test_corners_behind_the_camera_do_not_flip_the_rectangle(folder):
    beside, _ = exported_row(folder, [0.9, -2, 0])
    assert beside[[3, 5]] == pytest.approx([600 + 700 / 1.9, 1241])
    behind, report = exported_row(folder, [-11, 0, 0])
    assert behind[[0, 3, 4, 5, 6]].tolist() == [1, 0, 0, 0, 0]
    assert "camera does not see 1 box" in str(report)


def test_without_a_calibration_nothing_is_read_or_written(tmp_path):
    (path := tmp_path / "labels/a.txt").parent.mkdir()
    path.write_text(CAR)
    with pytest.raises(MissingCalibrationError, match=r"calib.a\.txt"):
        read_labels(path)
    with pytest.raises(MissingCalibrationError):
        write_labels(document().boxes(), path, "kitti")
    assert path.read_text() == CAR
    (tmp_path / "camera.txt").write_text(CALIBRATION)
    assert read_labels(path, calibration=tmp_path / "camera.txt").labels == ["Car"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CALIBRATION.replace("P2", "P1"), "no line P2"),
        (CALIBRATION.replace("R0_rect: 1", "R0_rect: 0"), "not a rotation"),
    ],
)
def test_a_wrong_calibration_is_refused(folder, text, cause):
    (folder / "a.txt").write_text(CAR)
    (folder.parent / "calib/a.txt").write_text(text)
    with pytest.raises(BoxwrightError, match=cause):
        read_labels(folder / "a.txt")


def test_lines_with_no_image_fields_could_be_labelclouds(folder):
    (folder / "a.txt").write_text("Car 0 0 0 0 0 0 0 1.5 1.6 4 -1 1.7 12 -1.57")
    with pytest.raises(UnclearFormatError, match="kitti or labelcloud-kitti or"):
        read_labels(folder / "a.txt")


def test_what_was_drawn_on_the_image_lasts_until_the_box_moves(folder):
    (path := folder / "a.txt").write_text(CAR + REGION)
    imported = import_labels(LabelFile(path))
    assert imported.notes == ("left out 1 DontCare region of the image",)
    write_labels(imported.document.boxes(), path, "kitti")
    assert path.read_text() == CAR + REGION

    elsewhere = LabelFile(folder.parent / "other/a.txt")
    export_labels(imported.document.editing(1, label="Van"), elsewhere, "kitti")
    np.testing.assert_allclose(parse(elsewhere.path.read_text()).table, parse(CAR).table, 0, 1e-5)

    export(imported.document.editing(1, center=(30.0, 0.0, -1.0)), folder, "kitti")
    _, (moved,), regions = parse(path.read_text())
    assert moved[:2].tolist() == [0, 2] and moved[6] - moved[4] < 50
    np.testing.assert_array_equal(regions, parse(REGION).regions)


@pytest.mark.parametrize("format_id", ["kitti", "kitti-tracklets"])
def test_an_occlusion_that_was_typed_is_exported(folder, format_id):
    path = export(document(attributes={"occluded": "2"}), folder, format_id).path
    found = import_labels(LabelFile(path), format_id).document
    assert found.visible[0].attributes["occluded"] == 2
