"""The classes of public data sets, in their own order and spelling, and their colours."""

import zlib

from boxwright_core.boxes import class_key

SCANNET_BY_NYU40_ID = {
    3: "cabinet",
    4: "bed",
    5: "chair",
    6: "sofa",
    7: "table",
    8: "door",
    9: "window",
    10: "bookshelf",
    11: "picture",
    12: "counter",
    14: "desk",
    16: "curtain",
    24: "refrigerator",
    28: "showercurtrain",
    33: "toilet",
    34: "sink",
    36: "bathtub",
    39: "garbagebin",
}
SCANNET = tuple(SCANNET_BY_NYU40_ID.values())
SUNRGBD = (
    "bed",
    "table",
    "sofa",
    "chair",
    "toilet",
    "desk",
    "dresser",
    "night_stand",
    "bookshelf",
    "bathtub",
)
# fmt: off
MODELNET40 = (
    "airplane", "bathtub", "bed", "bench", "bookshelf", "bottle", "bowl", "car", "chair", "cone",
    "cup", "curtain", "desk", "door", "dresser", "flower_pot", "glass_box", "guitar", "keyboard",
    "lamp", "laptop", "mantel", "monitor", "night_stand", "person", "piano", "plant", "radio",
    "range_hood", "sink", "sofa", "stairs", "stool", "table", "tent", "toilet", "tv_stand", "vase",
    "wardrobe", "xbox",
)
S3DIS = (
    "ceiling", "floor", "wall", "beam", "column", "window", "door", "table", "chair", "sofa",
    "bookcase", "board", "clutter",
)
_SHAPENET_PART_COUNTS = {
    "Airplane": 4, "Bag": 2, "Cap": 2, "Car": 4, "Chair": 4, "Earphone": 3, "Guitar": 3, "Knife": 2,
    "Lamp": 4, "Laptop": 2, "Motorbike": 6, "Mug": 2, "Pistol": 3, "Rocket": 3, "Skateboard": 3,
    "Table": 3,
}
# fmt: on
SHAPENET_PARTS = tuple(
    f"{kind} {part + 1}" for kind, count in _SHAPENET_PART_COUNTS.items() for part in range(count)
)
SHAPENET_PARTS_OF = {
    kind: tuple(index for index, name in enumerate(SHAPENET_PARTS) if name.split()[0] == kind)
    for kind in _SHAPENET_PART_COUNTS
}
OTHER = "other"
"""The class of points that lie on no object."""
PALETTE = (
    "#e69f00", "#56b4e9", "#f0e442", "#00b584", "#cc79a7", "#f06a1e",
    "#8a86ff", "#ffffff", "#99f0e0", "#ffc2d0", "#a39a2a", "#2a8fd8",
    "#a5ff87", "#ff4b78", "#c3785a", "#ffffb4", "#ff96ff", "#96a578", "#4ba52d", "#0f9696",
)  # fmt: skip
"""Okabe and Ito's colours for colour-blind eyes, brightened for a dark ground, and some more."""
# Road users stand out from the blues and greens of a sweep that is coloured by height.
FIXED_COLOURS = {OTHER: "#6f7783", "car": "#f06a1e", "pedestrian": "#ffc2d0", "cyclist": "#ffffff"}
COLOURED_APART = (
    ("cabinet", "chair", "table", "sofa", "bed", "door", "window", "desk", "sink", "toilet",
     "garbagebin", "bookshelf", "picture", "curtain", "bathtub", "counter", "refrigerator",
     "dresser", "showercurtrain", "nightstand"),
    ("seat", "back", "leg", "arm", "top", "body", "panel", "frame", "shelf", "contents", "handle",
     "mattress", "pillow", "cloth", "basin", "tap"),
)  # fmt: skip


def class_colour(name: str) -> str:
    """The same for a class wherever it appears, and different for those that often meet."""
    key = class_key(name)
    if key in FIXED_COLOURS:
        return FIXED_COLOURS[key]
    known = next((names for names in COLOURED_APART if key in names), None)
    return PALETTE[(known.index(key) if known else zlib.crc32(key.encode())) % len(PALETTE)]


def as_rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour.removeprefix("#")))
