"""Other projects' own files, against the corners that their own code gives."""

import json

import numpy as np
import pytest

from boxwright import BoxwrightError
from boxwright_core.formats.labels import LabelFile, export_labels, import_labels
from boxwright_core.formats.labels.kitti import ALPHA, BOX, RECTANGLE, TRUNCATED, parse
from tests.labels.examples import document

# The others are recognised.
FORMATS = {
    "openpcdet/": "openpcdet",
    "mmdet3d/labels": "mmdet3d",
    "labelcloud/kitti/": "labelcloud-kitti",
    "labelcloud/kitti_untransformed": "labelcloud-kitti-untransformed",
    "cvat/sly": "supervisely-cvat",
    "cvat/rotated_sly": "supervisely-cvat",
    "cvat/rotated_kitti_raw": "kitti-tracklets-cvat",
}
FRAMES = {
    "mmdet3d/infos/nuscenes.pkl": ["n015-2018-08-02-17-16-37+0800__LIDAR_TOP__1533201470948018#1"],
    "openlabel/kitti_tracking_0012.json": ["0", "40"],
}


def test_every_sample_gives_its_corners(shared):
    folder = shared / "data/labels"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        format_id = next((FORMATS[start] for start in FORMATS if name.startswith(start)), None)
        paths = sorted((folder / name).glob("*.json"), reverse=True) or [folder / name]
        files = [LabelFile(path, frame=f) for path in paths for f in FRAMES.get(name, [None])]
        found = [import_labels(file, format_id).document.boxes() for file in files]
        corners = np.concatenate([boxes.corners() for boxes in found])
        wanted = expected["boxes"]
        # These expected corners went through Datumaro, which rounds the file's numbers to 0.01.
        slack = 5e-3 if name == "cvat/sly/ds0/ann" else 1e-3
        np.testing.assert_allclose(corners, [b["corners"] for b in wanted], 0, slack, err_msg=name)
        if isinstance(wanted[0]["label"], str):
            assert [n for boxes in found for n in boxes.labels] == [b["label"] for b in wanted]
        if "corners_upright" in wanted[0]:
            upright = import_labels(files[0], "kitti-upright").document.boxes().corners()
            np.testing.assert_allclose(upright, [b["corners_upright"] for b in wanted], 0, 1e-3)


def test_negative_sizes_are_refused(shared):
    file = LabelFile(shared / "data/labels/cvat/kitti_raw/tracklet_labels.xml", frame="0")
    with pytest.raises(BoxwrightError, match="negative size"):
        import_labels(file, "kitti-tracklets-cvat")


def test_computed_image_fields_match_kittis_own_for_cars(shared, tmp_path):
    source = shared / "data/kitti/label_2/000134.txt"
    boxes = import_labels(LabelFile(source)).document.boxes()
    file = LabelFile(tmp_path / source.name, shared / "data/kitti/velodyne/000134.bin")
    export_labels(document(boxes), file, "kitti")
    cars = np.array(boxes.labels) == "Car"
    ours, theirs = (parse(path.read_text()).table[cars] for path in (file.path, source))
    np.testing.assert_allclose(ours[:, BOX], theirs[:, BOX], rtol=0, atol=1e-5)
    np.testing.assert_allclose(ours[:, RECTANGLE], theirs[:, RECTANGLE], rtol=0, atol=2)
    np.testing.assert_allclose(ours[:, [TRUNCATED, ALPHA]], theirs[:, [TRUNCATED, ALPHA]], 0, 0.02)
