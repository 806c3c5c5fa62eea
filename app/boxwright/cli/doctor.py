"""`boxwright doctor`"""

import platform
import tempfile
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from typing import NamedTuple

import platformdirs
import typer

from boxwright.cli import console
from boxwright.cli.window import require_display
from boxwright_core.engine.worker import Report, Worker
from boxwright_core.errors import BoxwrightError
from boxwright_core.models.cards import locate_weights, read_card
from boxwright_core.models.table import MODELS

REINSTALL = "Install Boxwright again, with pip install --force-reinstall."
QT_LIBRARIES = (
    "libgl1-mesa-dri libegl1 libxcb-cursor0 libxkbcommon-x11-0 libxcb-icccm4 libxcb-keysyms1 "
    "libxcb-shape0 libfontconfig1 libdbus-1-3"
)


class Check(NamedTuple):
    title: str
    look: Callable[[Report], str]
    remedy: str
    is_needed: bool = True


def _processor(report: Report) -> str:
    import torch

    from boxwright_core.engine.devices import describe, has_bfloat16

    kinds = "float32 and bfloat16" if has_bfloat16(cpu := torch.device("cpu")) else "float32"
    return f"{describe(cpu)} in {kinds}, with torch {torch.__version__}"


def _gpu(report: Report) -> str:
    import torch

    from boxwright_core.engine.devices import choose_device, describe

    if torch.version.cuda is None:
        raise BoxwrightError("this torch is built without CUDA")
    return describe(choose_device("cuda"))


def _kernels(report: Report) -> str:
    import torch

    from boxwright_core.engine.devices import choose_device
    from boxwright_kernels import farthest_points

    device = choose_device("auto")
    line = torch.tensor([[[0.0, 0, 0], [1, 0, 0], [3, 0, 0]]], device=device)
    if (picks := farthest_points(line, 3).tolist()) != [[0, 2, 1]]:
        raise BoxwrightError(f"a kernel gave {picks}, which is wrong")
    return f"Taichi {version('taichi')} on {device.type}"


def _weights(report: Report) -> str:
    return f"{len([read_card(locate_weights(model.default_weights)) for model in MODELS])} bundled"


def _folders(report: Report) -> str:
    folders = [
        find("boxwright") for find in (platformdirs.user_data_path, platformdirs.user_cache_path)
    ]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    return " and ".join(map(str, folders))


def _opengl(report: Report) -> str:
    require_display()
    from boxwright.gui.driver import describe_driver

    return describe_driver()


def _fitting(report: Report) -> str:
    from boxwright_core.fitting.segments import open3d

    return f"Open3D {open3d().__version__}"


def _cluster(report: Report) -> str:
    try:
        return f"Ray {version('ray')}"
    except PackageNotFoundError as error:
        raise BoxwrightError("Ray is not installed") from error


CHECKS = (
    Check("Processor", _processor, REINSTALL),
    Check("GPU", _gpu, "For an NVIDIA GPU, install its driver and a CUDA build of torch.", False),
    Check("Kernels", _kernels, f"Delete Boxwright's cache folder. If that fails: {REINSTALL}"),
    Check("Weights", _weights, REINSTALL),
    Check("Folders", _folders, "Make them writable, or set XDG_DATA_HOME and XDG_CACHE_HOME."),
    Check(
        "Window",
        _opengl,
        f"It needs a display and OpenGL 2.1. On Debian or Ubuntu: apt install {QT_LIBRARIES}",
        False,
    ),
    Check(
        "Fitting", _fitting, "On Debian or Ubuntu: apt install libgl1 libegl1 libusb-1.0-0 libgomp1"
    ),
    Check("Clusters", _cluster, "For --cluster: pip install ray", False),
)


def doctor() -> None:
    """Check the devices, the kernels and OpenGL, and say how to mend what is missing."""
    python, system = platform.python_version(), platform.platform(terse=True)
    console.say(f"Boxwright {version('boxwright')}, Python {python}, {system}")
    worker, is_well = Worker(), True
    for check in CHECKS:
        worker = worker if worker.is_alive else Worker()  # Qt ends a process that lacks a library
        try:
            console.say(f"ok       {check.title:10} {worker.run(check.look)}")
        except BoxwrightError as error:
            is_well &= not check.is_needed
            console.say(f"{'FAILED' if check.is_needed else 'missing':8} {check.title:10} {error}")
            console.say(f"{'':19} {check.remedy}")
    worker.stop()
    raise typer.Exit(0 if is_well else 1)
