import os
import pickle
import random
import re

import numpy as np
import pytest

from boxwright import BoxwrightError, read_labels
from boxwright_core import files
from boxwright_core.annotation.document import decode_document, encode_document
from boxwright_core.formats.labels import (
    READABLE_FORMATS,
    LabelFile,
    import_labels,
    records,
)
from tests.labels.examples import document, export

ROUNDS = int(os.environ.get("BOXWRIGHT_FUZZ_ROUNDS", "40"))
TOKENS = b'-1 0 1e999 1e308 99999999999999999999 nan null [] {} "" " [ { < \xff \0 , ;'.split()


def damaged(data, dice):
    for _ in range(dice.randint(1, 3)):
        words = list(re.finditer(rb'"[^"]*"|[-\w.]+', data))
        start = dice.randrange(len(data) + 1)
        end = start + dice.choice([0, 1, 1, 8, 10_000])
        if words and dice.random() < 0.5:
            start, end = dice.choice(words).span()
        filling = dice.choice([b"", dice.choice(TOKENS), dice.randbytes(1), data[start:end] * 9])
        data = data[:start] + filling + data[end:]
    return data


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@pytest.mark.parametrize("format_id", [entry.id for entry in READABLE_FORMATS])
def test_a_damaged_file_is_read_or_refused(folder, format_id):
    given = document(score=0.5, tilt=(0.1, 0.2), attributes={"track_id": "3", "parked": True})
    path = export(given, folder, format_id).path
    data, dice = path.read_bytes(), random.Random(format_id)
    refusals = []
    for _ in range(ROUNDS):
        path.write_bytes(damaged(data, dice))
        try:
            found = import_labels(LabelFile(path), dice.choice([format_id, format_id, None]))
        except BoxwrightError as error:
            refusals.append(str(error))
        else:  # whatever is admitted can also be saved
            assert decode_document(encode_document(found.document).decode()) == found.document
    assert refusals and [line for line in refusals if str(path) not in line or "\n" in line] == []


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_cannot_run_code(tmp_path, protocol):
    content = {"metainfo": {}, "data_list": [MakesAFolder(tmp_path / "made")]}
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(content, protocol))
    np.save(tmp_path / "a.npy", np.array([[MakesAFolder(tmp_path / "made")] * 8]))
    for name, cause in (("a.pkl", "more than plain data.*mkdir"), ("a.npy", "Object arrays")):
        with pytest.raises(BoxwrightError, match=cause):
            read_labels(tmp_path / name)
    assert not (tmp_path / "made").exists()


def test_a_small_pickle_cannot_unfold_into_a_huge_one(tmp_path):
    nested = [0.0] * 7
    for _ in range(30):
        nested = [nested] * 7
    instance = {"bbox_3d": nested, "bbox_label_3d": 0}
    entry = {"lidar_points": {"lidar_path": "a.bin"}, "instances": [instance]}
    content = {"metainfo": {"classes": ["a"]}, "data_list": [entry]}
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(content))
    with pytest.raises(BoxwrightError, match="where a few numbers belong"):
        read_labels(tmp_path / "a.pkl")


def test_xml_entities_are_refused(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<!DOCTYPE a [<!ENTITY b "c">]><a><tracklets>&b;</tracklets></a>'
    )
    with pytest.raises(BoxwrightError, match="entities"):
        read_labels(tmp_path / "a.xml", "kitti-tracklets")


@pytest.mark.parametrize(("module", "limit"), [(files, "MOST_TEXT_BYTES"), (records, "MOST_BOXES")])
def test_limits(tmp_path, monkeypatch, module, limit):
    path = export(document(), tmp_path, "csv").path
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(BoxwrightError, match="the limit of"):
        read_labels(path)
