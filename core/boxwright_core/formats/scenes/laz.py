"""What must hold before lazrs sees a file.

lazrs allocates whatever a file's tables ask for, and a failed allocation in Rust ends the process.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import limits

UNCHUNKED, LAYERED = 1, 3  # kinds of compressor
ITEMS_START = 34
LAYERS_OF_ITEM = {10: 9, 11: 1, 12: 2, 13: 1}  # otherwise a layer a byte
MOST_PARALLEL_CHUNK_BYTES = 2**26


@contextmanager
def refusing_panics() -> Iterator[None]:
    """A panic in Rust arrives as a `BaseException` whose class cannot be imported."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise BoxwrightError("its compressed points are damaged") from error


def laz_backend(file: BinaryIO, header: Any) -> Any:
    """The decoder for a file that stands at its points, once its chunks are seen to add up."""
    import laspy
    import lazrs

    record = header.vlrs.get("LasZipVlr")[0].record_data
    layout, start = lazrs.LazVlr(record), file.tell()
    limits.check_found(layout.item_size(), header.point_format.size, "bytes a point")
    if record[0] == UNCHUNKED:
        return laspy.LazBackend.Lazrs
    _check_table_size(file, layout.item_size())
    file.seek(start)
    chunks = lazrs.read_chunk_table(file, layout)  # points at most, and bytes
    limits.check_room(sum(size for _, size in chunks), limits.bytes_left(file))
    limits.check_room(header.point_count, sum(points for points, _ in chunks))
    if record[0] == LAYERED:
        items = struct.iter_unpack("<HH2x", record[ITEMS_START:])
        layers = sum(LAYERS_OF_ITEM.get(kind, size) for kind, size in items)
        head = struct.Struct(f"<{layout.item_size()}xI{layers}I")
        found = sum(_count_layered(file, head, size) for _, size in chunks if size)
        limits.check_found(found, header.point_count)
    file.seek(start)
    # The parallel decoder also stops at each chunk's end, but it sets room aside for a full chunk.
    small = max(points for points, _ in chunks) * layout.item_size() <= MOST_PARALLEL_CHUNK_BYTES
    return laspy.LazBackend.LazrsParallel if small else laspy.LazBackend.Lazrs


def _check_table_size(file: BinaryIO, point_bytes: int) -> None:
    start, available = file.tell(), limits.bytes_left(file)
    (table,) = struct.unpack("<q", file.read(8))
    if table <= start:  # a writer that could not seek puts it last
        file.seek(-8, os.SEEK_END)
        (table,) = struct.unpack("<q", file.read(8))
    limits.check_room(table - start, available - 8)
    file.seek(table)
    (chunks,) = struct.unpack("<4xI", file.read(8))
    limits.check_room(chunks * point_bytes, available)  # each begins with one point as it is


def _count_layered(file: BinaryIO, head: struct.Struct, size: int) -> int:
    """Passes over one chunk, and gives its number of points."""
    points, *layer_sizes = head.unpack(file.read(head.size))
    limits.check_found(size, head.size + sum(layer_sizes), "bytes in a chunk")
    file.seek(size - head.size, os.SEEK_CUR)
    return int(points)
