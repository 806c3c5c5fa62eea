"""What holds for every row of the table."""

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxwright import Boxes, BoxwrightError, read_labels, write_labels
from boxwright_core.annotation.document import Document
from boxwright_core.formats.labels import (
    LABEL_FORMATS,
    READABLE_FORMATS,
    LabelFile,
    LabelWarning,
    UnclearFormatError,
    export_labels,
    import_labels,
)
from boxwright_core.formats.labels.report import Changes
from tests.core.examples import WORDS, boxes, cubes
from tests.labels.examples import FURNITURE, assert_same_corners, document, export

ALL = [entry.id for entry in LABEL_FORMATS]
READABLE = [entry.id for entry in READABLE_FORMATS]
TRACKLETS = {name for name in ALL if "tracklets" in name}
KITTI_LINES = {name for name in ALL if "kitti" in name} - TRACKLETS
LINES = KITTI_LINES | {"openpcdet", "mmdet3d"}
UPRIGHT = LINES | {"mmdet3d-infos", "votenet-sunrgbd", "votenet-scannet"}
WITH_IDS = {"boxwright", "sustechpoints", "datumaro", "openlabel", "csv"}
WITH_ATTRIBUTES = WITH_IDS - {"sustechpoints"} | TRACKLETS | {"supervisely", "supervisely-cvat"}
WITH_TRACKS = WITH_ATTRIBUTES | {"sustechpoints", "nuscenes"}
WITH_SCORES = WITH_ATTRIBUTES | KITTI_LINES | {"nuscenes"}
AWKWARD = st.text("ab 1.e,;|\"'#=+-@<&>]\t\r\n\0_é点", min_size=1, max_size=6) | st.text(min_size=1)


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def read_back(report):
    return import_labels(LabelFile(report.path), report.format).document


@pytest.mark.parametrize("format_id", READABLE)
@settings(max_examples=12)
@given(data=st.data())
def test_corners_and_classes_come_back(folder, format_id, data):
    aligned = format_id == "votenet-scannet"
    names = st.just("sink") if aligned else WORDS.map(str.casefold)
    wanted = data.draw(boxes(tilted=format_id not in UPRIGHT, names=names))
    wanted = wanted.axis_aligned() if aligned else wanted
    report = export(document(wanted), emptied(folder), format_id)
    found = read_back(report).boxes()
    assert found.labels == wanted.labels
    if format_id == "kitti":  # it leans with the camera
        np.testing.assert_allclose(found.centers, wanted.centers, rtol=0, atol=1e-4)
        assert_same_corners(found, wanted, report.changes.shift + 1e-4)
        assert report.changes.turn < 1
    else:
        assert_same_corners(found, wanted)
        assert report.changes.shift == 0


@pytest.mark.parametrize("format_id", READABLE)
def test_ten_loads_and_saves_move_nothing(folder, format_id):
    tilted = document(tilt=(0.2, -0.1), yaw=np.pi, center=(31.1234567, -2.7654321, 1 / 3))
    first = latest = read_back(export(tilted, folder, format_id))
    for _ in range(10):
        latest = read_back(export(latest, emptied(folder), format_id))
    assert_same_corners(latest.boxes(), first.boxes(), 5e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format_id", sorted(set(READABLE) - UPRIGHT))
def test_square_boxes_of_a_scan_with_y_up_come_back_with_no_warning(folder, format_id):
    wanted = Boxes(FURNITURE.centers, FURNITURE.sizes, [np.pi / 2, 0], up="y")
    assert_same_corners(read_back(export(document(wanted), folder, format_id)).boxes(), wanted)


@pytest.mark.parametrize("format_id", ALL)
def test_the_report_names_just_what_was_lost(folder, format_id):
    attributes = {"track_id": "41", "moving": True, "speed": 2.5, "note": "a <b>, c"}
    given = document(FURNITURE[0], score=0.25, tilt=(0.2, 0.0), attributes=attributes)
    lost = export(given, folder, format_id).changes.lost
    assert ("tilt" in lost) == (format_id in UPRIGHT)
    assert ("ids" not in lost) == (format_id in WITH_IDS - {"sustechpoints"})  # it has the track's
    assert ("scores" not in lost) == (format_id in WITH_SCORES)
    assert ("the attribute 'track_id'" not in lost) == (format_id in WITH_TRACKS)
    assert ("the attribute 'moving'" not in lost) == (format_id in WITH_ATTRIBUTES)
    assert ("headings" in lost) == (format_id == "votenet-scannet")
    assert ("class names" in lost) == (format_id == "ply")


@pytest.mark.parametrize("format_id", sorted(WITH_ATTRIBUTES))
def test_attributes_keep_their_values_and_kinds(folder, format_id):
    attributes = {"track_id": "41", "moving": True, "speed": 2.5, "plate": "007", "note": "=1+1"}
    entry = read_back(export(document(attributes=attributes), folder, format_id)).visible[0]
    assert repr(sorted(entry.attributes.items())) == repr(sorted(attributes.items()))


@pytest.mark.parametrize("format_id", sorted(WITH_IDS))
def test_ids_come_back(folder, format_id):
    assert [e.id for e in read_back(export(document(), folder, format_id)).visible] == [7, 8]


@pytest.mark.parametrize("format_id", sorted(set(READABLE) - {"votenet-scannet"}))
@settings(max_examples=10)
@given(name=AWKWARD.filter(str.strip))
def test_a_class_name_is_kept_or_its_change_is_reported(folder, format_id, name):
    report = export(document(label=name), emptied(folder), format_id)
    assert read_back(report).boxes().labels == [report.changes.renamed.get(name, name)] * 2
    assert not report.changes.renamed or format_id in LINES | TRACKLETS


@pytest.mark.parametrize("format_id", READABLE)
def test_an_export_is_recognised_or_is_among_the_choices(folder, format_id):
    path = export(document(), folder, format_id).path
    if format_id in TRACKLETS | {"openpcdet", "mmdet3d", "supervisely", "supervisely-cvat"}:
        with pytest.raises(UnclearFormatError, match=path.name) as raised:
            import_labels(LabelFile(path))
        assert format_id in raised.value.choices
    else:
        found = import_labels(LabelFile(path)).format.id
        assert found == format_id.removesuffix("-upright")


@pytest.mark.parametrize("format_id", sorted(set(READABLE) - {"boxwright"}))
def test_an_unedited_file_is_not_rewritten(folder, format_id):
    report = export(document(), folder, format_id)
    report.path.write_bytes(content := report.path.read_bytes() + b"\n")
    export(read_back(report), folder, format_id)
    assert report.path.read_bytes() == content
    export(
        read_back(report).editing(read_back(report).visible[0].id, label="sink"), folder, format_id
    )
    assert read_back(report).boxes().labels == ["sink", "chair"]


@given(boxes(tilted=True, names=st.text()))
@settings(max_examples=20)
def test_the_native_format_is_exact(tmp_path, given):
    write_labels(given, tmp_path / "a.json")
    back = read_labels(tmp_path / "a.json")
    for name, value in vars(given).items():
        np.testing.assert_array_equal(getattr(back, name), value)


def test_rejected_predictions_are_not_exported(folder):
    given = Document().adding(FURNITURE, "model").deleting(1)
    report = export(given, folder, "datumaro")
    assert read_back(report).boxes().labels == ["chair"]
    assert report.changes == Changes(lost=("origins", "review states"))


def test_a_script_is_refused_a_loss_of_tilt_unless_it_asks(tmp_path):
    (path := tmp_path / "a.txt").write_text("earlier")
    tilted = Boxes([[0, 0, 0]], [[1, 1, 1]], tilts=[[0.2, 0]])
    with pytest.raises(BoxwrightError, match="pitch or roll"):
        write_labels(tilted, path, "openpcdet")
    assert path.read_text() == "earlier"
    with pytest.warns(LabelWarning, match="does not hold tilt.*11.5 degrees"):
        write_labels(tilted, path, "openpcdet", lossy=True)


def test_text_of_eight_fields_goes_by_its_ending_in_a_script(tmp_path):
    write_labels(FURNITURE, tmp_path / "a.txt")
    with pytest.warns(LabelWarning, match="could be mmdet3d"):
        assert_same_corners(read_labels(tmp_path / "a.txt"), FURNITURE)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.ply", "scan itself"), ("a.ply.boxwright.json", "own document")]
)
def test_an_export_never_replaces_a_scan_or_its_document(tmp_path, name, cause):
    with pytest.raises(BoxwrightError, match=cause):
        export_labels(document(), LabelFile(tmp_path / name, tmp_path / "a.ply"), "ply")


def test_imported_boxes_join_a_document_without_sharing_ids(folder):
    imported = import_labels(LabelFile(export(document(), folder, "csv").path))
    once = imported.added_to(Document().adding(cubes(0)))
    twice = imported.added_to(once)
    assert ([entry.id for entry in twice.visible], twice.next_id) == ([1, 7, 8, 9, 10], 11)
