"""The names of classes and parts. Labels are indices into these."""

from typing import Literal, get_args

Label = Literal[
    "cabinet", "bed", "chair", "sofa", "table", "door", "window", "bookshelf", "picture",
    "counter", "desk", "curtain", "refrigerator", "showercurtrain", "toilet", "sink", "bathtub",
    "garbagebin", "dresser", "night_stand",
]  # fmt: skip
Part = Literal[
    "seat", "back", "leg", "arm", "top", "body", "panel", "frame", "shelf", "contents", "handle",
    "mattress", "pillow", "cloth", "basin", "tap",
]  # fmt: skip

CLASSES: tuple[str, ...] = get_args(Label)
PARTS: tuple[str, ...] = get_args(Part)
UNLABELLED = -1
