"""The index holds integer-coded baskets in memory: the items of each basket, and the baskets of each item."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints, allocate, offsets_of
from relmine.mining.bitmap.bits import prefetch
from relmine.mining.counter import Census
from relmine.mining.jit import compiled, helper, inlined
from relmine.mining.threads import CORES, cut_evenly, in_parallel

# A block of baskets is sorted by itself, within the processor's cache.
_BLOCK_LINES = 1 << 18


class Index(NamedTuple):
    """Basket b holds `items[starts[b]:ends[b]]`, rising. Item i is in `holders[offsets[i]:offsets[i + 1]]`, rising."""

    starts: Ints
    ends: Ints
    items: Ints
    offsets: Ints
    holders: Ints


def build_index(
    starts: Ints, ends: Ints, codes: Ints, code_count: int, products: range
) -> tuple[Index, Census, Ints]:
    """Index the baskets, and return the index, its census and each basket's number of products.

    Basket b has the lines `codes[starts[b]:ends[b]]`, which may repeat or be negative. `ends` and `codes` are overwritten.
    """
    block_count = 1 + len(codes) // max(_BLOCK_LINES, 8 * code_count)
    if len(codes) > 50_000:
        block_count += -block_count % CORES
    blocks = cut_evenly(len(starts), block_count)
    counts = np.zeros((len(blocks), code_count), np.int64)
    numbers = range(len(blocks))
    sizes = allocate(len(starts), np.int32)

    def count_block(number: int) -> Census:
        start, stop = blocks[number]
        last_holder = np.full(code_count, -1, np.int32)
        _drop_repeats(
            starts,
            ends,
            codes,
            products.start,
            products.stop,
            counts[number],
            sizes,
            last_holder,
            start,
            stop,
        )
        return Census(counts[number], np.bincount(sizes[start:stop], minlength=1))

    census = Census.sum(in_parallel(count_block, numbers))
    offsets = offsets_of(census.counts)
    index = Index(starts, ends, codes, offsets, allocate(offsets[-1], np.int32))
    counts = np.ascontiguousarray(counts[:, census.code])
    places = offsets[:-1] + np.cumsum(counts, axis=0) - counts
    rank = census.rank
    in_parallel(
        lambda n: _transpose(index, rank, places[n], places[n].astype(np.uint64), *blocks[n]), numbers
    )
    return index, census, sizes


@inlined
def look_ahead(holders: Ints, ends: Ints, items: Ints, at: int) -> None:
    """Prefetch the baskets that follow `holders[at]`, since an item's baskets lie far apart in memory."""
    last = len(holders) - 1
    prefetch(ends, holders[np.uint64(min(at + 24, last))])
    end = ends[np.uint32(holders[np.uint64(min(at + 10, last))])]
    prefetch(items, end - 1)
    prefetch(items, end - 16)


@helper
def first_from(values: Ints, low: int, high: int, wanted: int) -> int:
    """Return the first position in the sorted `values[low:high]` whose value is at least `wanted`, or else `high`."""
    if low < high and values[low] >= wanted:
        return low
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _drop_repeats(
    starts: Ints,
    ends: Ints,
    codes: Ints,
    low: int,
    high: int,
    counts: Ints,
    sizes: Ints,
    last_holder: Ints,
    start: int,
    stop: int,
) -> None:
    """Move the distinct codes of the baskets `start:stop` to each basket's front, and shorten `ends` to match.

    `counts` gains each code's number of baskets, and `sizes` gets each basket's number of codes in `low:high`.
    """
    for basket in range(start, stop):
        end = np.uint64(starts[basket])
        size = 0
        for at in range(end, np.uint64(ends[basket])):
            code = codes[at]
            if code >= 0 and last_holder[np.uint32(code)] != basket:
                last_holder[np.uint32(code)] = basket
                codes[end] = code
                counts[np.uint32(code)] += 1
                end += np.uint64(1)
                size += low <= code < high
        ends[basket] = end
        sizes[basket] = size


@compiled
def _transpose(index: Index, rank: Ints, places: Ints, filled: Ints, start: int, stop: int) -> None:
    """List the baskets `start:stop` in `holders`, item i's from `places[i]` on, and rewrite each as its rising ranks.

    `filled` starts as a copy of `places`.
    """
    starts, ends, items, _, holders = index
    for basket in range(start, stop):
        for at in range(np.uint64(starts[basket]), np.uint64(ends[basket])):
            item = np.uint32(rank[np.uint32(items[at])])
            holders[filled[item]] = basket
            filled[item] += np.uint64(1)
        ends[basket] = starts[basket]
    for later in range(len(places)):
        for at in range(np.uint64(places[later]), filled[later]):
            holder = np.uint32(holders[at])
            items[np.uint64(ends[holder])] = later
            ends[holder] += 1
