"""Which processor the programs run on, and how tensors reach them."""

import atexit
import contextlib
import io
from collections.abc import Callable
from typing import Literal

import platformdirs
import torch
from torch import Tensor

from boxwright_kernels.language import ti

Backend = Literal["cpu", "cuda", "vulkan"]

_backend: Backend | None = None


class BackendUnavailable(RuntimeError):
    """Taichi could not start on the back end that was asked for."""


def use_backend(backend: Backend) -> None:
    """Run all later operations on `backend`. They must come from the calling thread."""
    global _backend
    if backend == _backend:
        return
    _backend = None
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            ti.init(
                arch=getattr(ti, backend),
                enable_fallback=False,
                fast_math=False,  # indices must not depend on the compiler's rounding
                device_memory_GB=0.1,  # torch owns the arrays
                cpu_max_num_threads=torch.get_num_threads(),
                make_cpu_multithreading_loop=False,  # it gives one thread any loop under 512
                offline_cache_file_path=str(platformdirs.user_cache_path("boxwright") / "kernels"),
                log_level=ti.ERROR,
            )
    except RuntimeError as error:
        raise BackendUnavailable(f"Taichi cannot start on {backend}: {error}") from error
    _backend = backend
    atexit.unregister(ti.reset)
    atexit.register(ti.reset)  # which writes the cache, even if Python frees nothing at its exit


def on_gpu(tensor: Tensor) -> bool:
    """Whether the GPU programs are in use. With no back end chosen, `tensor` decides."""
    if _backend is None:
        use_backend("cuda" if tensor.is_cuda else "cpu")
    return _backend != "cpu"


def launch(program: Callable[..., None], first: Tensor, *others: object) -> None:
    on_gpu(first)
    # Taichi's work is ordered with torch's default stream only, whose handle is 0.
    if first.is_cuda and (stream := torch.cuda.current_stream(first.device)).cuda_stream:
        stream.synchronize()
        program(first, *others)
        ti.sync()
    else:
        program(first, *others)


def as_rows(tensor: Tensor, width: int) -> Tensor:
    """A (B, N, width) tensor as the programs read it; not copied if it is contiguous float32."""
    if tensor.ndim != 3 or tensor.shape[2] != width:
        raise ValueError(f"expected the shape (B, N, {width}), not {tuple(tensor.shape)}")
    return tensor.detach().float().contiguous()


def new_ints(beside: Tensor, *shape: int) -> Tensor:
    return torch.empty(shape, dtype=torch.int32, device=beside.device)


def is_serial(batch: Tensor) -> bool:
    """One cloud on a CPU: to wake Taichi's threads, while torch's still spin, only loses time."""
    return len(batch) == 1 and not on_gpu(batch)
