"""PLY, as text or binary. Of a mesh, the vertices are the points."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from boxwright_core.arrays import Array
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing
from boxwright_core.formats.scenes.fields import scene_from_fields
from boxwright_core.scene import Scene


def read_ply(path: Path) -> Scene:
    from trimesh.exchange.ply import load_ply  # slow to import

    with path.open("rb") as file, parsing("PLY file"):
        loaded = load_ply(file, fix_texture=False, skip_materials=True)
        vertex = loaded["metadata"]["_ply_raw"].get("vertex", {})
        if not vertex.get("length"):
            raise BoxwrightError("it has no points")
        fields = {name: np.asarray(vertex["data"][name]) for name in vertex["properties"]}
        return scene_from_fields(fields, vertex["length"])


def encode_ply(points: Array, colors: Array, extras: Mapping[str, Array]) -> bytes:
    """Binary PLY, with `extras` as further per-point properties."""
    import trimesh

    cloud = trimesh.Trimesh(
        points, vertex_colors=colors, vertex_attributes={**extras}, process=False
    )
    return bytes(trimesh.exchange.ply.export_ply(cloud))
