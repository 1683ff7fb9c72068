"""One pass over the baskets adds up all that the tests need, in blocks of whole customers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from threading import Event
from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints, Singles
from relmine.mining.bitmap.visits import Visits
from relmine.mining.threads import cut_evenly, in_parallel
from relmine.observer import Observer
from relmine.significance import kernels, link_sums, segment_sums
from relmine.significance.context import ATTRIBUTES, GROUPS
from relmine.significance.fitting import Expectation
from relmine.significance.link_sums import Columns, Links

# The link sums are kept apart for other customers, for regulars, and for regulars with their own tastes fitted.
OTHERS, REGULARS, WITHIN_REGULARS = range(3)
REGULAR_BASKETS = 5
# A customer with more baskets counts as several, which bounds the memory of a block.
_MOST_BASKETS = 5000
_BLOCK_CELLS = 1 << 19
_FEWEST_IN_BLOCK = 1024
_MOST_IN_BLOCK = 4096
_PIECES = 8
Sums = list[Floats]


class Slots(NamedTuple):
    """A block has a row for each slot: first the products in these `columns`, then other items, then the `unions`."""

    of_item: Ints
    columns: Ints
    unions: list[Ints]
    total: int


class Segments(NamedTuple):
    """Each segment is a padded row of slots, and is compared with its `whole` without the group of factors `left_out`."""

    rows: Ints
    whole: Ints
    columns: Ints
    left_out: str


@dataclass(frozen=True)
class Block:
    visits: Visits
    sizes: Ints
    levels: Ints
    bounds: Ints
    is_regular: bool

    def marks(self, slot_of: Ints, slots: int) -> Ints:
        """Return a row for each basket, which is 1 in the slots of its items."""
        out = np.zeros((len(self.sizes), slots), np.uint8)
        kernels.mark(*self.visits[:3], slot_of, out.ravel(), slots, 1)
        return out

    def has(self, slots: Slots, baskets: Ints | slice) -> Ints:
        """Return a row for each slot, which is 1 for those of the chosen baskets that hold it."""
        visits = self.visits.where(baskets)
        out = np.zeros((slots.total, len(visits.starts)), np.uint8)
        kernels.mark(*visits[:3], slots.of_item, out.ravel(), 1, out.shape[1])
        for slot, members in enumerate(slots.unions, start=slots.total - len(slots.unions)):
            out[slot] = out[members].max(axis=0)
        return out

    def layers(
        self, expectation: Expectation, held: Ints, groups: tuple[str, ...]
    ) -> Iterator[tuple[int, Singles]]:
        """Yield the usual chances and then, for regulars under the full model, those with their own tastes."""
        chances = expectation.chances(self.sizes, self.levels, groups)
        yield REGULARS if self.is_regular else OTHERS, chances
        if self.is_regular and groups == GROUPS:
            kernels.fit_customers(held, self.sizes, self.bounds, chances)
            yield WITHIN_REGULARS, chances


def summed(
    expectation: Expectation,
    visits: Visits,
    zeros: Callable[[], Sums],
    add: Callable[[Block, Sums], None],
    observer: Observer,
) -> Sums:
    """Add every block to sums that start as `zeros`, on all cores."""
    spans = list(
        _spans(visits, int(np.clip(_BLOCK_CELLS // len(expectation.base), _FEWEST_IN_BLOCK, _MOST_IN_BLOCK)))
    )

    done = count(1)
    given_up = Event()

    def of_piece(first: int) -> Sums:
        sums = zeros()
        for baskets, customers, is_regular in spans[first::_PIECES]:
            if given_up.is_set():
                break
            own = visits.where(baskets)
            sizes, levels = expectation.context.describe(own)
            kept = np.flatnonzero(sizes)
            add(Block(own.where(kept), sizes[kept], levels[kept], _bounds(customers[kept]), is_regular), sums)
            observer.advance(next(done) / len(spans))
        return sums

    total = zeros()
    # Two pieces at a time bound the memory, and their fixed order makes the rounding the same on every machine.
    for start, stop in cut_evenly(
        min(_PIECES, len(spans)), 1 if sum(map(np.size, total)) < 1 << 22 else _PIECES // 2
    ):
        for sums in in_parallel(of_piece, range(start, stop), on_failure=given_up.set):
            total = plus(total, sums)
    return total


def plus(first: Sums, second: Sums) -> Sums:
    return [a + b for a, b in zip(first, second, strict=True)]


def residual_sums(
    expectation: Expectation,
    groups: tuple[str, ...],
    slots: Slots,
    links: Links,
    segments: list[Segments],
    observer: Observer,
    visits: Visits,
) -> Sums:
    """Return the links' sums by layer, and then those of each list of segments, going by these groups of factors."""

    def zeros() -> Sums:
        shapes = [(len(each.whole), segment_sums.SEGMENT_SUMS, len(each.columns) + 1) for each in segments]
        return [np.zeros(shape) for shape in ((3, len(links.x), link_sums.LINK_SUMS), *shapes)]

    def add(block: Block, sums: Sums) -> None:
        held = block.marks(expectation.context.column_of, len(expectation.base))
        if len(links.x):
            _add_links(block, expectation, held, groups, slots, links, sums[0])
        has = block.has(slots, slice(None)) if segments else held
        for each, out in zip(segments, sums[1:], strict=True):
            used = [group for group in groups if group not in (ATTRIBUTES, each.left_out)]
            _add_segments(block, has, held, expectation.chances(block.sizes, block.levels, used), each, out)

    return summed(expectation, visits, zeros, add, observer)


def _add_links(
    block: Block,
    expectation: Expectation,
    held: Ints,
    groups: tuple[str, ...],
    slots: Slots,
    links: Links,
    out: Floats,
) -> None:
    # A basket of one product says nothing about any pair.
    baskets = np.flatnonzero(block.sizes > 1)
    sizes = block.sizes[baskets]
    bounds = _bounds(np.searchsorted(block.bounds, baskets, "right"))
    trips = np.diff(bounds)
    weights = np.repeat((trips > 1) / np.diff(np.append(0, np.cumsum(sizes))[bounds]), trips).astype(
        np.float32
    )
    has = block.has(slots, baskets)
    bits = np.zeros((slots.total, -(-len(baskets) // 64)), np.uint64)
    bits.view(np.uint8)[:, : -(-len(baskets) // 8)] = np.packbits(has, axis=1, bitorder="little")
    chances = np.empty((len(slots.columns), len(baskets)), np.float32)
    columns = Columns(has, bits, chances, np.empty(len(baskets), np.float32), weights, sizes, bounds)
    for layer, by_basket in block.layers(expectation, held, groups):
        link_sums.transpose(by_basket, baskets, slots.columns, columns.chances, columns.inverse)
        link_sums.add_links(links, columns, out[layer])
        if layer != WITHIN_REGULARS and weights.any():
            link_sums.add_across(links, columns, out[layer])


def _add_segments(
    block: Block, has: Ints, held: Ints, chances: Singles, segments: Segments, out: Floats
) -> None:
    is_in = np.ones((len(segments.rows), len(block.sizes)), np.uint8)
    for slots in segments.rows.T:
        is_in[slots >= 0] &= has[slots[slots >= 0]]
    if len(segments.columns) < held.shape[1]:
        held = held.take(segments.columns, axis=1)
        chances = chances.take(segments.columns, axis=1)
    out += segment_sums.of_segments(is_in, segments.whole, held, chances, block.bounds)


def _spans(visits: Visits, length: int) -> Iterator[tuple[Ints, Ints, bool]]:
    """Yield the baskets of each block, a number for each one's customer, and whether these are regulars."""
    places = np.arange(len(visits.buyer))
    bounds = _bounds(visits.buyer)
    within = places - np.repeat(bounds[:-1], np.diff(bounds))
    first = np.where(visits.buyer > 0, places - within % _MOST_BASKETS, places)
    counts = np.diff(_bounds(first))
    is_regular = np.repeat(counts >= REGULAR_BASKETS, counts)
    for kind in (False, True):
        baskets = np.flatnonzero(is_regular == kind)
        customers = first[baskets]
        cuts = np.unique(np.append(np.searchsorted(customers, customers[::length]), len(baskets)))
        for start, stop in pairwise(cuts):
            yield baskets[start:stop], customers[start:stop], kind


def _bounds(values: Ints) -> Ints:
    """Return where each run of equal values starts, and where the last one ends."""
    if not len(values):
        return np.zeros(1, np.int64)
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
