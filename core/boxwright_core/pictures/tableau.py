"""A stage as it is shown: its items, on their way along their links, and what is laid over it.

Everything is chosen by the kinds of items and of links, and never by a stage's name.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.boxes import Boxes
from boxwright_core.class_sets import class_colour
from boxwright_core.explaining.ancestry import Ancestry, lit_pairs
from boxwright_core.pictures.colours import BRIGHT, ON_CANVAS, plain
from boxwright_core.pictures.marks import Marks, box_lines, rings, threads
from boxwright_core.pictures.styling import CROWD, Key, Style, Styled, styled
from boxwright_core.trace import SCENE, Balls, ClassScores, Images, Links, Stage, Trace

TINTS = ("#56b4e9", "#00c896", "#ff8ad8", "#ffffff", "#8a86ff", "#f06a1e")
THREAD, TARGET = "#7fe3ff", "#f0e442"
MOST_RINGS, MOST_TRAILS, MOST_THREADS, MOST_FADING = 24, 1500, 1000, 4000
MOST_LOSERS, MOST_SCAN_DOTS = 200, 4000
LINK_WORDS = {"grouped": "Drawn from", "attends": "Attention on"}


@dataclass(frozen=True, eq=False)
class Showing:
    """In the working frame."""

    trace: Trace
    key: str
    overlays: tuple[str, ...] = ()
    styles: Mapping[str, Style] = field(default_factory=dict)
    ancestry: Ancestry | None = None
    target: Boxes | None = None
    """A missed object."""


class Tag(NamedTuple):
    place: Floats
    text: str
    color: str


class Motion(NamedTuple):
    start: Marks
    end: Marks
    stays: bool = True


class Tableau:
    def __init__(self, showing: Showing, scan: Floats) -> None:
        """`scan` is the points that links to `SCENE` count."""
        self._showing, self._scan = showing, scan
        self._dots, self._lines = list[Motion](), list[Motion]()
        self.stage = showing.trace[showing.key]
        others = [key for key in showing.overlays if key != showing.key]
        self.layers = [self._styled(key, TINTS[n % len(TINTS)]) for n, key in enumerate(others)]
        self.layers.append(self._styled(showing.key))
        self.legend = [layer.key for layer in reversed(self.layers)]
        is_crowd = isinstance(self.stage.items, Boxes) and len(self.layers[-1].rows) > CROWD
        if is_crowd and not self.legend[0].scale:
            self.legend.append(Key("Coloured by class; surer is brighter", None))
        self._add_setting()
        for layer in self.layers:
            if len(layer.rows):
                self._add(layer, moves=layer is self.layers[-1])
        self.tags = list(self._tags())

    def at(self, progress: float) -> tuple[Marks, Marks]:
        """The dots and the lines, from 0 where items set out to 1 where they arrive."""
        share = progress * progress * (3 - 2 * progress)
        dots, lines = (
            Marks.joined(
                m.end if share == 1 or m.start is m.end else m.start.towards(m.end, share)
                for m in motions
                if m.stays or share < 1
            )
            for motions in (self._dots, self._lines)
        )
        return dots, lines

    def _styled(self, key: str, tint: str | None = None) -> Styled:
        showing = self._showing
        strengths = showing.ancestry.strengths[key] if showing.ancestry else None
        return styled(showing.trace[key], showing.styles.get(key, Style()), strengths, tint)

    def _centers(self, key: str) -> Floats:
        if key == SCENE:
            return self._scan
        items = self._showing.trace[key].items
        assert not isinstance(items, ClassScores)
        return items.centers

    def _add_setting(self) -> None:
        ancestry, target = self._showing.ancestry, self._showing.target
        if ancestry is not None and len(rows := ancestry.scene_rows):
            self.legend.append(Key(f"Points that led to it: {len(rows):,}", BRIGHT))
            points = self._scan[rows[:: len(rows) // MOST_SCAN_DOTS + 1]]
            dots = Marks.dots(points, plain(BRIGHT, len(points)), 2.5).faded(0.45)
            self._dots.append(Motion(dots, dots))
        last = self._showing.trace.stages[-1]
        if isinstance(last.items, Boxes) and not last.links and last is not self.stage:
            lines = box_lines(last.items, plain(ON_CANVAS, len(last.items)), broken=True)
            self._lines.append(Motion(lines, lines))  # the box that a classifier was given
        if target is not None:
            self.legend.append(Key("The object asked about", TARGET))
            lines = box_lines(target, plain(TARGET, 1), broken=True)
            self._lines.append(Motion(lines, lines))

    def _add(self, layer: Styled, *, moves: bool) -> None:
        stage, first = layer.stage, (len(self._dots), len(self._lines))
        if isinstance(stage.items, Boxes):
            self._add_boxes(layer, stage.items[layer.rows])
        else:
            self._add_points(layer)
        if moves:
            for links in stage.links:
                self._add_source(layer, links)
            return
        for motions, start in zip((self._dots, self._lines), first, strict=True):
            motions[start:] = [Motion(motion.end, motion.end) for motion in motions[start:]]

    def _origins(self, layer: Styled) -> Iterator[tuple[Links, Ints, Ints]]:
        """For each link that brings items from somewhere: places in `rows`, and their sources."""
        for links in layer.stage.links:
            if links.kind in ("moved", "picked"):
                sources = np.full(len(layer.stage.items), -1)
                sources[links.pairs[:, 0]] = links.pairs[:, 1]
                places = np.flatnonzero(sources[layer.rows] >= 0)
                yield links, places, sources[layer.rows[places]]

    def _add_points(self, layer: Styled) -> None:
        items, colors, ends = layer.stage.items, layer.colors, self._centers(layer.stage.key)
        starts = (ends := ends[layer.rows]).copy()
        size = float(np.interp(np.log10(len(ends)), [2, 3, 4.5], [7, 4.5, 2.5]))
        has_moved = False
        for links, places, sources in self._origins(layer):
            if links.kind == "moved":
                has_moved, starts[places] = True, self._centers(links.source)[sources]
        dots = Marks.dots(ends, colors, size)
        before = Marks.dots(starts, colors, size) if has_moved else dots.faded(0)
        self._dots.append(Motion(before, dots))
        if has_moved:
            starts, stops, shades = (part[-MOST_TRAILS:] for part in (starts, ends, colors))
            short, whole = (threads(starts, to, shades, (0.15, 0.6)) for to in (starts, stops))
            self._lines.append(Motion(short, whole))
        if isinstance(items, Balls):
            self._add_rings(layer, np.broadcast_to(items.radius, len(items))[layer.rows], ends)
        if isinstance(items, Images):
            looked_at = self._centers(self._showing.trace.stages[-1].key).mean(axis=0)
            rays = threads(ends, (ends + looked_at) / 2, colors, (0.8, 0.05))
            self._lines.append(Motion(rays.faded(0), rays))

    def _add_rings(self, layer: Styled, radii: Floats, centers: Floats) -> None:
        """Round as many balls as do not meet, the most telling first, and with their members."""
        is_free, chosen = np.ones(len(centers), bool), list[int]()
        while is_free.any() and len(chosen) < MOST_RINGS:
            chosen.append(last := int(np.flatnonzero(is_free)[-1]))
            is_free &= np.hypot(*(centers - centers[last])[:, :2].T) > 1.1 * (radii + radii[last])
        colors = np.column_stack([layer.colors[chosen, :3], layer.colors[chosen, 3] ** 0.5])
        small, full = (rings(centers[chosen], radii[chosen] * r, colors) for r in (0, 1))
        self._lines.append(Motion(small, full))
        if layer is self.layers[-1] and not self._showing.ancestry:
            strengths = np.isin(np.arange(len(layer.stage.items)), layer.rows[chosen]) * 1.0
            for links in (links for links in layer.stage.links if links.kind == "grouped"):
                self._add_threads(layer, links, strengths, "Inside the ringed balls, from")

    def _add_boxes(self, layer: Styled, boxes: Boxes) -> None:
        centers, sizes, yaws = boxes.centers.copy(), 0 * boxes.sizes, boxes.yaws.copy()
        for links, places, sources in self._origins(layer):
            source = self._showing.trace[links.source].items if links.source != SCENE else None
            centers[places] = self._centers(links.source)[sources]
            if isinstance(source, Boxes):
                before = source[sources].facing_like(boxes[places])
                sizes[places], yaws[places] = before.sizes, before.yaws
                if self._showing.ancestry and links.kind == "moved" and layer is self.layers[-1]:
                    self._add_ghosts(before[layer.colors[places, 3] > 0.99], links)
        start = box_lines(boxes.changed(centers=centers, sizes=sizes, yaws=yaws), layer.colors)
        self._lines.append(Motion(start, box_lines(boxes, layer.colors)))

    def _add_ghosts(self, boxes: Boxes, links: Links) -> None:
        if len(boxes):
            lines = box_lines(boxes[:1], plain(ON_CANVAS, 1), broken=True)
            self._lines.append(Motion(lines, lines))
            title = self._showing.trace[links.source].title
            self.legend.append(Key(f"Before, in {title.lower()}", ON_CANVAS))

    def _add_source(self, layer: Styled, links: Links) -> None:
        """What the items were made of: it fades, but for what led to the item in question."""
        source = None if links.source == SCENE else self._showing.trace[links.source]
        if source and isinstance(source.items, Boxes):
            if links.kind == "grouped" and isinstance(layer.stage.items, Boxes):
                self._add_losers(layer, links, source)
        elif links.kind in LINK_WORDS and self._showing.ancestry:
            strengths = self._showing.ancestry.strengths[layer.stage.key]
            self._add_threads(layer, links, strengths * (strengths > 0.99), LINK_WORDS[links.kind])
        elif source and links.kind != "moved" and links is layer.stage.links[0]:
            before = self._styled(source.key)
            rows, colors = before.rows[-MOST_FADING:], before.colors[-MOST_FADING:]
            dots = Marks.dots(self._centers(source.key)[rows], colors, 5)
            self._dots.insert(0, Motion(dots, dots.faded(0), stays=False))

    def _add_losers(self, layer: Styled, links: Links, source: Stage) -> None:
        picked, winners, losers = layer.stage.link("picked"), layer.stage.items, source.items
        assert isinstance(winners, Boxes) and isinstance(losers, Boxes)
        pairs = links.pairs[np.isin(links.pairs[:, 0], layer.rows)]
        if picked is None or picked.source != source.key or len(pairs) == 0:
            return
        count, pairs = len(pairs), pairs[np.argsort(-losers.scores[pairs[:, 1]])[:MOST_LOSERS]]
        winners = winners[pairs[:, 0]]
        losers = losers[pairs[:, 1]].facing_like(winners)
        start = box_lines(losers, plain(ON_CANVAS, len(pairs)))
        if self._showing.ancestry:
            self._lines.insert(0, Motion(start.faded(0.6), start.faded(0.2)))
            self.legend.append(Key(f"Suppressed by it: {count:,}", ON_CANVAS))
        else:
            end = box_lines(winners, plain(ON_CANVAS, len(pairs))).faded(0)
            self._lines.insert(0, Motion(start.faded(0.45), end, stays=False))

    def _add_threads(self, layer: Styled, links: Links, strengths: Floats, words: str) -> None:
        pairs, flows = lit_pairs(links, strengths)
        if 0 < len(pairs) <= MOST_THREADS:
            starts, colors = self._centers(links.source)[pairs[:, 1]], plain(THREAD, len(pairs))
            colors[:, 3] = flows**0.7
            lines = threads(
                starts, self._centers(layer.stage.key)[pairs[:, 0]], colors, (0.7, 0.25)
            )
            dots = Marks.dots(starts, colors, 4 + 6 * flows if links.weights is not None else 3.5)
            self._lines.insert(0, Motion(lines.faded(0), lines))
            self._dots.insert(0, Motion(dots, dots))
            source = (
                "the scan" if links.source == SCENE else self._showing.trace[links.source].title
            )
            self.legend.append(Key(f"{words} {source.lower()}", THREAD))

    def _tags(self) -> Iterator[Tag]:
        layer, items = self.layers[-1], self.stage.items
        rows = layer.rows[layer.colors[:, 3] > 0.99][::-1].tolist()
        if isinstance(items, Boxes) and len(rows) <= CROWD and len(items) <= 20 * CROWD:
            for row in rows:
                top = items.centers[row] + items.sizes[row] * [0, 0, 0.5]
                label = items.labels[row]
                yield Tag(top, f"{label} {items.scores[row]:.0%}", class_colour(label))
        if isinstance(items, Images) and len(items) <= 20:
            yield from (Tag(items.centers[row], f"view {row}", ON_CANVAS) for row in rows)
