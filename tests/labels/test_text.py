"""Text as people and spreadsheets save it."""

import csv

import pytest

from boxwright import BoxwrightError, read_labels
from tests.labels.examples import document, export

LINE = "1.5 -2.25 3 4 2 1.5 0.5 Car"
HEADER = "x y z length width height yaw label"
LINES = {
    "openpcdet": LINE,
    "labelcloud-kitti-untransformed": "Car 0 0 0 0 0 0 0 1.5 2 4 1.5 -2.25 3 0.5",
}


def found_in(path, text, format_id):
    path.write_bytes(text.encode())
    found = read_labels(path, format_id)
    return found.rows().tolist(), found.labels


@pytest.mark.parametrize("format_id", LINES)
@pytest.mark.parametrize(
    "resave",
    [
        lambda line: f"\ufeff{line}\r\n\r\n",
        lambda line: f"# old Mac\r{line}\r",
        lambda line: f"  {line.replace(' ', '   ')} ",
        lambda line: line.replace(" ", "\t"),
        lambda line: line.replace(" ", ","),
        lambda line: line.replace(" ", ", "),
        lambda line: line.replace(" ", ";").replace(".", ",") + "\n;;;;;;;",
        lambda line: line.replace(".", ","),
        lambda line: f"{line},",
        lambda line: f"Labels of scan 7\nX Y Z dx dy dz heading class\n# checked\n{line}",
    ],
)
def test_lines_as_people_save_them(tmp_path, format_id, resave):
    found = found_in(tmp_path / "a.txt", resave(LINES[format_id]), format_id.upper())
    assert found == ([[1.5, -2.25, 3, 4, 2, 1.5, 0.5]], ["Car"])


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{HEADER.upper()}\r\n\r\n{LINE}\r\n".replace(" ", ","),
        f"{HEADER}\n{LINE}".replace(" ", "\t"),
        f"{HEADER}\n{LINE}".replace(" ", " , "),
        f"Scan 7, checked\n\n{HEADER}  \n{LINE}  \n       ".replace(" ", ";").replace(".", ","),
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert found_in(tmp_path / "a.csv", text, None) == ([[1.5, -2.25, 3, 4, 2, 1.5, 0.5]], ["Car"])


@pytest.mark.parametrize(
    ("format_id", "text", "cause"),
    [
        ("openpcdet", f"{LINE}\n1 2 3 4 5", "line 2"),
        ("openpcdet", LINE.replace("3", "nan"), "line 1"),
        ("openpcdet", LINE.replace("3", "1,234"), "1,234 beside numbers with a decimal point"),
        ("openpcdet", LINE.replace("4", "-4"), "negative size"),
        ("openpcdet", f"{LINE} 0.93", "more numbers"),
        ("openpcdet", f"x z y dx dy dz heading class\n{LINE}", "other columns"),
        ("openpcdet", "1;2;;4;5;6;7;8;Car", "line 1"),
        ("openpcdet", "Car 0 0 -1.57 599 156 629 189 2.85 2.63 12.3 0.47 1.49 69.4 -1.5", "line 1"),
        ("openpcdet", f"{LINE}\n#REF!,2,3,4,5,6,7,Car", "line 2"),
        ("openpcdet", "only words", "no line"),
        ("kitti", LINE, "line 1"),
        ("kitti", "Car nan 0 0 0 0 0 0 1 1 1 0 0 9 0 0.5", "line 1"),
        ("csv", "x,y,z,length,width,height,label\n1,2,3,4,5,6,Car", "columns yaw"),
        ("csv", f"{HEADER}\n{LINE.replace('3', '#REF!')}".replace(" ", ","), "line 2.*its z"),
        ("csv", f"{HEADER}\n{LINE.replace('.', ',')}".replace(" ", ","), "12 cells for 8"),
        ("csv", f"{HEADER}\n{LINE.replace('Car', 'Total')}".replace(" ", ","), "row of totals"),
        ("csv", f"{HEADER}\n{LINE.replace('Car', '')}".replace(" ", ","), "no class name"),
        ("csv", f"{HEADER} heading\n{LINE} 2".replace(" ", ","), "same meaning"),
    ],
)
def test_unclear_text_is_refused(tmp_path, format_id, text, cause):
    with pytest.raises(BoxwrightError, match=f"cannot read .*a.txt.*{cause}"):
        found_in(tmp_path / "a.txt", text, format_id)


def test_a_class_name_cannot_break_a_line(tmp_path):
    report = export(document(label="traffic cone\n1 2"), tmp_path, "openpcdet")
    assert report.path.read_text().splitlines()[0].split(" ")[7:] == ["traffic_cone_1_2"]
    assert "became 'traffic_cone_1_2'" in str(report)


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=a", "007", "1e5", "1/2", "TRUE"])
def test_a_spreadsheet_takes_no_text_for_a_formula_or_a_number(tmp_path, text):
    report = export(document(label=text, attributes={text: text}), tmp_path, "csv")
    with report.path.open(newline="") as file:
        header, row, _ = csv.reader(file)
    assert [header[-1], row[1], row[-1]] == [f"'{text}"] * 3
    assert report.sentences() == []
