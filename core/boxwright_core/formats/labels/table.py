"""The table of label formats. A variant's id is its family's, and a suffix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from boxwright_core.annotation import store
from boxwright_core.annotation.document import Document, decode_document, encode_document
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import (
    csv_table,
    datumaro,
    kitti,
    labelcloud,
    mmdet3d_infos,
    nuscenes,
    openlabel,
    openpcdet,
    ply,
    supervisely,
    sustechpoints,
    tracklets,
    votenet,
)
from boxwright_core.formats.labels.label_file import LabelFile

Companions = Callable[[Document, LabelFile], dict[Path, bytes]]


@dataclass(frozen=True)
class LabelFormat:
    id: str
    title: str
    suffix: str
    decode: Callable[[LabelFile], Document]
    encode: Callable[[Document, LabelFile], bytes]
    """Is given the content of the file that it replaces."""
    companions: Companions = lambda document, file: {}
    """The other files that must change with it, such as a list of classes."""
    name: Callable[[Path], str] = lambda scan: scan.stem
    folder: str = ""
    """Where its own program looks for it, below a data set's folder."""
    has_headings: bool = True
    readable: bool = True

    @property
    def family(self) -> str:
        return self.id.partition("-")[0]

    def name_for(self, scan: Path) -> str:
        """The name of a scan's label file."""
        return self.name(scan) + self.suffix


def _row(
    id: str,
    title: str,
    suffix: str,
    decode: Callable[..., Document],
    encode: Callable[..., bytes],
    **variant: object,
) -> LabelFormat:
    return LabelFormat(id, title, suffix, partial(decode, **variant), partial(encode, **variant))


def _labelcloud(
    variant: str,
    suffix: str,
    decode: Callable[..., Document],
    encode: Callable[..., bytes],
    **options: object,
) -> LabelFormat:
    row = _row(labelcloud_id(variant), f"labelCloud {variant}", suffix, decode, encode, **options)
    return replace(row, companions=partial(labelcloud.companions, variant=variant))


def _supervisely(id: str, title: str, faces_y: bool) -> LabelFormat:
    row = _row(id, title, ".json", supervisely.decode, supervisely.encode, faces_y=faces_y)
    return replace(row, companions=supervisely.companions, name=_as_pcd, folder="ds0/ann")


def labelcloud_id(variant: str) -> str:
    return f"labelcloud-{variant.replace('_', '-')}"


def _as_pcd(scan: Path) -> str:
    return f"{scan.stem}.pcd"


def _as_bbox(scan: Path) -> str:
    return f"{scan.stem.removesuffix('_vert').removesuffix('_pc')}_bbox"


_KITTI = (".txt", kitti.decode, kitti.encode)
_TRACKLETS = (".xml", tracklets.decode, tracklets.encode)
_LINES = (".txt", openpcdet.decode, openpcdet.encode)
_CENTROIDS = (".json", labelcloud.decode_centroids, labelcloud.encode_centroids)

# fmt: off
NATIVE = LabelFormat(
    "boxwright", "Boxwright document", ".json",
    lambda file: decode_document(file.text), lambda document, file: encode_document(document),
    name=lambda scan: store.document_path(scan).stem,
)
KITTI = _row("kitti", "KITTI labels", *_KITTI, dialect="exact")
LABEL_FORMATS = (
    NATIVE,
    KITTI,
    _row("kitti-upright", "KITTI labels, upright in the scan", *_KITTI, dialect="upright"),
    _row("kitti-tracklets", "KITTI raw tracklets", *_TRACKLETS, dialect=tracklets.KITTI),
    _row("kitti-tracklets-cvat", "CVAT's KITTI raw tracklets", *_TRACKLETS, dialect=tracklets.CVAT),
    _row("kitti-tracklets-datumaro", "Datumaro's KITTI raw tracklets", *_TRACKLETS,
         dialect=tracklets.DATUMARO),
    _row("openpcdet", "OpenPCDet text", *_LINES),
    _row("mmdet3d", "mmdetection3d text", *_LINES, rise=0.5),
    _row("mmdet3d-infos", "mmdetection3d infos", ".pkl", mmdet3d_infos.decode,
         mmdet3d_infos.encode),
    LabelFormat("votenet-sunrgbd", "VoteNet SUN RGB-D boxes", ".npy", votenet.decode,
                votenet.encode, votenet.companions, _as_bbox),
    LabelFormat("votenet-scannet", "VoteNet ScanNet boxes", ".npy", votenet.decode_scannet,
                votenet.encode_scannet, name=_as_bbox, has_headings=False),
    _labelcloud("centroid_abs", *_CENTROIDS, degrees=True),
    _labelcloud("centroid_rel", *_CENTROIDS, degrees=False),
    _labelcloud("vertices", ".json", labelcloud.decode_vertices, labelcloud.encode_vertices),
    _labelcloud("kitti", *_KITTI, dialect="labelcloud"),
    _labelcloud("kitti_untransformed", *_KITTI, dialect="untransformed"),
    _row("sustechpoints", "SUSTechPOINTS", ".json", sustechpoints.decode, sustechpoints.encode),
    LabelFormat("datumaro", "Datumaro 3D (CVAT)", ".json", datumaro.decode, datumaro.encode,
                folder="annotations"),
    _supervisely("supervisely", "Supervisely", faces_y=True),
    _supervisely("supervisely-cvat", "CVAT's Supervisely", faces_y=False),
    _row("openlabel", "ASAM OpenLABEL", ".json", openlabel.decode, openlabel.encode),
    _row("nuscenes", "nuScenes", ".json", nuscenes.decode, nuscenes.encode),
    _row("csv", "CSV table", ".csv", csv_table.decode, csv_table.encode),
    LabelFormat("ply", "PLY mesh of the boxes", ".ply", ply.decode, ply.encode,
                name=lambda scan: f"{scan.stem}_boxes", readable=False),
)
# fmt: on
READABLE_FORMATS = tuple(entry for entry in LABEL_FORMATS if entry.readable)
FAMILIES = tuple(dict.fromkeys(entry.family for entry in LABEL_FORMATS))
USUAL_BY_SUFFIX = {
    ".json": "boxwright",
    ".txt": "openpcdet",
    ".npy": "votenet",
    ".pkl": "mmdet3d-infos",
    ".csv": "csv",
    ".ply": "ply",
}


def variants(format_id: str) -> list[LabelFormat]:
    """The one format with this id, or a family's, with the one that it writes first."""
    wanted = format_id.strip().lower().replace("_", "-")
    if found := [entry for entry in LABEL_FORMATS if wanted in (entry.id, entry.family)]:
        return found
    family = [entry.id for entry in LABEL_FORMATS if wanted.startswith(entry.family)]
    known = ", ".join(family or FAMILIES)
    raise BoxwrightError(f"there is no label format {format_id!r}; choose from {known}")


def label_format(format_id: str) -> LabelFormat:
    return variants(format_id)[0]
