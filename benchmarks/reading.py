"""Reading binary PLY, PCD and LAS, in turns with Open3D and laspy.

    python -m benchmarks.reading [--points 1000000 10000000] [--rounds 5]

Needs Open3D (on Linux, `open3d-cpu`). Files are read from the page cache. Memory is the peak of
NumPy's and Python's allocations during one read, against the arrays that the scene keeps.
"""

import argparse
import tempfile
import tracemalloc
from pathlib import Path

import laspy
import numpy as np
import open3d

import boxwright
from benchmarks.timing import in_turns


def write_scans(folder, count):
    """Coloured points, written by the peers themselves."""
    random = np.random.default_rng(0)
    points = random.random((count, 3), np.float32) * 50
    colors = random.integers(0, 256, (count, 3), np.uint8)
    cloud = open3d.t.geometry.PointCloud({"positions": points, "colors": colors})
    for name in ("scan.ply", "scan.pcd"):
        open3d.t.io.write_point_cloud(str(folder / name), cloud)
    las = laspy.create(point_format=3)
    las.x, las.y, las.z = points.T
    las.red, las.green, las.blue = colors.T.astype(np.uint16) * 257
    las.write(folder / "scan.las")


def read_with_laspy(path):
    """As far as arrays of coordinates, colour and intensity: `laspy.read` only copies bytes."""
    las = laspy.read(path)
    return las.xyz, np.column_stack([las.red, las.green, las.blue]), np.array(las.intensity)


OPEN3D = {"Open3D": open3d.io.read_point_cloud, "Open3D tensors": open3d.t.io.read_point_cloud}
PEERS = {"ply": OPEN3D, "pcd": OPEN3D, "las": {"laspy": read_with_laspy}}


def memory_ratio(path):
    tracemalloc.start()
    scene = boxwright.read_scene(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    arrays = scene.points, scene.colors, scene.intensity
    return peak / sum(array.nbytes for array in arrays if array is not None)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--points", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Format | Points | Boxwright, ms | ns a point | Peer | ms | Ratio | Memory / arrays |")
    print("|---" * 8 + "|")
    for count in options.points:
        with tempfile.TemporaryDirectory() as folder:
            write_scans(Path(folder), count)
            for kind, peers in PEERS.items():
                path = f"{folder}/scan.{kind}"
                times = in_turns({"": boxwright.read_scene, **peers}, [path], options.rounds)
                ours, memory = times.pop(""), memory_ratio(path)
                for peer, theirs in times.items():
                    print(
                        f"| {kind.upper()} | {count:,} | {ours:.0f} | {ours / count * 1e6:.0f} "
                        f"| {peer} | {theirs:.0f} | {ours / theirs:.2f} | {memory:.2f} |"
                    )


if __name__ == "__main__":
    main()
