"""Pickles read as plain data. Nothing that the file names is imported or called, not even NumPy."""

import pickletools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from boxwright_core.arrays import Floats
from boxwright_core.errors import BoxwrightError

ADMITTED = re.compile(
    r"numpy(\._?core\.\w+)? (dtype|ndarray|scalar|_reconstruct|_frombuffer)"
    r"|_codecs encode|__builtin__ bytes|collections OrderedDict"
)
LITERALS = re.compile(r"(SHORT_)?(BIN)?(INT|LONG|FLOAT|UNICODE|BYTES|STRING|BYTEARRAY)\d?")
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
MOST_NUMBERS = 16  # a 4x4 matrix is the largest thing that a label needs


@dataclass(eq=False)
class _Call:
    """What the pickle asks to have called. It stays a record; `numbers` looks inside."""

    name: str
    arguments: Any = ()
    state: Any = None


def load_plain(data: bytes) -> object:
    """Tuples come back as lists, and NumPy's arrays and scalars as something for `numbers`."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def take(start: int) -> list[Any]:
        items = stack[start:]
        del stack[start:]
        return items

    for opcode, argument, _ in pickletools.genops(data):
        match opcode.name:
            case "MEMOIZE":
                memo[len(memo)] = stack[-1]
            case "BINPUT" | "LONG_BINPUT" | "PUT":
                memo[argument] = stack[-1]
            case "BINGET" | "LONG_BINGET" | "GET":
                stack.append(memo[argument])
            case "MARK":
                marks.append(len(stack))
            case "EMPTY_LIST" | "EMPTY_TUPLE":
                stack.append([])
            case "EMPTY_DICT":
                stack.append({})
            case "LIST" | "TUPLE":
                stack.append(take(marks.pop()))
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(take(-int(opcode.name[-1])))
            case "APPEND" | "APPENDS":
                items = take(-1 if opcode.name == "APPEND" else marks.pop())
                list.extend(stack[-1], items)
            case "SETITEM" | "SETITEMS":
                items = take(-2 if opcode.name == "SETITEM" else marks.pop())
                dict.update(stack[-1], zip(items[::2], items[1::2], strict=True))
            case "DICT":
                items = take(marks.pop())
                stack.append(dict(zip(items[::2], items[1::2], strict=True)))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(_named(argument or " ".join(take(-2))))
            case "REDUCE":
                function, arguments = take(-2)
                is_dict = function.name == "OrderedDict"
                stack.append({} if is_dict else _Call(function.name, arguments))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case "PROTO" | "FRAME" | "STOP":
                pass
            case name if name in CONSTANTS:
                stack.append(CONSTANTS[name])
            case name if LITERALS.fullmatch(name):
                stack.append(argument)
            case name:
                raise BoxwrightError(f"it holds more than plain data (the pickle opcode {name})")
    return stack.pop()


def numbers(value: Any, depth: int = 2) -> Floats:
    """A number, or a small vector or matrix, whether it was a list or NumPy's."""
    match value:
        case int() | float():
            return np.array(value, np.float64)
        case list() if depth and len(value) <= MOST_NUMBERS:
            return np.array([numbers(item, depth - 1) for item in value])
        case _Call("scalar", [dtype, data]):
            return _array(data, dtype).reshape(())
        case _Call("_reconstruct", _, [_, shape, dtype, by_column, data]):
            return _array(data, dtype).reshape(shape, order="F" if by_column else "C")
        case _Call("_frombuffer", [data, dtype, shape, order]):
            return _array(data, dtype).reshape(shape, order=order)
    raise BoxwrightError("it has something else where a few numbers belong")


def _named(name: str) -> _Call:
    if len(name) > 100 or not ADMITTED.fullmatch(name):
        shown = name[:100].replace(" ", ".")
        raise BoxwrightError(f"it holds more than plain data (it asks for {shown!r})")
    return _Call(name.split()[1])


def _array(data: Any, dtype: Any) -> Floats:
    if isinstance(data, _Call):  # how protocol 2 spells bytes
        data = data.arguments[0][: 8 * MOST_NUMBERS + 1].encode("latin-1")
    code = dtype.state[1] + dtype.arguments[0]
    if not re.fullmatch(r"[<>|=][fiub][1248]", code) or len(data) > 8 * MOST_NUMBERS:
        raise BoxwrightError("it has an array where a few numbers belong")
    return np.frombuffer(data, code).astype(np.float64)
