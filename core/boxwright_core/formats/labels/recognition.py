"""Which format a label file has, as far as its content and its neighbours settle it."""

import msgspec

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.labels import kitti, labelcloud, votenet
from boxwright_core.formats.labels.label_file import LabelFile, UnclearFormatError
from boxwright_core.formats.labels.lines import is_title, split_lines, to_number
from boxwright_core.formats.labels.table import (
    USUAL_BY_SUFFIX,
    LabelFormat,
    label_format,
    labelcloud_id,
    variants,
)

# A key at the top of a JSON file, or of its list's first item, that only one family has.
JSON_KEYS = {
    "next_id": ["boxwright"],
    "openlabel": ["openlabel"],
    "figures": ["supervisely", "supervisely-cvat"],
    "categories": ["datumaro"],
    "psr": ["sustechpoints"],
    "results": ["nuscenes"],
    "ego_pose": ["nuscenes"],
    "translation": ["nuscenes"],
}
Fields = dict[str, msgspec.Raw]


def format_of(file: LabelFile, format_id: str | None, *, usual: bool = False) -> LabelFormat:
    """With `usual`, the ending's usual format wins where the content allows others too."""
    ids = candidates(file) if format_id is None else _variant_ids(file, format_id)
    if not ids:
        raise BoxwrightError("it is in none of the label formats that Boxwright reads")
    if len(ids) > 1:
        if not usual or ids[0] != USUAL_BY_SUFFIX.get(file.path.suffix.lower()):
            raise UnclearFormatError("nothing in it says which format it has", "format", tuple(ids))
        file.notes.append(f"read as {ids[0]}, though it could be {' or '.join(ids[1:])}")
    return label_format(ids[0])


def _variant_ids(file: LabelFile, format_id: str) -> list[str]:
    """A family's id means the variant of that very id, or else whichever the file settles."""
    first, *others = named = variants(format_id)
    if not others:
        return [first.id]
    found = candidates(file)
    ids = [entry.id for entry in named if entry.id in found]
    return [first.id] if not ids or first.family in ids else ids


def candidates(file: LabelFile) -> list[str]:
    if file.data.startswith(b"\x93NUMPY"):
        return ["votenet-sunrgbd" if votenet.load_table(file).shape[1] == 8 else "votenet-scannet"]
    if file.data.startswith(b"\x80") or file.path.suffix.lower() == ".pkl":
        return ["mmdet3d-infos"]
    if file.data.startswith(b"ply"):
        return ["ply"]
    start = file.text.lstrip()[:1]
    if start == "<":
        dialects = ["kitti-tracklets", "kitti-tracklets-cvat", "kitti-tracklets-datumaro"]
        return dialects if b"<tracklets" in file.data else []
    if start in ("{", "[") or file.path.suffix.lower() == ".json":
        return _json_candidates(file)
    return ["csv"] if file.path.suffix.lower() == ".csv" else _line_candidates(file)


def _json_candidates(file: LabelFile) -> list[str]:
    text = file.text.replace("NaN", "null")  # which Python writes, though JSON has no such value
    try:
        content: Fields | list[Fields] = msgspec.json.decode(text, type=Fields | list[Fields])
    except msgspec.ValidationError:  # JSON, but of something else
        return []
    if content == []:
        return ["sustechpoints"]
    fields = content[0] if isinstance(content, list) else content
    if key := next((key for key in JSON_KEYS if key in fields), None):
        return JSON_KEYS[key]
    if "objects" in fields:
        objects = msgspec.json.decode(fields["objects"], type=list[Fields])
        has_vertices = any("vertices" in entry for entry in objects)
        found = ["vertices"] if has_vertices else labelcloud.centroid_variants(file)
        return list(map(labelcloud_id, found))
    return ["boxwright"] if "format" in fields and "version" in fields else []


def _line_candidates(file: LabelFile) -> list[str]:
    rows = (fields for _, fields, _ in split_lines(file.text, 8) if not is_title(fields))
    if (first := next(rows, None)) is None:  # no boxes, so the conventions do not matter
        return ["openpcdet"]
    if sum(to_number(field) is not None for field in first) < kitti.SCORE:
        return ["openpcdet", "mmdet3d"]
    if (declared := labelcloud.declared_variant(file)).startswith("kitti"):
        return [labelcloud_id(declared)]
    objects = kitti.parse(file.text)
    if len(objects.regions) or objects.table[:, : kitti.BOX.start].any():
        return ["kitti"]
    # labelCloud leaves the image's fields at zero, and has two conventions of its own.
    return ["kitti", "labelcloud-kitti", "labelcloud-kitti-untransformed"]
