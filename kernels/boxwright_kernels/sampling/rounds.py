"""Finding dozens of exact picks at once, with one block of a GPU.

A bucket's farthest point, its tip, is sure to be picked at its present distance if no bucket with
a farther tip comes within that distance of it. Each round takes all such tips.
"""

from typing import Any

from boxwright_kernels.language import (
    FLOAT_MAX,
    INT_MAX,
    Float,
    Int,
    Vec3,
    func,
    lowest_bit,
    ti,
)
from boxwright_kernels.sampling.buckets import distance_bits, distance_to_bounds

BUCKETS = 1024  # and as many threads
CONTENDING = 0.85  # of the greatest squared distance; lower tips are seldom sure
WORDS = 2  # of a mask, in which each bit stands for one of a round's picks
MOST_A_ROUND = 32 * WORDS
AT_ONCE = 4  # points loaded before any is stored, so that their waits overlap
LOW, HIGH, TIP = range(3)
TOUCHED, FARTHEST, CONTENDERS, SETTLED, TAKEN = range(5)
Rank: Any = ti.types.vector(2, Int)  # a distance and an index
Mask: Any = ti.types.vector(WORDS, Int)
block: Any = ti.simt.block


@func
def outranks(first: Rank, second: Rank) -> Int:
    is_ahead = (first[0] > second[0]) | ((first[0] == second[0]) & (first[1] < second[1]))
    return ti.select(is_ahead, 1, 0)


@ti.data_oriented
class Search:
    """Made inside a kernel. In each method, `b` is the cloud and `own` the thread and its bucket.

    All threads make equal trips round every loop that has a barrier.
    """

    def __init__(self, points: Any, ordered: Any, ranks: Any, corners: Any, found: Any) -> None:
        self.points, self.ordered, self.ranks = points, ordered, ranks
        self.corners, self.found = corners, found
        self.tips = block.SharedArray((BUCKETS, 2), Int)
        self.listed = block.SharedArray((BUCKETS,), Int)  # the touched buckets, or the contenders
        self.masks = block.SharedArray((BUCKETS, WORDS), Int)
        self.blocked = block.SharedArray((BUCKETS,), Int)
        self.fresh = block.SharedArray((MOST_A_ROUND, 3), Float)  # the last round's picks
        self.reaches = block.SharedArray((MOST_A_ROUND,), Int)  # and their distances
        self.tally = block.SharedArray((5,), Int)

    @func
    def run(self, b: Int, own: Int, wanted: Int) -> None:
        """Fill `found` until it holds the first `wanted` picks, or no point is left."""
        low, high = Vec3(FLOAT_MAX), Vec3(-FLOAT_MAX)
        for member in range(self.ranks.shape[1] // BUCKETS):
            place = member * BUCKETS + own
            point, alive = self.ordered[b, place], self.ranks[b, place][0] > 0
            low = ti.select(alive, ti.min(low, point), low)
            high = ti.select(alive, ti.max(high, point), high)
        self.corners[b, own, LOW], self.corners[b, own, HIGH] = low, high
        self.tips[own, 0], self.tips[own, 1] = ti.select(low.x <= high.x, INT_MAX, 0), 0
        if own == 0:
            self._take(self.points[b, 0], Rank(INT_MAX, 0), b, 0, 0)
            self.tally[TOUCHED] = 0
        block.sync()

        count, new = 1, 1
        while new > 0:
            self._lower_buckets(b, own, low, high, new)
            contenders = self._list_contenders(b, own, count, wanted)
            new = self._take_sure_tips(b, own, contenders, count)
            count += new
        self.found[b, 0] = Rank(count, 0)

    @func
    def _lower_buckets(self, b: Int, own: Int, low: Vec3, high: Vec3, new: Int) -> None:
        """Those that the new picks can change go to the first threads, so that few warps work."""
        mask, largest = Mask(0), self.tips[own, 0]
        for word in ti.static(range(WORDS)):
            for slot in range(32 * word, ti.min(32 * word + 32, new)):
                apart = distance_to_bounds(self._fresh(slot), low, high)
                mask[word] |= ti.select(apart < ti.min(self.reaches[slot], largest), 1, 0) << (
                    slot & 31
                )
        if mask.any():
            entry = ti.atomic_add(self.tally[TOUCHED], 1)
            self.listed[entry] = own
            for word in ti.static(range(WORDS)):
                self.masks[entry, word] = mask[word]
        self.tally[FARTHEST], self.tally[CONTENDERS], self.tally[SETTLED] = 0, 0, 0
        block.sync()
        if own < self.tally[TOUCHED]:
            bucket = self.listed[own]
            tip = self._lower(
                b, bucket, Mask([self.masks[own, w] for w in ti.static(range(WORDS))])
            )
            self.tips[bucket, 0], self.tips[bucket, 1] = tip
            self.corners[b, bucket, TIP] = self.points[b, tip[1]]
        block.sync()

    @func
    def _lower(self, b: Int, bucket: Int, mask: Mask) -> Rank:
        """Lower one bucket's distances by the picks in `mask`, and give its new tip."""
        tip = Rank(0)
        for chunk in range(self.ranks.shape[1] // (BUCKETS * AT_ONCE)):
            first = chunk * AT_ONCE * BUCKETS + bucket
            places = ti.Vector([first + i * BUCKETS for i in ti.static(range(AT_ONCE))])
            xyz = ti.Matrix.rows([self.ordered[b, places[i]] for i in ti.static(range(AT_ONCE))])
            held = ti.Matrix.rows([self.ranks[b, places[i]] for i in ti.static(range(AT_ONCE))])
            for word in ti.static(range(WORDS)):
                left = mask[word]
                while left:
                    slot = 32 * word + lowest_bit(left)
                    point, reach = self._fresh(slot), self.reaches[slot]
                    left &= left - 1
                    for i in ti.static(range(AT_ONCE)):
                        # A point beyond the pick's reach may yet be picked before it.
                        apart = distance_bits(xyz[i, :] - point)
                        held[i, 0] = ti.min(held[i, 0], ti.select(apart < reach, apart, INT_MAX))
            for i in ti.static(range(AT_ONCE)):
                self.ranks[b, places[i]][0] = held[i, 0]
                tip = ti.select(outranks(held[i, :], tip), held[i, :], tip)
        return tip

    @func
    def _list_contenders(self, b: Int, own: Int, count: Int, wanted: Int) -> Int:
        """How many buckets have a tip among the farthest; none, once the search is over."""
        largest = self.tips[own, 0]
        if largest > self.tally[FARTHEST]:
            ti.atomic_max(self.tally[FARTHEST], largest)
        self.tally[TOUCHED], self.tally[TAKEN], self.blocked[own] = 0, 0, 0
        block.sync()
        farthest = self.tally[FARTHEST]
        if largest > 0 and ti.bit_cast(largest, Float) >= CONTENDING * ti.bit_cast(farthest, Float):
            self.listed[ti.atomic_add(self.tally[CONTENDERS], 1)] = own
        if count >= wanted:
            settled = 0  # no pick that is still to come can outrank these
            for trip in range((count + BUCKETS - 1) // BUCKETS):
                k = trip * BUCKETS + own
                is_settled = self.found[b, 1 + ti.min(k, count - 1)][0] > farthest
                settled += ti.select(k < count and is_settled, 1, 0)
            ti.atomic_add(self.tally[SETTLED], settled)
        block.sync()
        is_over = self.tally[SETTLED] >= wanted or count >= self.points.shape[1]
        return ti.select(is_over, 0, self.tally[CONTENDERS])

    @func
    def _take_sure_tips(self, b: Int, own: Int, contenders: Int, count: Int) -> Int:
        """Gives their number."""
        for trip in range((contenders * contenders + BUCKETS - 1) // BUCKETS):
            pair = ti.min(trip * BUCKETS + own, contenders * contenders - 1)
            ours, theirs = self.listed[pair // contenders], self.listed[pair % contenders]
            low, high = self.corners[b, theirs, LOW], self.corners[b, theirs, HIGH]
            is_near = distance_to_bounds(self.corners[b, ours, TIP], low, high) < self.tips[ours, 0]
            if is_near and outranks(self._tip(theirs), self._tip(ours)):
                self.blocked[ours] = 1
        block.sync()
        if own < contenders and not self.blocked[self.listed[own]]:
            bucket, slot = self.listed[own], ti.atomic_add(self.tally[TAKEN], 1)
            if slot < MOST_A_ROUND:
                self._take(self.corners[b, bucket, TIP], self._tip(bucket), b, slot, count)
        block.sync()
        return ti.min(self.tally[TAKEN], MOST_A_ROUND)

    @func
    def _take(self, point: Vec3, rank: Rank, b: Int, slot: Int, before: Int) -> None:
        for axis in ti.static(range(3)):
            self.fresh[slot, axis] = point[axis]
        self.reaches[slot], self.found[b, 1 + before + slot] = rank[0], rank

    @func
    def _fresh(self, slot: Int) -> Vec3:
        return Vec3(self.fresh[slot, 0], self.fresh[slot, 1], self.fresh[slot, 2])

    @func
    def _tip(self, bucket: Int) -> Rank:
        return Rank(self.tips[bucket, 0], self.tips[bucket, 1])
