"""The classes of public data sets, in their own order and spelling."""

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
