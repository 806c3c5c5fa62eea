"""Furniture meshes that stand in for some of the procedural shapes."""

import hashlib
import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import platformdirs

from boxwright_core.arrays import Floats
from boxwright_core.errors import BoxwrightError
from boxwright_core.files import refusing, write_atomically
from boxwright_core.synth.dice import Dice
from boxwright_core.synth.sh3f import Mesh, read_meshes
from boxwright_core.synth.shape import Shape, Sheet
from boxwright_core.synth.vocabulary import UNLABELLED

_CACHE_VERSION = 3  # raise it when `read_meshes` changes what it returns
_SHARE = 0.4  # of the shapes that have a mesh of about their size
_MAX_STRETCH = 1.4


@dataclass(frozen=True, eq=False)
class MeshLibrary:
    meshes: tuple[Mesh, ...]

    @classmethod
    def load(cls, folder: Path) -> "MeshLibrary":
        """Read a folder of Sweet Home 3D `.sh3f` files, or the user's cached copy of them."""
        archives = sorted(folder.glob("*.sh3f"))
        if not archives:
            raise BoxwrightError(f"{folder} holds no .sh3f furniture libraries")
        meshes = tuple(mesh for archive in archives for mesh in _read_cached(archive))
        if not meshes:
            raise BoxwrightError(f"{folder} holds no furniture that the simulator can use")
        return cls(meshes)

    @property
    def credits(self) -> list[str]:
        """Each creator with their licence, once."""
        return sorted({f"{mesh.creator}: {mesh.licence}" for mesh in self.meshes})

    def stand_in(self, shape: Shape) -> Shape:
        """The shape itself, or a mesh of its kind stretched to its size."""
        if shape.kind not in self._by_kind:
            return shape
        # Shapes of one size get the same draws, so that the chairs round a table still match.
        size = np.array([shape.depth, shape.width, shape.height], np.float32)
        dice = Dice(round(float(size.sum()) * 1e6))
        if not dice.chance(_SHARE):
            return shape
        meshes, sizes = self._by_kind[shape.kind]
        fitting = np.flatnonzero(np.abs(np.log(size / sizes)).max(axis=1) < np.log(_MAX_STRETCH))
        if not len(fitting):
            return shape
        mesh = meshes[dice.pick(*fitting)]
        stretch = size / mesh.size
        area = mesh.area * float(stretch.prod()) ** (2 / 3)
        sheet = Sheet(mesh.points * stretch[:, None], mesh.normals, area, UNLABELLED)
        return replace(shape, blocks=[], sheets=[sheet])

    @cached_property
    def _by_kind(self) -> dict[str | None, tuple[list[Mesh], Floats]]:
        groups: dict[str, list[Mesh]] = {}
        for mesh in self.meshes:
            groups.setdefault(mesh.kind, []).append(mesh)
        return {kind: (group, np.array([m.size for m in group])) for kind, group in groups.items()}


def _read_cached(archive: Path) -> list[Mesh]:
    with refusing(archive):
        digest = hashlib.sha256(archive.read_bytes()).hexdigest()[:16]
    cache = platformdirs.user_cache_path("boxwright") / f"meshes-{_CACHE_VERSION}-{digest}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _read_cache(cache)
    meshes = read_meshes(archive)
    with suppress(BoxwrightError):  # a cache that cannot be written only costs time
        _write_cache(cache, meshes)
    return meshes


def _read_cache(path: Path) -> list[Mesh]:
    with path.open("rb") as file, np.load(file) as saved:
        rows = zip(saved["texts"].tolist(), saved["sizes"], saved["areas"].tolist(), strict=True)
        meshes = []
        for index, ((name, kind, creator, licence), size, area) in enumerate(rows):
            points, normals = saved[f"surface{index}"]
            meshes.append(Mesh(name, kind, creator, licence, points, normals, size, area))
        return meshes


def _write_cache(path: Path, meshes: list[Mesh]) -> None:
    arrays = {f"surface{i}": np.stack([mesh.points, mesh.normals]) for i, mesh in enumerate(meshes)}
    arrays["texts"] = np.array([(m.name, m.kind, m.creator, m.licence) for m in meshes])
    arrays["sizes"] = np.array([mesh.size for mesh in meshes])
    arrays["areas"] = np.array([mesh.area for mesh in meshes])
    np.savez(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    write_atomically(path, buffer.getvalue())
