"""Integer-coded baskets in memory: the items of each basket, and the baskets of each item."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints, allocate, offsets_of
from relmine.mining.counter import Census
from relmine.mining.jit import compiled
from relmine.mining.threads import CORES, in_parallel, weighted_ranges

# A block of baskets is sorted by itself, within the processor's cache.
_BLOCK_LINES = 1 << 18


class Index(NamedTuple):
    """Basket b holds `items[starts[b]:ends[b]]`, rising. Item i is in `holders[offsets[i]:offsets[i + 1]]`, rising."""

    starts: Ints
    ends: Ints
    items: Ints
    offsets: Ints
    holders: Ints


def build_index(starts: Ints, codes: Ints, code_count: int, products: range) -> tuple[Index, Census]:
    """From the codes of each basket's lines, which may repeat or be negative. Overwrites `codes`."""
    baskets = len(starts) - 1
    ends, sizes = allocate(baskets, np.int64), allocate(baskets, np.int32)
    block_count = 1 + len(codes) // max(_BLOCK_LINES, 8 * code_count)
    blocks = weighted_ranges(np.diff(starts), max(block_count, CORES if len(codes) > 50_000 else 1)) or [
        (0, 0)
    ]
    counts = np.zeros((len(blocks), code_count), np.int64)
    numbers = range(len(blocks))
    in_parallel(
        lambda n: _drop_repeats(
            starts, ends, codes, products.start, products.stop, counts[n], sizes, *blocks[n]
        ),
        numbers,
    )
    census = Census(counts.sum(axis=0), np.bincount(sizes, minlength=1))
    offsets = offsets_of(census.counts)
    index = Index(starts, ends, codes, offsets, allocate(offsets[-1], np.int32))
    counts = np.ascontiguousarray(counts[:, census.code])
    places = offsets[:-1] + np.cumsum(counts, axis=0) - counts
    rank = census.rank
    in_parallel(lambda n: _transpose(index, rank, places[n], *blocks[n]), numbers)
    return index, census


@compiled
def gather_runs(codes: Ints, lengths: Ints, owners: Ints, places: Ints, gathered: Ints) -> None:
    """Copies each run of codes to the place of the basket that owns it, and moves that place on."""
    at = 0
    for run in range(len(lengths)):
        place = places[owners[run]]
        for step in range(lengths[run]):
            gathered[place + step] = codes[at + step]
        at += lengths[run]
        places[owners[run]] = place + lengths[run]


@compiled
def _drop_repeats(
    starts: Ints,
    ends: Ints,
    codes: Ints,
    low: int,
    high: int,
    counts: Ints,
    sizes: Ints,
    start: int,
    stop: int,
) -> None:
    """Moves each basket's distinct codes to its front and counts them. Its size is its codes in `low:high`."""
    last_holder = np.full(len(counts), -1, np.int32)
    for basket in range(start, stop):
        end, size = starts[basket], 0
        for at in range(starts[basket], starts[basket + 1]):
            code = codes[at]
            if code >= 0 and last_holder[code] != basket:
                last_holder[code] = basket
                counts[code] += 1
                codes[end] = code
                end += 1
                size += low <= code < high
        ends[basket], sizes[basket] = end, size


@compiled
def _transpose(index: Index, rank: Ints, places: Ints, start: int, stop: int) -> None:
    """Lists each item's baskets from `places` on; reading those lists back leaves each basket sorted by rank."""
    starts, ends, items, _, holders = index
    filled = places.copy()
    for basket in range(start, stop):
        for at in range(starts[basket], ends[basket]):
            item = rank[items[at]]
            holders[filled[item]] = basket
            filled[item] += 1
        ends[basket] = starts[basket]
    for item in range(len(places)):
        for at in range(places[item], filled[item]):
            basket = holders[at]
            items[ends[basket]] = item
            ends[basket] += 1
