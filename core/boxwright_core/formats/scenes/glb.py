"""Binary glTF, through trimesh. Every mesh is put where its nodes place it."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import limits
from boxwright_core.formats.scenes.fields import AXES, BANDS, Fields, gather
from boxwright_core.formats.scenes.mesh import NO_TRIANGLES, check_corners, scene_or_mesh
from boxwright_core.scene import Scene

START = struct.Struct("<4s4xII4x")  # the signature, the file's size, and the size of its JSON
COSMETIC = ("material", "texture", "light")  # in the names of extensions that move no vertex
Part = dict[str, Any]


def read_glb(path: Path) -> Scene:
    from trimesh.exchange.gltf import load_glb  # slow to import

    with path.open("rb") as file:
        _check_contents(_read_contents(file))
        file.seek(0)
        placed = list(_placed_parts(load_glb(file, skip_materials=True)))
    count = sum(len(part["vertices"]) for part, _ in placed)
    cloud = gather((_fields(part, matrix) for part, matrix in placed), count)
    triangles, start = [NO_TRIANGLES], 0
    for part, _ in placed:
        faces = np.asarray(part.get("faces", NO_TRIANGLES), np.int32)
        check_corners(faces, len(part["vertices"]))
        triangles.append(faces + start)
        start += len(part["vertices"])
    return scene_or_mesh(cloud, np.concatenate(triangles))


def _read_contents(file: BinaryIO) -> Any:
    available = limits.bytes_left(file)
    signature, size, json_size = START.unpack(file.read(START.size).ljust(START.size))
    if signature != b"glTF":
        raise BoxwrightError("it does not begin with a GLB header")
    limits.check_room(max(size, json_size), available)
    return json.loads(file.read(json_size))


def _check_contents(contents: Any) -> None:
    """trimesh puts zeros in place of what it cannot decode."""
    if any(
        not entry.get("uri", "data:").startswith("data:") for entry in contents.get("buffers", ())
    ):
        raise BoxwrightError("it keeps its data in another file")
    for name in contents.get("extensionsRequired", ()):
        if not any(word in name for word in COSMETIC):
            raise BoxwrightError(f"it needs the extension {name!r}; export it without")
    for accessor in contents.get("accessors", ()):
        limits.check_count(accessor["count"])
    for mesh in contents.get("meshes", ()):
        for primitive in mesh["primitives"]:
            positions = contents["accessors"][primitive["attributes"]["POSITION"]]
            if "bufferView" not in positions or "sparse" in positions:
                raise BoxwrightError("its vertices are missing, compressed or sparse")


def _placed_parts(loaded: dict[str, Any]) -> Iterator[tuple[Part, Array]]:
    """Parents come before their children."""
    world_from = {loaded["base_frame"]: np.eye(4)}
    for edge in loaded["graph"]:
        matrix = world_from[edge["frame_to"]] = world_from[edge["frame_from"]] @ edge["matrix"]
        if "geometry" in edge:
            yield loaded["geometry"][edge["geometry"]], matrix


def _fields(part: Part, matrix: Array) -> Fields:
    fields = dict(zip(AXES, matrix[:3, :3] @ part["vertices"].T + matrix[:3, 3:], strict=True))
    if (colors := part.get("vertex_colors")) is not None:
        brightest = 1 if colors.dtype.kind == "f" else np.iinfo(colors.dtype).max
        scaled = (colors.T[:3] * (255 / brightest)).round().clip(0, 255)
        fields.update(zip(BANDS, scaled.astype(np.uint8), strict=True))
    return fields
