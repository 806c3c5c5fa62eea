"""Each format's numbers, worked out by hand: a round trip cannot show a mistake made both ways."""

import json
import pickle

import numpy as np
import pytest
import trimesh

from boxwright import Boxes, BoxwrightError, read_labels, write_labels
from boxwright_core.formats.labels import (
    LabelFile,
    UnclearFormatError,
    UnclearFrameError,
    export_labels,
    import_labels,
)
from tests.labels.examples import AXES, assert_same_corners, calibration, document, export

pytestmark = pytest.mark.filterwarnings("ignore::boxwright_core.formats.labels.LabelWarning")

BOX = Boxes([[10, 2, 1]], [[4, 2, 1]], [0.5], ["bed"])
QUARTER = np.pi / 2
W, Z = np.cos(0.25), np.sin(0.25)
QUARTER_TURN = [0.5**0.5, 0, 0, 0.5**0.5]


def xyz(*values):
    return dict(zip("xyz", values, strict=True))


def labelcloud(z):
    sizes = {"length": 4, "width": 2, "height": 1}
    box = {"name": "bed", "centroid": xyz(10, 2, 1), "dimensions": sizes, "rotations": xyz(0, 0, z)}
    return {"objects": [box]}


def supervisely(sizes, z):
    geometry = {"position": xyz(10, 2, 1), "rotation": xyz(0, 0, z), "dimensions": xyz(*sizes)}
    figure = {"objectKey": "k", "geometryType": "cuboid_3d", "geometry": geometry}
    return {"objects": [{"key": "k", "classTitle": "bed"}], "figures": [figure]}


def tracklets(height, width, length, z):
    pose = f"<tx>10</tx><ty>2</ty><tz>{z}</tz><rx>0</rx><ry>0</ry><rz>0.5</rz>"
    return (
        '<?xml version="1.0" standalone="true"?><a><tracklets><item><objectType>bed</objectType>'
        f"<h>{height}</h><w>{width}</w><l>{length}</l><first_frame>3</first_frame>"
        f"<poses><item>{pose}</item></poses></item></tracklets></a>"
    )


def datumaro(*names, rotation=(0, 0, 0.5)):
    box = {"type": "cuboid_3d", "label_id": 1, "position": [10, 2, 1], "scale": [4, 2, 1]}
    items = [{"id": name, "annotations": [box | {"rotation": rotation}]} for name in names]
    return {"categories": {"label": {"labels": [{"name": "x"}, {"name": "bed"}]}}, "items": items}


def openlabel(values, **rest):
    data = {"cuboid": [{"val": values, "coordinate_system": "s"}]}
    return {"openlabel": {"objects": {"5": {"type": "bed", "object_data": data}}, **rest}}


def infos(dataset, row, protocol=2, **rest):
    instances = [{"bbox_3d": row, "bbox_label_3d": np.int64(n)} for n in (0, -1)]
    entry = {"lidar_points": {"lidar_path": "a.bin"}, "instances": instances, **rest}
    meta = {"DATASET": dataset, "CLASSES": ("bed",)}
    return pickle.dumps({"metainfo": meta, "data_list": [entry]}, protocol)


def saved(path, content):
    if isinstance(content, np.ndarray):
        np.save(path := path.with_suffix(".npy"), content)
    else:
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


CAMERA = np.block([[AXES, np.zeros((3, 1))], [np.eye(4)[3]]])
IN_CAMERA = {
    "streams": {"top": {"type": "lidar"}, "s": {"type": "camera"}},
    "coordinate_systems": {
        "top": {},
        "s": {"parent": "top", "pose_wrt_parent": {"matrix4x4": CAMERA.T.ravel().tolist()}},
    },
}
NUSCENES = {"translation": [10, 2, 1], "size": [2, 4, 1], "rotation": [W, 0, 0, Z]}
KITTI_ROW = [-2, -0.5, 10, 4, 1, 2, -0.5 - QUARTER]


@pytest.mark.parametrize(
    ("format_id", "content"),
    [
        ("kitti", f"bed 0 0 0 1 1 9 9 1 2 4 -2 -0.5 10 {-0.5 - QUARTER}"),
        ("kitti-upright", f"bed 0 0 0 1 1 9 9 1 2 4 -2 -0.5 10 {-0.5 - QUARTER}"),
        ("labelcloud-kitti", f"bed 0 0 0 0 0 0 0 1 2 4 -2 -0.5 10 {-0.5 + QUARTER}"),
        ("labelcloud-kitti_untransformed", "bed 0 0 0 0 0 0 0 1 2 4 10 2 1 0.5"),
        ("openpcdet", "10 2 1 4 2 1 0.5 bed"),
        ("mmdet3d", "10 2 0.5 4 2 1 0.5 bed"),
        ("mmdet3d", infos("mine", [10, 2, 0.5, 4, 2, 1, 0.5])),
        *(
            ("mmdet3d-infos", infos("SUNRGBD", np.float32([10, 2, 1, 4, 2, 1, 0.5]), protocol))
            for protocol in range(6)
        ),
        ("mmdet3d", infos("KITTI", KITTI_ROW, images={"CAM2": {"lidar2cam": CAMERA}})),
        ("votenet", np.array([[10, 2, 1, 2, 1, 0.5, -0.5, 0]])),
        ("labelcloud", labelcloud(np.degrees(0.5))),
        ("labelcloud-centroid-rel", labelcloud(0.5)),
        ("supervisely", supervisely((2, 4, 1), 0.5 - QUARTER)),
        ("supervisely-cvat", supervisely((4, 2, 1), 0.5)),
        ("kitti-tracklets", tracklets(1, 2, 4, 0.5)),
        ("kitti-tracklets-cvat", tracklets(2, 4, 1, 1)),
        ("kitti-tracklets-datumaro", tracklets(4, 2, 1, 1)),
        ("datumaro", datumaro("a")),
        ("openlabel", openlabel([10, 2, 1, 0, 0, Z, W, 4, 2, 1])),
        ("openlabel", openlabel([-2, -1, 10, 0, -0.5 - QUARTER, 0, 4, 1, 2], **IN_CAMERA)),
        (
            "nuscenes",
            {"results": {"t": [NUSCENES | {"detection_name": "bed", "velocity": [np.nan] * 2}]}},
        ),
        ("csv", "class,heading,x,y,z,dx,dy,dz\nbed,0.5,10,2,1,4,2,1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 31 else "",
)
def test_one_box_in_each_convention(folder, format_id, content):
    (folder.parent / "calib/a.txt").write_text(calibration())
    found = read_labels(saved(folder / "a", content), format_id)
    assert_same_corners(found, BOX)
    assert found.labels == ["bed"]


@pytest.mark.filterwarnings("ignore:Gimbal lock")
def test_the_two_orders_of_turns(tmp_path):
    """A quarter turn about x and one about z: the front ends up along z, or along y."""
    turns = (QUARTER, 0, QUARTER)
    cvat = read_labels(saved(tmp_path / "a", datumaro("a", rotation=turns)))
    asam = read_labels(saved(tmp_path / "b", openlabel([0, 0, 0, *turns, 4, 2, 1])))
    fronts = [boxes.rotations()[0, :, 0] for boxes in (cvat, asam)]
    np.testing.assert_allclose(fronts, [[0, 0, 1], [0, 1, 0]], atol=1e-6)


def test_labelcloud_vertices_run_from_back_to_front(tmp_path):
    write_labels(Boxes([[0, 0, 0]], [[4, 2, 6]]), path := tmp_path / "a", "labelcloud-vertices")
    corners = json.loads(path.read_text())["objects"][0]["vertices"]
    assert corners[:5] == [[-2, -1, -3], [-2, 1, -3], [2, 1, -3], [2, -1, -3], [-2, -1, 3]]
    with pytest.raises(BoxwrightError, match="not those of a box"):
        read_labels(
            saved(path, {"objects": [{"name": "a", "vertices": corners[1::-1] + corners[2:]}]})
        )


def test_labelcloud_angles_that_could_be_either_unit(tmp_path):
    path = saved(tmp_path / "a.json", labelcloud(0.5))
    with pytest.raises(UnclearFormatError, match="centroid-abs or labelcloud-centroid-rel"):
        read_labels(path, "labelcloud")
    saved(tmp_path / "_classes.json", {"format": "centroid_rel"})
    assert read_labels(path).yaws == pytest.approx([0.5])
    with pytest.raises(BoxwrightError, match="says that all are centroid_rel"):
        write_labels(BOX, tmp_path / "b.json", "labelcloud")


def test_lists_of_classes_grow_and_keep_earlier_files_right(tmp_path):
    for format_id, place in (("votenet", "v"), ("labelcloud", "l"), ("supervisely", "ds0/ann")):
        for name in ("robot", "crate"):
            export_labels(document(BOX, label=name), LabelFile(tmp_path / place / name), format_id)
        assert read_labels(tmp_path / place / "robot", format_id).labels == ["robot"]
    assert np.load(tmp_path / "v/crate")[0, 7] == 11
    classes = json.loads((tmp_path / "l/_classes.json").read_text())["classes"]
    assert [(entry["name"], entry["id"]) for entry in classes] == [("robot", 0), ("crate", 1)]
    meta, keys = (json.loads((tmp_path / n).read_text()) for n in ("meta.json", "key_id_map.json"))
    assert [entry["title"] for entry in meta["classes"]] == ["robot", "crate"]
    assert sorted(keys["figures"].values()) == [0, 1]


def test_scannet_boxes(tmp_path):
    found = read_labels(saved(tmp_path / "a", np.array([[1, 2, 3, 4, 5, 6, 39]])), "votenet")
    assert (found.rows().tolist(), found.labels) == ([[1, 2, 3, 4, 5, 6, 0]], ["garbagebin"])
    with pytest.raises(BoxwrightError, match="13 is not"):
        read_labels(saved(tmp_path / "a", np.array([[1, 2, 3, 4, 5, 6, 13]])), "votenet")
    with pytest.raises(BoxwrightError, match="'robot' is not one of ScanNet's"):
        export(document(label="robot"), tmp_path, "votenet-scannet")


def test_scannet_infos_fit_the_unaligned_scan_that_they_name(tmp_path):
    aligned = np.eye(4) + np.eye(4, k=3) * 10
    path = saved(
        tmp_path / "a.pkl", infos("ScanNet", [10, 2, 1, 4, 2, 1], axis_align_matrix=aligned)
    )
    assert read_labels(path).centers.tolist() == [[10, 2, 1]]
    assert read_labels(path, scan="a.bin").centers.tolist() == [[0, 2, 1]]


def test_a_file_of_several_scans_asks_which_and_is_not_replaced(tmp_path):
    content = datumaro("000001", "000002")
    content["items"][1]["annotations"] *= 2
    path = saved(tmp_path / "a.json", content)
    for unclear in (LabelFile(path), LabelFile(path, tmp_path / "other.pcd")):
        with pytest.raises(UnclearFrameError) as raised:
            import_labels(unclear)
        assert raised.value.choices == ("000001", "000002")
    assert (len(read_labels(path, scan="000001.pcd")), len(read_labels(path, frame=2))) == (1, 2)
    with pytest.raises(BoxwrightError, match="several scans, which would be lost"):
        write_labels(BOX, path, "datumaro")


def test_openlabel_fillers_are_left_out_and_counted(tmp_path):
    content = openlabel([10, 2, 1, 0, 0, 0, 4, 2, 1])
    objects = content["openlabel"]["objects"]
    objects |= {"-1": objects["5"], "6": openlabel(None)["openlabel"]["objects"]["5"]}
    found = import_labels(LabelFile(saved(tmp_path / "a.json", content)))
    assert [entry.id for entry in found.document.visible] == [5]
    assert "left out 2 cuboids" in found.notes[0]


def test_scans_that_share_a_name_are_told_apart(tmp_path):
    with pytest.raises(UnclearFrameError, match="a#1 or a#2"):
        read_labels(saved(tmp_path / "a.json", datumaro("a", "a")))


def test_nuscenes_tables_lead_between_the_map_and_the_scan(tmp_path):
    # The sensor sits 1 ahead of the vehicle's origin, and the vehicle at (100, 200) faces +y.
    turned = [np.cos(0.25 + QUARTER / 2), 0, 0, np.sin(0.25 + QUARTER / 2)]
    box = NUSCENES | {"translation": [98, 211, 1], "rotation": turned, "sample_token": "s"}
    links = {"sample_token": "s", "ego_pose_token": "e", "calibrated_sensor_token": "c"}
    tables = {
        "sample_data": links | {"filename": "samples/LIDAR_TOP/a.pcd.bin", "is_key_frame": True},
        "ego_pose": {"token": "e", "translation": [100, 200, 0], "rotation": QUARTER_TURN},
        "calibrated_sensor": {"token": "c", "translation": [1, 0, 0], "rotation": [1, 0, 0, 0]},
        "instance": {"token": "i", "category_token": "k"},
        "category": {"token": "k", "name": "bed"},
        "sample_annotation": box | {"instance_token": "i"},
    }
    for name, row in tables.items():
        saved(tmp_path / f"{name}.json", [row])
    found = import_labels(LabelFile(tmp_path / "sample_annotation.json")).document
    assert_same_corners(found.boxes(), BOX)
    assert (found.visible[0].label, found.visible[0].attributes) == ("bed", {"track_id": "i"})
    write_labels(BOX, path := tmp_path / "out", "nuscenes", scan="a.pcd.bin", calibration=tmp_path)
    written = json.loads(path.read_text())["results"]["s"][0]
    assert written["translation"] + written["rotation"] == pytest.approx([98, 211, 1, *turned])


def test_ply_boxes_are_closed_meshes_and_are_not_read(tmp_path):
    path = export(document(BOX), tmp_path, "ply").path
    mesh = trimesh.load(path)
    assert mesh.is_watertight and mesh.volume == pytest.approx(8)
    with pytest.raises(BoxwrightError, match="written but not read"):
        read_labels(path)
