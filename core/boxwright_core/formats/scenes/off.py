"""OFF meshes. trimesh drops their colours, and does not notice missing faces."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes.fields import AXES, BANDS, cloud_of, fields_of
from boxwright_core.formats.scenes.limits import check_count, check_found
from boxwright_core.formats.scenes.lines import load_rows, open_lines
from boxwright_core.formats.scenes.mesh import read_text_faces, scene_or_mesh
from boxwright_core.scene import Scene

# In ModelNet the counts follow the keyword with nothing between.
KEYWORD = re.compile(r"\s*(?:ST)?(?P<color>C?)(?P<normal>N?)OFF(?P<counts>[^#]*)", re.IGNORECASE)


def read_off(path: Path) -> Scene:
    with open_lines(path) as lines:
        keyword = KEYWORD.match(next(iter(lines), ""))
        if keyword is None:
            raise BoxwrightError("it does not begin with an OFF header")
        with lines.expecting("the numbers of vertices and faces"):
            counts = keyword["counts"].split() or next(iter(lines), "").split()
            vertices, faces = map(int, counts[:2])
        check_count(vertices)
        names = (*AXES, *BANDS) if keyword["color"] else AXES
        columns = (0, 1, 2, *((6, 7, 8) if keyword["normal"] else (3, 4, 5)))[: len(names)]
        with lines.expecting(f"a vertex of {columns[-1] + 1} numbers"):
            row = np.dtype([(name, "f8") for name in names])
            table = load_rows(islice(lines, vertices), row, usecols=columns)
        check_found(len(table), vertices)
        triangles = read_text_faces(lines, faces)
        lines.check_end()
    return scene_or_mesh(cloud_of(fields_of(table)), triangles)
