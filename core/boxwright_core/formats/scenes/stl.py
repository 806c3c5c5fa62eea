"""STL meshes, as text or binary, through trimesh. Each triangle has three vertices of its own."""

import io
from pathlib import Path

import numpy as np

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.fields import Cloud
from boxwright_core.formats.scenes.limits import check_count, check_found
from boxwright_core.formats.scenes.mesh import Mesh
from boxwright_core.scene import Scene

HEADER_BYTES, TRIANGLE_BYTES = 84, 50


def read_stl(path: Path) -> Scene:
    from trimesh.exchange import stl  # slow to import

    data = path.read_bytes()
    if b"\0" in data[: 4 * HEADER_BYTES]:  # binary files, too, may begin with "solid"
        triangles = int.from_bytes(data[HEADER_BYTES - 4 : HEADER_BYTES], "little")
        check_count(3 * triangles)
        check_found(max(len(data) - HEADER_BYTES, 0) // TRIANGLE_BYTES, triangles, "triangles")
        body = data[HEADER_BYTES - 4 : HEADER_BYTES + triangles * TRIANGLE_BYTES]
        # The title is blanked, or trimesh would guess at its encoding.
        loaded = stl.load_stl_binary(io.BytesIO(bytes(HEADER_BYTES - 4) + body))
    else:
        text = data.decode(errors="replace").strip().lower()
        if "endsolid" not in text.rpartition("\n")[2]:
            raise BoxwrightError("it is truncated, or not an STL file: it does not end its solid")
        # Normals are not needed, and trimesh logs a traceback for each that it cannot parse.
        loaded = stl.load_stl_ascii(io.StringIO(text.replace("normal", "")))
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    check_count(sum(len(solid["vertices"]) for solid in solids))
    points = np.concatenate([solid["vertices"] for solid in solids])
    return Mesh(Cloud(points, None, None), np.arange(len(points)).reshape(-1, 3))
