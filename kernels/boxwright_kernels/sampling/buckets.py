"""What the two sampling programs share.

Squared distances are kept as the bits of their floats. Those order as integers do, which gives
vector maxima on a CPU and atomic ones on a GPU.
"""

from boxwright_kernels.language import FLOAT_MAX, Float, Int, Static, Vec3, func, squared_length, ti


@func
def distance_bits(offset: Static):  # type: ignore[no-untyped-def]
    return ti.bit_cast(ti.abs(squared_length(offset)), Int)  # a NaN may have its sign set


@func
def starting_distance(point: Vec3, dead_zone_squared: Float) -> Int:
    far = ti.bit_cast(Float(FLOAT_MAX), Int)
    return ti.select(squared_length(point) > dead_zone_squared, far, 0)


@func
def distance_to_bounds(point: Vec3, low: Static, high: Static):  # type: ignore[no-untyped-def]
    """To one box, or to a box in each lane."""
    return distance_bits([point[a] - clamp(point[a], low[a], high[a]) for a in ti.static(range(3))])


@func
def clamp(value: Float, low: Static, high: Static):  # type: ignore[no-untyped-def]
    # Selects become single instructions, where min and max must first look for NaN.
    raised = ti.select(value > low, value, low)
    return ti.select(raised < high, raised, high)


@func
def morton_cell(point: Vec3, low: Vec3, high: Vec3, side: Int) -> Int:
    """The place along a Morton curve of the point's cell, in a cube of `side` <= 256 cells."""
    scale = side / ti.max((high - low).max(), 1e-20)
    cell = ti.min(ti.max(ti.cast((point - low) * scale, Int), 0), side - 1)
    cell = (cell | cell << 8) & 0x00F00F
    cell = (cell | cell << 4) & 0x0C30C3
    cell = (cell | cell << 2) & 0x249249
    return cell.x | cell.y << 1 | cell.z << 2
