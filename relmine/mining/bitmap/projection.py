"""An item's projection is a bitmap over only the baskets that hold it, with a row for each later item, or partner."""

from itertools import product
from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints, allocate, offsets_of
from relmine.mining.bitmap.bits import BLOCK
from relmine.mining.bitmap.index import Index, first_from, look_ahead
from relmine.mining.jit import compiled
from relmine.mining.threads import Span, cut_evenly, in_parallel, weighted_ranges
from relmine.observer import Observer

_BLOCK_LINES = 1 << 20
# In a smaller block, finding each first item's place would cost more than the cache saves.
_LINES_PER_FIRST = 2000


class Projections(NamedTuple):
    """Row r of first item f is `bits[starts[f] + r * widths[f]:][:widths[f]]`; bit j is f's j-th holder."""

    starts: Ints
    widths: Ints
    bits: Ints


class Partners(NamedTuple):
    """First item f is `firsts[f]`, and its partners are `items[starts[f]:stops[f]]`, all after it."""

    firsts: Ints
    starts: Ints
    stops: Ints
    items: Ints

    def widths(self, index: Index) -> Ints:
        words = (index.offsets[self.firsts + 1] - index.offsets[self.firsts] + 63) >> 6
        return np.where(2 * words < BLOCK, words, -(-words // BLOCK) * BLOCK)

    def words(self, index: Index) -> Ints:
        return self.widths(index) * (self.stops - self.starts)

    def batches(self, index: Index, most_bytes: int) -> list[tuple[int, int]]:
        """Return ranges of first items whose projections fit in memory together."""
        words = self.words(index)
        return weighted_ranges(words, 1 + int(8 * words.sum()) // most_bytes)


def project(index: Index, partners: Partners, start: int, stop: int, observer: Observer) -> Projections:
    """Build the projections of the first items `start:stop`."""
    words = partners.words(index)
    widths = partners.widths(index)
    words[:start] = words[stop:] = 0
    starts = offsets_of(words)
    projections = Projections(starts, widths, allocate(starts[-1], np.uint64))
    steps = np.where(words > 0, widths * 64 * 20, 0)
    # Every first item visits a block of baskets while that block is still in the processor's cache.
    block_lines = max(_BLOCK_LINES, _LINES_PER_FIRST * (stop - start))
    blocks = cut_evenly(len(index.ends), 1 + len(index.items) // block_lines)
    pieces = list(product(blocks, weighted_ranges(steps // len(blocks))))

    def fill(piece: tuple[Span, Span]) -> None:
        # One word for every item spares the inner loop a test; only the partners' words are read and cleared.
        _fill(index, partners, projections, np.zeros(len(index.offsets), np.uint64), *piece)

    in_parallel(fill, pieces, observer)
    return projections


@compiled
def _fill(
    index: Index, partners: Partners, projections: Projections, word_of: Ints, baskets: Span, firsts: Span
) -> None:
    """For the range `firsts` of first items, write the words of `projections.bits` that begin in the range `baskets`."""
    _, ends, items, offsets, holders = index
    for f in range(firsts[0], firsts[1]):
        if projections.starts[f] == projections.starts[f + 1]:
            continue
        first = partners.firsts[f]
        width = projections.widths[f]
        bits = projections.bits
        origin = projections.starts[f]
        wanted = partners.items[partners.starts[f] : partners.stops[f]]
        for partner in wanted:
            word_of[partner] = 0
        own = holders[offsets[first] : offsets[first + 1]]
        low = (first_from(own, 0, len(own), baskets[0]) + 63) >> 6
        high = (first_from(own, 0, len(own), baskets[1]) + 63) >> 6
        for word in range(low, width if baskets[1] == len(ends) else high):
            base = offsets[first] + 64 * word
            for bit in range(min(64, offsets[first + 1] - base)):
                look_ahead(holders, ends, items, base + bit)
                mask = np.uint64(1) << np.uint64(bit)
                at = np.uint64(ends[np.uint32(holders[base + bit])] - 1)
                while items[at] != first:
                    word_of[np.uint32(items[at])] |= mask
                    at -= np.uint64(1)
            for row in range(len(wanted)):
                item = np.uint32(wanted[row])
                bits[np.uint64(origin + row * width + word)] = word_of[item]
                word_of[item] = 0
