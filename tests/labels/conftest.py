import pytest

from tests.labels.examples import CALIBRATION


@pytest.fixture
def folder(tmp_path):
    """An empty `label_2` in KITTI's layout, with a calibration for the scan `a`."""
    (tmp_path / "calib").mkdir()
    (tmp_path / "calib/a.txt").write_text(CALIBRATION)
    (tmp_path / "label_2").mkdir()
    return tmp_path / "label_2"
