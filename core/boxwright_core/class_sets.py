"""The classes of public data sets, in their own order and spelling, and their colours."""

import colorsys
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
COLOURED_APART = (
    (*SCANNET, "dresser", "nightstand"),
    ("pedestrian", "car", "cyclist"),
    ("seat", "back", "leg", "arm", "top", "body", "panel", "frame", "shelf", "contents", "handle"),
)


def class_rgb(name: str) -> tuple[float, float, float]:
    """The same for a class wherever it appears. Golden-ratio steps keep the common ones apart."""
    key = class_key(name)
    if key == OTHER:
        return (0.55, 0.58, 0.62)
    known = next((names for names in COLOURED_APART if key in names), None)
    index = known.index(key) if known else zlib.crc32(key.encode()) % 1000
    hue = (0.08 + index * 0.618034) % 1
    paler_if_blue = 1 - 0.4 * max(0, 1 - abs(hue - 0.68) / 0.12)  # full blue is too dark to read
    return colorsys.hsv_to_rgb(hue, (0.75, 0.5)[index // 8 % 2] * paler_if_blue, 1.0)
