"""The custom data sets of OpenPCDet and mmdetection3d: `points/`, `labels/` and `ImageSets/`."""

from collections.abc import Sequence
from pathlib import Path

from boxwright_core.files import write_atomically
from boxwright_core.formats.labels import ExportReport
from boxwright_core.formats.labels.mmdet3d_infos import encode_scans
from boxwright_core.formats.labels.votenet import as_npy
from boxwright_core.formats.training_sets.sample import SPLITS, Sample


def write_openpcdet(sample: Sample, root: Path) -> ExportReport:
    write_atomically(root / "points" / f"{sample.id}.npy", as_npy(sample.lidar_points()))
    return sample.export(root / "labels" / f"{sample.id}.txt", "openpcdet")


def write_mmdet3d(sample: Sample, root: Path) -> ExportReport:
    write_atomically(root / "points" / f"{sample.id}.bin", sample.lidar_points().tobytes())
    return sample.export(root / "labels" / f"{sample.id}.txt", "mmdet3d")


def write_infos(samples: Sequence[Sample], root: Path) -> None:
    """mmdetection3d trains from these, and has no tool that makes them from the text files."""
    for split in SPLITS:
        scans = {f"{s.id}.bin": s.document().boxes() for s in samples if s.split == split}
        data = encode_scans(scans, samples[0].classes)
        write_atomically(root / f"custom_infos_{split}.pkl", data)
