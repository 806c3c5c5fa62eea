"""Reads Sweet Home 3D furniture libraries: zip files of OBJ meshes with a catalogue."""

import re
import zipfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.errors import BoxwrightError
from boxwright_core.synth.visibility import View, visible

_CATALOGUE = "PluginFurnitureCatalog.properties"
_SAMPLES = 16_000

# A shape's kind, and the whole catalogue names that may stand in for it.
_KINDS = {
    "chair": r"(cafe |folding |oak |osaka |plastic |teck )?chair( with cushion)?",
    "armchair": r"(\w+ )?armchair",
    "sofa": r"(burlap |clear |rattan |winchester )?sofa( \d seats)?|(futon )?couch",
    "bed": r"(iron |captain's |child |day )?bed",
    "table": r"(black |cafe |coffee |folding |glass |oak |rattan |round |wooden (\w+ )?)?table"
    r"( on trestles| with tablecloth)?",
    "desk": r"(wooden )?desk( table)?",
    "night_stand": r"bedside table",
    "toilet": r"toilets unit",
    "bin": r"dustbin|bullet trash can|recycling bin",
    "appliance": r"cooker|(large )?stove|(clothes )?washing machine|dryer machine",
    "lamp": r"(little |desk |pedestal vase )?lamp",
    "plant": r"(\w+ )?plant|ficus|yucca|bamboo|spathiphyllum",
    "clutter": r"backpack|(open )?cardboard box|briefcase|handbag|suitcase|laptop|toaster|blender"
    r"|coffee (maker|machine|brewer)|inkjet printer.*|folded clothes|teddy bear|table fan|vase"
    r"|(clothes|shopping) basket|crate|speaker|teapot|phone|radio|letter tray|sneakers|helmet"
    r"|bowl.*|large pan|knife stand|video projector|small step ladder|mini stereo|tulips",
}


@dataclass(frozen=True, eq=False)
class Mesh:
    """The outside of a mesh as points in random order, posed like a `Shape`."""

    name: str
    kind: str
    creator: str
    licence: str
    points: Floats  # (3, N)
    normals: Floats  # (3, N)
    size: Floats  # depth, width, height
    area: float


def read_meshes(path: Path) -> list[Mesh]:
    """The meshes in one library that the simulator has a use for."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [
                _read_mesh(archive, entry, kind)
                for entry in _read_catalogue(archive.read(_CATALOGUE).decode("latin-1"))
                for kind, names in _KINDS.items()
                if re.fullmatch(names, entry["name"].lower()) and entry["model"].endswith(".obj")
            ]
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, IndexError) as error:
        raise BoxwrightError(f"{path} is not a readable Sweet Home 3D library.") from error


def _read_catalogue(text: str) -> list[dict[str, str]]:
    """Lines are `key#number=value`, or `key=value` for the library as a whole."""
    entries: dict[str, dict[str, str]] = {}
    for key, number, value in re.findall(r"^(\w+)(?:#(\d+))?=(.*)$", text, re.MULTILINE):
        entries.setdefault(number, {})[key] = value.strip()
    shared = entries.pop("", {})
    return [shared | entry for entry in entries.values()]


def _read_mesh(archive: zipfile.ZipFile, entry: dict[str, str], kind: str) -> Mesh:
    vertices, faces = _parse_obj(archive.read(entry["model"].lstrip("/")).decode("latin-1"))
    rotation = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float)
    # The catalogue has y up and the front towards +z, and gives sizes in centimetres.
    vertices = (vertices @ rotation.reshape(3, 3).T)[:, [2, 0, 1]]
    size = np.array([entry[key] for key in ("depth", "width", "height")], np.float32) / 100
    used = vertices[np.unique(faces)]  # some files keep stray vertices far from the model
    unit = (vertices - used.min(axis=0)) / np.maximum(np.ptp(used, axis=0), 1e-9)
    points, normals, area = _outer_surface((unit - (0, 0.5, 0)) * size, faces, size)
    creator, licence = (entry.get(key, "not stated") for key in ("creator", "license"))
    return Mesh(entry["name"], kind, creator, licence, points, normals, size, area)


def _parse_obj(text: str) -> tuple[Floats, Ints]:
    """Positions and triangles alone, more quickly than the reader of scans gives them."""
    vertices = re.findall(r"^v\s+(\S+)\s+(\S+)\s+(\S+)", text, re.MULTILINE)
    polygons = re.findall(r"^f\s+(.*)", re.sub(r"/\S*", "", text), re.MULTILINE)
    triangles = [
        (corners[0], corners[index - 1], corners[index])
        for corners in map(str.split, polygons)
        for index in range(2, len(corners))
    ]
    faces = np.array(triangles, int)
    if (faces < 0).any():  # these count back from the last vertex before their line
        is_vertex = np.array(re.findall(r"^([vf])\s", text, re.MULTILINE)) == "v"
        fans = [len(polygon.split()[2:]) for polygon in polygons]
        faces += (faces < 0) * (is_vertex.cumsum()[~is_vertex].repeat(fans)[:, None] + 1)
    return np.array(vertices, float), faces - 1


def _outer_surface(vertices: Floats, faces: Ints, size: Floats) -> tuple[Floats, Floats, float]:
    """Points that can be seen from around the mesh, their outward normals, and their area."""
    import trimesh  # slow to import, and not needed once a library is cached

    mesh = trimesh.Trimesh(vertices, faces, process=False)
    samples, on_face = trimesh.sample.sample_surface(mesh, _SAMPLES, seed=0)[:2]
    points, normals = samples.T.astype(np.float32), mesh.face_normals[on_face].T.astype(np.float32)
    # Winding is unreliable, so a normal points to whichever side is seen more often.
    reach = max(float(size.max()), 0.4)
    front, back = np.zeros((2, _SAMPLES), int)
    for x, y, z in product((-0.8, 0.8), (-0.8, 0.8), (0.3, 1.2)):
        view = View((size[0] / 2 + x * reach, y * reach, size[2] / 2 + z * reach))
        front += visible(points, normals, view)
        back += visible(points, -normals, view)
    normals[:, back > front] *= -1
    outer = front + back > 0
    return points[:, outer], normals[:, outer], float(mesh.area * outer.mean())
