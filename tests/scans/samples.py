"""A writer for each kind of scan file, other people's wherever there is one."""

import laspy
import numpy as np
import pye57
import trimesh
from pypcd4 import Encoding, PointCloud

UTM = np.array([500_000.0, 5_000_000.0, 300.0])


def cloud(random, count):
    """Points that every format holds exactly, and colours."""
    points = random.integers(-800, 800, (count, 3)) / np.float32(16) + np.float32([0, 60, -90])
    return points.astype(np.float32), random.integers(2, 256, (count, 3), np.uint8)


def strip(points):
    """Triangles that use every vertex."""
    return (np.arange(len(points))[:, None] + np.arange(3)) % len(points)


def rows(*columns):
    return "".join(" ".join(f"{v:.17g}" for v in row) + "\n" for row in np.column_stack(columns))


def write_text_ply(path, points, colors):
    header = ["ply", "format ascii 1.0", f"element vertex {len(points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {band}" for band in ("red", "green", "blue")] + ["end_header\n"]
    path.write_text("\n".join(header) + rows(points, colors))


def write_off(path, points, colors):
    faces = rows(np.full(len(points), 3), strip(points))
    path.write_text(f"COFF\n{len(points)} {len(points)} 0\n{rows(points, colors)}{faces}")


def pcd_writer(encoding):
    def write(path, points, colors):
        packed = colors.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)
        types = (points.dtype,) * 3 + (np.uint32,)
        cloud = PointCloud.from_points([*points.T, packed], ("x", "y", "z", "rgb"), types)
        cloud.save(path, encoding)

    return write


def las_writer(point_format):
    def write(path, points, colors):
        las = laspy.create(point_format=point_format)
        las.header.scales, las.header.offsets = [1 / 1024] * 3, points[0].round()
        las.x, las.y, las.z = points.T.astype(float)
        las.red, las.green, las.blue = colors.T.astype(np.uint16) * 257
        las.intensity = colors[:, 0]
        las.write(path)

    return write


def write_e57(path, points, colors):
    names = "cartesianX", "cartesianY", "cartesianZ", "colorRed", "colorGreen", "colorBlue"
    origin = points[0].astype(float).round()
    fields = dict(zip(names, [*(points - origin).T, *colors.T], strict=True))
    with pye57.E57(str(path), "w") as file:
        file.write_scan_raw(fields, translation=origin)


def mesh_writer(kind, **options):
    def write(path, points, colors):
        mesh = trimesh.Trimesh(points, strip(points), vertex_colors=colors, process=False)
        mesh.export(path, kind, **options)

    return write


WRITERS = {
    "binary.ply": lambda path, points, colors: trimesh.PointCloud(points, colors).export(path),
    "text.PLY": write_text_ply,
    "mesh.ply": mesh_writer("ply"),
    "text mesh.ply": mesh_writer("ply", encoding="ascii"),
    "text.pcd": pcd_writer(Encoding.ASCII),
    "binary.pcd": pcd_writer(Encoding.BINARY),
    "compressed.pcd": pcd_writer(Encoding.BINARY_COMPRESSED),
    "old.las": las_writer(3),
    "new.las": las_writer(7),
    "old.laz": las_writer(3),
    "new.laz": las_writer(7),
    "a.e57": write_e57,
    "a.xyz": lambda path, points, colors: path.write_text(rows(points, colors)),
    "a.txt": lambda path, points, colors: path.write_text("X Y Z R G B\n" + rows(points, colors)),
    "a.csv": lambda path, points, colors: path.write_text(
        "red;green;blue;x;y;z\n" + rows(colors, points).replace(" ", ";").replace(".", ",")
    ),
    "a.pts": lambda path, points, colors: path.write_text(
        f"{len(points)}\n" + rows(points, colors[:, 0], colors)
    ),
    "a.bin": lambda path, points, colors: np.hstack([points, colors]).astype("<f4").tofile(path),
    "a.npy": lambda path, points, colors: np.save(path, np.hstack([points, colors])),
    "a.npz": lambda path, points, colors: np.savez_compressed(path, points=points, rgb=colors),
    "a.obj": mesh_writer("obj"),
    "a.off": write_off,
    "a.glb": mesh_writer("glb"),
    "binary.stl": mesh_writer("stl"),
    "text.stl": mesh_writer("stl_ascii"),
}


def write_sample(folder, name, count=200):
    WRITERS[name](folder / name, *cloud(np.random.default_rng(0), count))
    return folder / name


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def e57_content(data):
    """Without the checksum that ends each page."""
    return b"".join(data[start : start + 1020] for start in range(0, len(data), 1024))


def e57_pages(content):
    pages = (content[at : at + 1020].ljust(1020, b"\0") for at in range(0, len(content), 1020))
    return b"".join(page + crc32c(page).to_bytes(4) for page in pages)


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF
