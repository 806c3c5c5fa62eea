"""Things described as a few soft blocks, to be turned into points later and all at once.

A shape has its back at x = 0, faces +x, is centred on y = 0 and stands on z = 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from boxwright_core.arrays import Floats
from boxwright_core.synth.geometry import Pose, Span, span
from boxwright_core.synth.palette import WHITE, Color
from boxwright_core.synth.vocabulary import PARTS, Label, Part

MAX_DENSITY = 3000  # the most points that are ever asked of a square metre


class Block(NamedTuple):
    """A box that can be rounded, tapered and sheared. All numbers, so that blocks stack."""

    x0: float
    x1: float
    y0: float
    y1: float
    z0: float
    z1: float
    edge: float  # radius of the edges
    oval: float  # in plan, 0 is a rectangle and 1 an ellipse
    taper: float  # how much narrower the foot is than the top, as a fraction
    lean: float  # metres forward for each metre up
    yaw: float  # about the block's own centre
    lumps: float  # height of the creases in soft things
    lid: float  # 0 leaves the top open
    front: float  # 0 leaves the front open, for doors to close
    facing: float  # -1 for a surface that is seen from inside
    part: float
    red: float
    green: float
    blue: float


class Sheet(NamedTuple):
    """A surface that is already points, in random order: a mesh or a piece of cloth."""

    points: Floats  # (3, N)
    normals: Floats  # (3, N)
    area: float
    part: int


@dataclass(slots=True)
class Shape:
    """One object, or with children a group of them. Its size is the room that it needs."""

    label: Label | None
    depth: float
    width: float
    height: float
    color: Color = WHITE
    kind: str | None = None  # which of the library's meshes may stand in for it
    glare: float = 0.0  # from 0 to 1: how badly glass or gloss spoils its scan
    blocks: list[Block] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    children: list["Placed"] = field(default_factory=list)
    wall_cuts: list[tuple[Span, Span]] = field(default_factory=list)  # y and z of wall replaced

    @property
    def xs(self) -> Span:
        return 0.0, self.depth

    @property
    def ys(self) -> Span:
        return span(self.width)

    @property
    def zs(self) -> Span:
        return 0.0, self.height

    def block(
        self, part: Part, x: Span, y: Span, z: Span, *,
        edge: float = 0.012, oval: float = 0.0, taper: float = 0.0, lean: float = 0.0,
        yaw: float = 0.0, lumps: float = 0.0, lid: bool = True, front: bool = True,
        inside: bool = False, color: Color | None = None,
    ) -> None:  # fmt: skip
        form = edge, oval, taper, lean, yaw, lumps, lid, front, -1 if inside else 1
        self.blocks.append(Block(*x, *y, *z, *form, PARTS.index(part), *(color or self.color)))

    def vessel(
        self, x: Span, y: Span, z: Span, *, oval: float, taper: float, part: Part = "basin"
    ) -> None:
        """An open container, with an outside and an inside."""
        self.block(part, x, y, z, oval=oval, taper=taper, lid=False)
        inner = (x[0] + 0.02, x[1] - 0.02), (y[0] + 0.02, y[1] - 0.02), (z[0] + 0.02, z[1])
        self.block(part, *inner, oval=oval, taper=taper, lid=False, inside=True)

    def surround(self, part: Part, hole_x: Span, hole_y: Span, z: Span) -> None:
        """A slab over the whole footprint, but for a hole."""
        self.block(part, self.xs, (self.ys[0], hole_y[0]), z)
        self.block(part, self.xs, (hole_y[1], self.ys[1]), z)
        self.block(part, (0, hole_x[0]), hole_y, z)
        self.block(part, (hole_x[1], self.depth), hole_y, z)

    def legs(self, top: float, thickness: float, inset: float, color: Color | None = None) -> None:
        inset += thickness / 2
        for x in (inset, self.depth - inset):
            for y in span(self.width - 2 * inset):
                self.block("leg", span(thickness, x), span(thickness, y), (0, top), color=color)

    def hide_wall(self) -> None:
        self.wall_cuts.append((self.ys, self.zs))

    def add(self, child: "Shape", x: float = 0.0, y: float = 0.0, z: float = 0.0) -> None:
        """Attach a child that faces the same way, by the middle of its back."""
        self.children.append(Placed(child, Pose(x, y, z)))
        if x < 0.1:
            self.wall_cuts += child.cuts_at(y, z)

    def add_turned(self, child: "Shape", centre: Pose) -> None:
        """Attach a child by the middle of its footprint."""
        self.children.append(Placed(child, child.centred(centre)))

    def centred(self, centre: Pose) -> Pose:
        return centre.then(Pose(-self.depth / 2))

    def cuts_at(self, y: float, z: float) -> list[tuple[Span, Span]]:
        return [((y0 + y, y1 + y), (z0 + z, z1 + z)) for (y0, y1), (z0, z1) in self.wall_cuts]

    def flatten(self, pose: Pose) -> Iterator["Placed"]:
        if self.blocks or self.sheets:
            yield Placed(self, pose)
        for child, local in self.children:
            yield from child.flatten(pose.then(local))


class Placed(NamedTuple):
    shape: Shape
    pose: Pose


def side_by_side(*shapes: Shape, gap: float = 0.0) -> Shape:
    width = sum(shape.width for shape in shapes) + gap * (len(shapes) - 1)
    depth, height = max(shape.depth for shape in shapes), max(shape.height for shape in shapes)
    row = Shape(None, depth, width, height)
    start = -width / 2
    for shape in shapes:
        row.add(shape, y=start + shape.width / 2)
        start += shape.width + gap
    return row
