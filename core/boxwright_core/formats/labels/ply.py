"""Boxes to look at in other viewers: a PLY of corners, edges and faces, coloured by class."""

import numpy as np

from boxwright_core.annotation.document import Document
from boxwright_core.boxes import EDGES
from boxwright_core.class_sets import as_rgb, class_colour
from boxwright_core.formats.labels.label_file import LabelFile
from boxwright_core.formats.labels.records import as_document, from_corners

QUADS = np.reshape(
    [0, 1, 2, 3, 7, 6, 5, 4, 0, 4, 5, 1, 1, 5, 6, 2, 2, 6, 7, 3, 3, 7, 4, 0], (-1, 4)
)
TRIANGLES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
HEADER = """ply
format ascii 1.0
comment boxes from Boxwright
element vertex {}
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
element face {}
property list uchar int vertex_indices
element edge {}
property int vertex1
property int vertex2
end_header
"""


def encode(document: Document, file: LabelFile) -> bytes:
    boxes = document.boxes()
    firsts = 8 * np.arange(len(boxes))[:, None, None]
    vertices = [
        [*corner, *as_rgb(class_colour(label))]
        for label, corners in zip(boxes.labels, boxes.corners().tolist(), strict=True)
        for corner in corners
    ]
    faces = [[3, *face] for face in (firsts + TRIANGLES).reshape(-1, 3).tolist()]
    edges = (firsts + np.reshape(EDGES, (-1, 2))).reshape(-1, 2).tolist()
    body = "".join(" ".join(map(str, row)) + "\n" for row in (*vertices, *faces, *edges))
    return (HEADER.format(len(vertices), len(faces), len(edges)) + body).encode()


def decode(file: LabelFile) -> Document:
    """Only to check what `encode` gave."""
    rows = map(str.split, file.text.partition("end_header\n")[2].splitlines())
    corners = np.array([row[:3] for row in rows if len(row) == 6], np.float64)
    return as_document(from_corners(corners.reshape(-1, 8, 3), None))
