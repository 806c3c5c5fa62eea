"""Choosing the processor that a model runs on."""

import contextlib

import torch

from boxwright_core.errors import BoxwrightError
from boxwright_core.words import counted
from boxwright_kernels import BackendUnavailable, use_backend

GPU_BATCH = 16


def choose_device(name: str) -> torch.device:
    """`auto` takes a CUDA GPU if torch and Taichi can use one. A missing device is refused."""
    match str(name).lower():
        case "auto":
            with contextlib.suppress(BoxwrightError):
                return choose_device("cuda")
            device = torch.device("cpu")
        case "cuda" if not torch.cuda.is_available():
            raise BoxwrightError("cuda was asked for, but PyTorch finds no CUDA GPU here")
        case "cpu" | "cuda" as kind:
            device = torch.device(kind)
        case _:
            raise BoxwrightError(f"there is no device {name!r}; choose from auto, cpu, cuda")
    activate(device)
    return device


def activate(device: torch.device) -> None:
    """Taichi has one back end for the whole process, so each run claims it for its device."""
    try:
        use_backend("cuda" if device.type == "cuda" else "cpu")
    except BackendUnavailable as error:
        raise BoxwrightError(str(error)) from error


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"CPU ({counted(torch.get_num_threads(), 'thread')})"


def batch_size(device: torch.device) -> int:
    """Of scans or tiles. A CPU gains nothing from batches."""
    return GPU_BATCH if device.type == "cuda" else 1


def has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def is_bfloat16(precision: str, device: torch.device) -> bool:
    if precision not in ("float32", "bfloat16"):
        raise BoxwrightError(f"the precision is float32 or bfloat16, not {precision!r}")
    if precision == "bfloat16" and not has_bfloat16(device):
        raise BoxwrightError(f"bfloat16 was asked for, but this {describe(device)} lacks it")
    return precision == "bfloat16"
