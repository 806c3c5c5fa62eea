import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxwright import Boxes, BoxwrightError, read_labels, write_labels
from tests.core.examples import boxes, cubes

LINE = "1.5 -2.25 3 4 2 1.5 0.5 Car"


@given(boxes(tilted=True, names=st.text()))
def test_the_native_format_is_exact(tmp_path, given):
    write_labels(given, tmp_path / "a.json")
    back = read_labels(tmp_path / "a.json")
    for name, value in vars(given).items():
        np.testing.assert_array_equal(getattr(back, name), value)


@given(boxes())
def test_openpcdet_keeps_corners_and_classes(tmp_path, given):
    write_labels(given, tmp_path / "a.txt", format="openpcdet")
    back = read_labels(tmp_path / "a.txt", format="openpcdet")
    np.testing.assert_allclose(back.corners(), given.corners(), rtol=0, atol=1e-5)
    assert back.labels == given.labels


def test_a_class_name_cannot_break_a_line(tmp_path):
    write_labels(cubes(0, label="traffic cone\n1 2"), path := tmp_path / "a.txt", "openpcdet")
    assert path.read_text().split(" ")[7:] == ["traffic_cone_1_2\n"]


def test_what_a_format_cannot_hold_is_refused_and_nothing_is_lost(tmp_path):
    (path := tmp_path / "a.txt").write_text(LINE)
    with pytest.raises(BoxwrightError, match="pitch or roll"):
        write_labels(Boxes([[0, 0, 0]], [[1, 1, 1]], tilts=[[0.2, 0]]), path, "openpcdet")
    assert path.read_text() == LINE


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{LINE}\r\n\r\n",
        f"  {LINE.replace(' ', '   ')} ",
        LINE.replace(" ", "\t"),
        LINE.replace(" ", ","),
        LINE.replace(" ", ", "),
        LINE.replace(" ", ",") + ",checked",
        LINE.replace(" ", ";").replace(".", ",") + "\n;;;;;;;",
        LINE.replace(".", ","),
        f"Labels of scan 7\nX Y Z dx dy dz heading class\n# checked\n{LINE}",
    ],
)
def test_openpcdet_as_people_save_it(tmp_path, text):
    (path := tmp_path / "a.txt").write_bytes(text.encode())
    found = read_labels(path, "OpenPCDet")
    assert (found.rows().tolist(), found.labels) == ([[1.5, -2.25, 3, 4, 2, 1.5, 0.5]], ["Car"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{LINE}\n1 2 3 4 5", "line 2"),
        (LINE.replace("3", "nan"), "line 1"),
        (LINE.replace("4", "-4"), "negative size"),
        (f"{LINE} 0.93", "more numbers"),
        (f"x z y dx dy dz heading class\n{LINE}", "other columns"),
        ("1;2;;4;5;6;7;8;Car", "line 1"),
        ("Car 0 0 -1.57 599 156 629 189 2.85 2.63 12.34 0.47 1.49 69.44 -1.56", "line 1"),
        (f"{LINE}\n#REF!,2,3,4,5,6,7,Car", "line 2"),
        ("only words", "no line"),
    ],
)
def test_openpcdet_that_is_unclear_is_refused(tmp_path, text, cause):
    (path := tmp_path / "a.txt").write_text(text)
    with pytest.raises(BoxwrightError, match=cause):
        read_labels(path, "openpcdet")


def test_scannet_boxes(tmp_path):
    np.save(path := tmp_path / "a_bbox.npy", [[1, 2, 3, 4, 5, 6, 39]])
    found = read_labels(path, "votenet")
    assert (found.rows().tolist(), found.labels) == ([[1, 2, 3, 4, 5, 6, 0]], ["garbagebin"])
    np.save(path, [[1, 2, 3, 4, 5, 6, 13]])
    with pytest.raises(BoxwrightError, match="13 is not"):
        read_labels(path, "votenet")


def test_public_files(shared):
    folder = shared / "data" / "labels"
    expected = json.loads((folder / "expected.json").read_text())
    for format_id, pattern in (("openpcdet", "labels/*.txt"), ("votenet", "scannet/*_bbox.npy")):
        path = min((folder / format_id).glob(pattern))
        corners = [box["corners"] for box in expected[path.relative_to(folder).as_posix()]["boxes"]]
        np.testing.assert_allclose(read_labels(path, format_id).corners(), corners, atol=1e-3)
