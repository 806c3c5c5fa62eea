"""Wavefront OBJ: the `v` and `f` lines. Materials are never opened.

trimesh drops, repeats and reorders vertices by their textures, and misplaces relative indices.
"""

from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from boxwright_core.formats.scenes.fields import AXES, BANDS, cloud_of
from boxwright_core.formats.scenes.lines import open_lines
from boxwright_core.formats.scenes.mesh import scene_or_mesh, triangulate
from boxwright_core.scene import Scene

NO_COLOR = ("0", "0", "0")


def read_obj(path: Path) -> Scene:
    values = array("d")  # x, y, z, red, green, blue

    def polygons(statements: Iterator[list[str]]) -> Iterator[list[int]]:
        for words in statements:
            match words:
                case ["v", x, y, z, *rest]:
                    values.extend(map(float, (x, y, z, *(rest[:3] if rest[2:] else NO_COLOR))))
                case ["f", *_] if len(words) > 3 or lines.text.endswith("\n"):  # else it was cut
                    corners = (int(word.partition("/")[0]) for word in words[1:])
                    yield [n + len(values) // 6 if n < 0 else n - 1 for n in corners]
                case ["v" | "f", *_]:
                    raise ValueError("too short")

    with open_lines(path) as lines, lines.expecting("a whole vertex or face"):
        triangles = triangulate(polygons(_statements(iter(lines))))
    table = np.frombuffer(values).reshape(-1, 6)
    names = (*AXES, *BANDS) if table[:, 3:].any() else AXES
    return scene_or_mesh(cloud_of(dict(zip(names, table.T, strict=False))), triangles)


def _statements(lines: Iterator[str]) -> Iterator[list[str]]:
    words = []
    for line in lines:
        content = line.partition("#")[0].rstrip()
        words += content.removesuffix("\\").split()
        if not content.endswith("\\"):
            yield words
            words = []
    yield words
