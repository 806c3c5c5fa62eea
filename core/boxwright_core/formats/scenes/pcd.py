"""The Point Cloud Library's PCD, in all three encodings."""

from pathlib import Path

from boxwright_core.errors import BoxwrightError
from boxwright_core.files import parsing
from boxwright_core.formats.scenes.fields import scene_from_fields
from boxwright_core.scene import Scene


def read_pcd(path: Path) -> Scene:
    from pypcd4 import PointCloud  # slow to import

    with path.open("rb") as file, parsing("PCD file"):
        cloud = PointCloud.from_fileobj(file)
        if cloud.metadata.points == 0:
            raise BoxwrightError("it has no points")
        fields = {name: cloud.pc_data[name] for name in cloud.pc_data.dtype.names or ()}
        return scene_from_fields(fields, cloud.metadata.points)
