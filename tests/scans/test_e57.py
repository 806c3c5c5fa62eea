import struct

import numpy as np
import pye57
import pytest
from pye57 import libe57

from boxwright import BoxwrightError, read_scene
from tests.scans.samples import UTM, e57_content, e57_pages, write_sample


def add_scan(file, fields):
    """pye57's own writer has no spherical coordinates and no 16-bit colour."""
    image = file.image_file
    scan, prototype = libe57.StructureNode(image), libe57.StructureNode(image)
    arrays = {name: np.array(values, float) for name, values in fields.items()}
    buffers = libe57.VectorSourceDestBuffer()
    for name, values in arrays.items():
        is_whole = name.startswith("color") or name.endswith("State")
        node = libe57.IntegerNode(image, 0, 0, 65_535) if is_whole else libe57.FloatNode(image, 0.0)
        prototype.set(name, node)
        buffers.append(libe57.SourceDestBuffer(image, name, values, len(values), True, True))
    points = libe57.CompressedVectorNode(image, prototype, libe57.VectorNode(image, True))
    scan.set("points", points)
    file.data3d.append(scan)
    writer = points.writer(buffers)
    writer.write(len(values))
    writer.close()


def edit_xml(path, old, new):
    """With the pages' checksums made good, as a faulty writer would leave them."""
    content = e57_content(path.read_bytes())
    assert old in content
    content = bytearray(content.replace(old, new, 1))
    content += bytes(-len(content) % 1020)
    start, length = struct.unpack_from("<QQ", content, 24)
    size = len(content) // 1020 * 1024
    struct.pack_into("<QQQ", content, 16, size, start, length + len(new) - len(old))
    path.write_bytes(e57_pages(content))


def test_scans_are_joined_by_their_poses(tmp_path):
    quarter_turn = np.array([1, 0, 0, 1]) / np.sqrt(2)
    cartesian = {f"cartesian{axis}": np.array([n + 1.0]) for n, axis in enumerate("XYZ")}
    spherical = {
        "sphericalRange": [2, 9],
        "sphericalAzimuth": [np.pi / 2, 0],
        "sphericalElevation": [np.pi / 6, 0],
        "sphericalInvalidState": [0, 2],
        "intensity": [0.25, 0],
        **{f"color{band}": [257 * 40, 0] for band in ("Red", "Green", "Blue")},
    }
    with pye57.E57(str(path := tmp_path / "a.e57"), "w") as file:
        file.write_scan_raw(cartesian, rotation=quarter_turn, translation=UTM)
        add_scan(file, spherical)
    scene = read_scene(path)
    expected = [np.add(UTM, [-2, 1, 3]), [0, np.sqrt(3), 1]]
    np.testing.assert_allclose(scene.points, expected, rtol=0, atol=1e-6)
    assert scene.dropped_points == 1 and scene.intensity.tolist() == [0, 0.25]
    assert scene.colors.tolist() == [[0, 0, 0], [40, 40, 40]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'recordCount="200"', b'recordCount="201"', "promises 201 points"),
        (b'recordCount="200"', b'recordCount="150000000"', "more than it holds"),
        (b'recordCount="200"', b'recordCount="9000000000"', "limit"),
        (b"<e57Root", b'<!DOCTYPE a [<!ENTITY b SYSTEM "beside.txt">]><e57Root', "other files"),
        (b"<e57Root", b'<e57Root xsi:noNamespaceSchemaLocation="beside.xsd"', "other files"),
        (b"</e57Root>", b"<a>" * 200 + b"</a>" * 200 + b"</e57Root>", "nested"),
    ],
)
def test_xml_that_lies_or_reaches_outside(tmp_path, old, new, cause):
    edit_xml(path := write_sample(tmp_path, "a.e57"), old, new)
    with pytest.raises(BoxwrightError, match=cause):
        read_scene(path)
