import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxwright import BoxwrightError, read_scene
from tests.core.examples import GENERATORS


def read(folder, text, name="scan.csv"):
    (folder / name).write_bytes(text.encode())
    return read_scene(folder / name)


@given(
    random=GENERATORS,
    count=st.sampled_from([1, 2, 30, 250]),
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "   ", "|"]),
    decimal=st.sampled_from(".,"),
    header=st.sampled_from(["", "x y z intensity", "//X Y Z Intensity", "East North Z(m) I"]),
    title=st.sampled_from(["", "Scan 3 of 12, März 2024\n\n", "# 1 2 3 4\n"]),
    between=st.sampled_from(["\n", "\n\n", "\n,,,\n", "\n# note\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_every_spelling_reads_alike(
    tmp_path, random, count, separator, decimal, header, title, between, newline, mark
):
    table = random.integers(-(10**9), 10**9, (count, 4)) / 1024
    quote = '"' if decimal in separator else ""
    comma = "," if quote else separator
    rows = [[f"{quote}{v:.10f}{quote}".replace(".", decimal) for v in row] for row in table]
    text = mark + title + between.join(map(comma.join, [header.split(), *rows]))
    scene = read(tmp_path, text.replace("\n", newline))
    np.testing.assert_array_equal(scene.points, table[:, :3])
    np.testing.assert_array_equal(scene.intensity, table[:, 3].astype(np.float32))


def test_a_header_picks_columns_among_others(tmp_path):
    header = "Point name,time,Z [m],Y [m],pos_x,note\n"
    scene = read(tmp_path, header + 'P 1,2024-01-01 10:00,3,2,1,"a, b"\nP#2,,6,5,4,\n')
    assert scene.points.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_pts_file_of_several_scans(tmp_path):
    text = "2\n1 2 3 -900 9 8 7\nnan 0 0 0 0 0 0\n1\n4 5 6 100 1 2 3\n"
    scene = read(tmp_path, text, "scan.pts")
    assert scene.points.tolist() == [[1, 2, 3], [4, 5, 6]] and scene.dropped_points == 1
    assert scene.intensity.tolist() == [-900, 100] and scene.colors[0].tolist() == [9, 8, 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n\n4 five 6\n7 8 9\n", "line 3 .* '4 five 6'"),
        ("1 2 oops\n4 5 6\n7 8 9\n", "line 1 "),
        ("x,y,z\n1,2,3\n4,,6\n7,8,9\n", "line 3 "),
        ("x,y,z\n1,2,3\n#VALUE!,5,6\n7,8,9\n", "line 3 "),
        ("1 2 3\n" * 300 + "1 2 3 4\n", "line 301 "),
        ("1,234;987;12,345\n", "decimals or thousands"),
        ("1,25;2.5;3\n", "decimals or thousands"),
        ("1,234.5;2;3;4\n", "column 1 should be a coordinate"),
        ("x,y,z\n1,5,2,5,3,5\n", "names 3 columns"),
        ("id,a,b,c\n7,1,2,3\n", "which columns are x, y and z"),
        ("".join(f"{n} 0.5 2 3\n" for n in range(9)), "row number"),
        ("x,y,z\n", "no points"),
        ("1 2 3\n".encode("utf-16-le").decode(), "not UTF-8"),
    ],
)
def test_what_is_damaged_or_ambiguous_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(BoxwrightError, match=cause):
        read(tmp_path, text)
