"""Taichi, imported quietly and offline, and the vocabulary that the programs share."""

import os
from collections.abc import Callable
from typing import Any, Protocol

os.environ["TI_SKIP_VERSION_CHECK"] = "ON"
os.environ["ENABLE_TAICHI_HEADER_PRINT"] = "False"
import taichi as ti

from boxwright_kernels.tracing import quicken_tracing

__all__ = ["ti"]

quicken_tracing(ti)


class _Decorator(Protocol):
    def __call__[Function: Callable[..., Any]](self, function: Function, /) -> Function: ...


# Taichi cannot compile a kernel marked `-> None`, so each is excused from that annotation.
kernel: _Decorator = ti.kernel
func: _Decorator = ti.func

# Taichi's annotations are run-time objects, which a type checker can only take as Any.
Int: Any = ti.i32
Float: Any = ti.f32
Double: Any = ti.f64
Vec3: Any = ti.types.vector(3, ti.f32)
Box: Any = ti.types.vector(7, ti.f32)
Static: Any = ti.template()  # known when compiling, or passed by reference


def array_of(element: Any, dimensions: int) -> Any:
    return ti.types.ndarray(dtype=element, ndim=dimensions, needs_grad=False)


PointBatch: Any = array_of(Vec3, 2)
BoxBatch: Any = array_of(Box, 2)
Ints2: Any = array_of(Int, 2)
Ints3: Any = array_of(Int, 3)
Floats3: Any = array_of(Float, 3)

# For a CPU: as many values as fill its vector registers.
LANES = 16
Lanes: Any = ti.types.vector(LANES, Int)
Coordinates: Any = ti.types.matrix(3, LANES, Float)
LaneArray: Any = array_of(Lanes, 2)
CoordinateArray: Any = array_of(Coordinates, 2)

FLOAT_MAX = 3.0e38
INT_MAX = 2**31 - 1


@func
def squared_length(offset: Static):  # type: ignore[no-untyped-def]
    """One order of operations everywhere, so that bounds and distances round alike.

    Each of the three coordinates is a number, or a vector of lanes.
    """
    x, y, z = offset
    return x * x + y * y + z * z


@func
def lane_bit(is_set: Int, lane: Static) -> Int:
    """For a mask of lanes. It leaves bit 0 out, or the compiler would treat lane 0 apart."""
    return ti.select(is_set, 2 << lane, 0)


@func
def lowest_lane(mask: Int) -> Int:
    return lowest_bit(mask) - 1


@func
def lowest_bit(mask: Int) -> Int:
    return ti.math.popcnt((mask & -mask) - 1)
