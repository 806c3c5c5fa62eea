"""LAS, and its compressed form LAZ, through laspy and lazrs."""

import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from boxwright_core.errors import BoxwrightError
from boxwright_core.formats.scenes import limits
from boxwright_core.formats.scenes.fields import AXES, BANDS, BLOCK_BYTES, Fields, Gather, gather
from boxwright_core.formats.scenes.laz import laz_backend, refusing_panics
from boxwright_core.frame.units import Unit
from boxwright_core.scene import Scene

START = struct.Struct("<4s92xII")  # the signature, where the points begin, and how many records
LEAST_RECORD_BYTES = 54
LINEAR_UNITS_KEY = 3076
UNIT_CODES: dict[int, Unit] = {9001: "m", 9002: "ft", 9003: "ft"}
KEPT = ("intensity", *BANDS)
LAZ_BLOCK_BYTES = 32 * BLOCK_BYTES  # enough chunks to keep several cores busy


def read_las(path: Path, keep: Gather = gather) -> Scene:
    import laspy  # slow to import

    with path.open("rb") as file, refusing_panics():
        _check_start(file)
        reader = laspy.LasReader(file, read_evlrs=False)
        header, row_bytes = reader.header, reader.header.point_format.size
        limits.check_count(header.point_count)
        if header.are_points_compressed:
            reader.laz_backend = laz_backend(file, header)
            cloud = keep(_blocks(reader, LAZ_BLOCK_BYTES // row_bytes), header.point_count)
        else:
            trailers = header.start_of_first_evlr, header.start_of_waveform_data_packet_record
            ends = [start - file.tell() for start in trailers if start > file.tell()]
            limits.check_room(header.point_count * row_bytes, min([limits.bytes_left(file), *ends]))
            cloud = keep(_blocks(reader, BLOCK_BYTES // row_bytes), header.point_count)
            if not ends:
                limits.check_end(file, row_bytes)
    return Scene(*cloud, copy=False).with_frame(units=_declared_unit(header.vlrs))


def _declared_unit(records: Iterable[Any]) -> Unit | None:
    """That of a projection, from GeoTIFF's keys or from the last unit in well-known text."""
    for record in records:
        for key in getattr(record, "geo_keys", ()):
            if key.id == LINEAR_UNITS_KEY:
                return UNIT_CODES.get(key.value_offset)
        if lengths := re.findall(
            r'unit\["(?:us.survey.)?(met|f[oe]+t)', getattr(record, "string", "").lower()
        ):
            return "m" if lengths[-1] == "met" else "ft"
    return None


def _check_start(file: BinaryIO) -> None:
    """laspy would go on reading as many records as the header claims, long after the file ends."""
    size = limits.bytes_left(file)
    signature, points_start, records = START.unpack(file.read(START.size).ljust(START.size))
    if signature != b"LASF":
        raise BoxwrightError("it does not begin with a LAS header")
    limits.check_room(points_start, size)
    limits.check_room(records * LEAST_RECORD_BYTES, points_start)
    file.seek(0)


def _blocks(reader: Any, rows: int) -> Iterator[Fields]:
    header = reader.header
    for points in reader.chunk_iterator(rows):
        fields = {name: points.array[name] for name in KEPT if name in points.array.dtype.names}
        for axis, scale, offset in zip(AXES, header.scales, header.offsets, strict=True):
            fields[axis] = points.array[axis.upper()] * scale + offset
        yield fields
