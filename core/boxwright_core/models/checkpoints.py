"""Opening the files that other people's code wrote, without running anything in them."""

import argparse
import hashlib
import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from boxwright_core.errors import BoxwrightError, Unsettled
from boxwright_core.models.downloads import PUBLISHED
from boxwright_core.models.family import Checkpoint, Weights
from boxwright_core.models.table import MODELS, Model

HEADINGS = {"anticlockwise": 1, "clockwise": -1}
STATE_KEYS = ("model_state_dict", "state_dict", "model")
_SCALAR = np.float64(0).__reduce__()[0]
PLAIN_DATA: list[Any] = [
    argparse.Namespace,
    _SCALAR,
    (_SCALAR, "numpy.core.multiarray.scalar"),  # as NumPy 1 named it
    np.dtype,
    *(type(np.dtype(kind)) for kind in ("f4", "f8", "i4", "i8")),
]


def import_checkpoint(path: Path, heading: object = None) -> Weights:
    """The model is told from the keys, and its size from the shapes."""
    if heading is not None and heading not in HEADINGS:
        raise BoxwrightError(f"the heading is {' or '.join(HEADINGS)}, not {heading!r}")
    contents = _load(path)
    state = next((contents[key] for key in STATE_KEYS if key in contents), contents)
    tensors = {
        str(key).removeprefix("module."): value
        for key, value in state.items()
        if isinstance(value, torch.Tensor)
    }

    def yaw_per_heading() -> int:
        return HEADINGS[str(heading or _settled_heading(path, contents))]

    model = _recognise(list(tensors))
    convert = model.family().import_checkpoint
    assert convert is not None
    try:
        return convert(Checkpoint(tensors, contents, yaw_per_heading))
    except KeyError as error:
        raise BoxwrightError(f"it looks like {model.title}, but lacks {error.args[0]}") from error


def _load(path: Path) -> Mapping[str, Any]:
    try:
        with torch.serialization.safe_globals(PLAIN_DATA):
            contents = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise BoxwrightError("it is not a checkpoint of only tensors and plain data") from error
    if not isinstance(contents, Mapping):
        raise BoxwrightError("it holds no named tensors")
    return contents


def _recognise(keys: list[str]) -> Model:
    text = "\n".join(keys)
    for model in reversed(MODELS):
        if model.mark and re.search(model.mark, text, re.MULTILINE):
            return model
    raise BoxwrightError("its layers are those of no model that Boxwright has")


def _settled_heading(path: Path, contents: Mapping[str, Any]) -> str:
    """mmdetection3d turned clockwise until shortly before 1.0, so an earlier one says nothing."""
    meta = contents.get("meta") or {}
    if "mmengine_version" in meta or re.match("[1-9]", str(meta.get("mmdet3d_version"))):
        return "anticlockwise"
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    for entry in PUBLISHED:
        if entry.heading and digest.startswith(entry.checksum):
            return entry.heading
    question = "it does not say which way its headings turn; mmdetection3d 0.x turned clockwise"
    raise Unsettled(question, "heading", tuple(HEADINGS))
