"""Cheaper stand-ins for three of Taichi 1.7's helpers.

Every process traces its programs, even cached ones, and these took more than half of that time.
"""

import ast
import linecache
import sys
from functools import cache, partial
from typing import Any


def quicken_tracing(ti: Any) -> None:
    kernels = ti.lang.kernel_impl
    ti.lang.ast.ASTTransformerContext.get_pos_info = _place_of
    kernels._inside_class = partial(_inside_class, kernels._KERNEL_CLASS_STACKFRAME_STMT_RES)
    kernels.getsourcelines = cache(kernels.getsourcelines)  # or each call reads its source anew


def _place_of(context: Any, node: ast.stmt | ast.expr) -> str:
    """Taichi's wraps and underlines the line, for every node, in case there is an error."""
    number, line = node.lineno + context.lineno_offset, context.src[node.lineno - 1]
    return f'File "{context.file}", line {number}:\n{line}\n'


def _inside_class(openings: Any, level_of_class_stackframe: int) -> bool:
    """Taichi's searches every imported module for the frame's file."""
    try:
        frame = sys._getframe(level_of_class_stackframe)
    except ValueError:  # a script's top level has no caller
        return False
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
    return any(opening.match(line) for opening in openings)
