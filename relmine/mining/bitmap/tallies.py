"""Given itemsets are counted on the projections of their rarest items."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints, concatenated_ranges, offsets_of
from relmine.mining.bitmap.bits import lowest_bit, popcount, prefetch
from relmine.mining.bitmap.index import Index
from relmine.mining.bitmap.projection import Partners, Projections, project
from relmine.mining.counter import Tally
from relmine.mining.jit import compiled, helper
from relmine.mining.lattice import PAD
from relmine.mining.threads import in_parallel, weighted_ranges
from relmine.observer import Observer

_AHEAD = 16


class Named(NamedTuple):
    """Itemset i is first item `first[i]` with the rows `rows[i]` of its projection, which may be PAD."""

    first: Ints
    rows: Ints


class Breakdown(NamedTuple):
    """`group_of` gives each basket's group (negative for none), and `amounts` each entry's amount. Either may be empty."""

    group_of: Ints
    groups: int
    amounts: Floats


class _Entries(NamedTuple):
    """Each itemset has `sizes` entries, one for each group that holds it. `amount` is empty unless it is wanted."""

    sizes: Ints
    group: Ints
    baskets: Ints
    amount: Floats


class _Scratch(NamedTuple):
    """A kernel keeps here an itemset's bitmap, the group of each holder of its first item, and each group's last entry."""

    common: Ints
    group_of: Ints
    entry_of: Ints


def tally(index: Index, itemsets: Ints, breakdown: Breakdown, most_bytes: int, observer: Observer) -> Tally:
    lengths = (itemsets != PAD).sum(axis=1)
    filled = np.flatnonzero(lengths)
    partners, named, order = _name(itemsets[filled], len(index.offsets))
    numbers = filled[order]
    entries = [_everything(len(index.ends), np.flatnonzero(lengths == 0), breakdown)]
    for low, high in partners.batches(index, most_bytes):
        projections = project(index, partners, low, high, observer)
        start, stop = np.searchsorted(named.first, [low, high])
        batch = Named(named.first[start:stop], named.rows[start:stop])
        sizes, *columns = _tally_batch(index, partners, projections, batch, breakdown, observer)
        entries.append((numbers[start:stop], sizes, *columns))
    numbers, sizes, group, baskets, amount = map(np.concatenate, zip(*entries, strict=True))
    back = np.argsort(numbers)
    chosen = concatenated_ranges(offsets_of(sizes)[back], sizes[back])
    amounts = amount[chosen] if len(breakdown.amounts) else None
    return Tally(offsets_of(sizes[back]), group[chosen], baskets[chosen], amounts)


def _name(itemsets: Ints, item_count: int) -> tuple[Partners, Named, Ints]:
    """Return the projections that the itemsets need, the itemsets on them sorted by first item, and that order."""
    rarest = np.where(itemsets == PAD, item_count, itemsets).min(axis=1, initial=item_count)
    order = np.argsort(rarest, kind="stable")
    itemsets = np.sort(itemsets[order], axis=1)
    rarest = rarest[order]
    firsts, first = np.unique(rarest, return_inverse=True)
    is_partner = itemsets > rarest[:, None]
    is_partner[:, 1:] &= itemsets[:, 1:] != itemsets[:, :-1]
    keys, places = np.unique((first[:, None] * item_count + itemsets)[is_partner], return_inverse=True)
    bounds = np.searchsorted(keys, np.arange(len(firsts) + 1) * item_count).astype(np.int32)
    rows = np.full(itemsets.shape, PAD, np.int32)
    rows[is_partner] = places - bounds[keys[places] // item_count]
    partners = Partners(
        firsts.astype(np.int32), bounds[:-1], bounds[1:], (keys % item_count).astype(np.int32)
    )
    return partners, Named(first, rows), order


def _everything(total: int, numbers: Ints, breakdown: Breakdown) -> tuple[Ints, ...]:
    """Return the tally's entries for the empty itemsets, which every basket holds."""
    group_of = breakdown.group_of
    counts = np.bincount(group_of[group_of >= 0]) if len(group_of) and len(numbers) else np.array([total])
    group = np.tile(np.flatnonzero(counts), len(numbers)).astype(np.int32)
    sizes = np.full(len(numbers), np.count_nonzero(counts))
    amount = np.zeros(len(group) if len(breakdown.amounts) else 0)
    return numbers, sizes, group, counts[group].astype(np.int32), amount


def _tally_batch(
    index: Index,
    partners: Partners,
    projections: Projections,
    named: Named,
    breakdown: Breakdown,
    observer: Observer,
) -> tuple[Ints, ...]:
    counts = np.empty(len(named.first), np.int32)
    widths = projections.widths[named.first]
    steps = widths * named.rows.shape[1]
    widest = int(widths.max(initial=0))

    def count(piece: tuple[int, int]) -> None:
        _count(index, partners, projections, named, np.empty(widest, np.uint64), counts, *piece)

    in_parallel(count, weighted_ranges(steps), observer)
    if not (len(breakdown.group_of) or len(breakdown.amounts)):
        held = counts[counts > 0]
        return np.minimum(counts, 1), np.zeros(len(held), np.int32), held, np.empty(0)

    def break_down(piece: tuple[int, int]) -> tuple[Ints, ...]:
        room = np.minimum(counts[slice(*piece)], breakdown.groups).sum()
        amount = np.zeros(room if len(breakdown.amounts) else 0)
        out = _Entries(
            np.empty(piece[1] - piece[0], np.int32),
            np.empty(room, np.int32),
            np.zeros(room, np.int32),
            amount,
        )
        scratch = _Scratch(
            np.empty(widest, np.uint64),
            np.zeros(64 * widest, np.int32),
            np.full(breakdown.groups, -1, np.int32),
        )
        written = _break_down(index, partners, projections, named, breakdown, scratch, out, *piece)
        return out.sizes, *(column[:written] for column in out[1:])

    parts = in_parallel(break_down, weighted_ranges(steps + 10 * counts.astype(np.int64)), observer)
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


@helper
def _intersect(
    index: Index, partners: Partners, projections: Projections, named: Named, itemset: int, common: Ints
) -> int:
    """Write to `common` the bitmap of the itemset's baskets among those of its first item, and return its width."""
    f = named.first[itemset]
    first = partners.firsts[f]
    held = index.offsets[first + 1] - index.offsets[first]
    width: int = (held + 63) >> 6
    for word in range(width):
        common[word] = ~np.uint64(0)
    if held & 63:
        common[width - 1] = (np.uint64(1) << np.uint64(held & 63)) - np.uint64(1)
    for place in range(named.rows.shape[1]):
        row = named.rows[itemset, place]
        if row != PAD:
            origin = np.uint64(projections.starts[f] + row * projections.widths[f])
            for word in range(np.uint64(width)):
                common[word] &= projections.bits[origin + word]
    return width


@compiled
def _count(
    index: Index,
    partners: Partners,
    projections: Projections,
    named: Named,
    common: Ints,
    counts: Ints,
    start: int,
    stop: int,
) -> None:
    """Write to `counts[start:stop]` how many baskets hold each of those itemsets."""
    for itemset in range(start, stop):
        count = 0
        for word in range(_intersect(index, partners, projections, named, itemset, common)):
            count += popcount(common[word])
        counts[itemset] = count


@compiled
def _break_down(
    index: Index,
    partners: Partners,
    projections: Projections,
    named: Named,
    breakdown: Breakdown,
    scratch: _Scratch,
    out: _Entries,
    start: int,
    stop: int,
) -> int:
    """Write an entry for each group that holds each of the itemsets `start:stop`, and return how many there are."""
    common, group_of, entry_of = scratch
    written = 0
    for itemset in range(start, stop):
        f = named.first[itemset]
        first = partners.firsts[f]
        own_start = written
        holders = index.holders[index.offsets[first] : index.offsets[first + 1]]
        # Side by side, these groups stay in the processor's cache for every itemset with this first item.
        if len(breakdown.group_of) and (itemset == start or f != named.first[itemset - 1]):
            for at in range(len(holders)):
                group_of[at] = breakdown.group_of[np.uint32(holders[at])]
        for place in range(_intersect(index, partners, projections, named, itemset, common)):
            word = common[place]
            while word:
                holder = np.uint64(64 * place + lowest_bit(word))
                word &= word - np.uint64(1)
                own = group_of[holder]
                if own < 0:
                    continue
                if entry_of[own] < own_start:
                    entry_of[own] = written
                    out.group[written] = own
                    written += 1
                out.baskets[entry_of[own]] += 1
                if len(out.amount):
                    amount = breakdown.amounts[_entry(index, holders[holder], first)]
                    for column in range(named.rows.shape[1]):
                        row = named.rows[itemset, column]
                        if row != PAD:
                            item = partners.items[partners.starts[f] + row]
                            amount += breakdown.amounts[_entry(index, holders[holder], item)]
                    out.amount[entry_of[own]] += amount
        out.sizes[itemset - start] = written - own_start
    return written


@helper
def _entry(index: Index, basket: int, item: int) -> np.uint64:
    """Return where in `index.items` a basket has an item that it holds. The search has no branch to mispredict."""
    low = np.uint64(index.starts[basket])
    length = np.uint64(index.ends[basket]) - low
    while length > 1:
        half = length >> np.uint64(1)
        low += half * np.uint64(index.items[low + half] <= item)
        length -= half
    return low


@compiled
def add_amounts(index: Index, baskets: Ints, items: Ints, amounts: Floats, by_entry: Floats) -> None:
    """Add each line's amount to `by_entry`, at the position in `index.items` of the line's basket and item."""
    for line in range(len(baskets)):
        ahead = baskets[min(line + _AHEAD, len(baskets) - 1)]
        prefetch(index.items, index.starts[ahead])
        prefetch(by_entry, index.starts[ahead])
        by_entry[_entry(index, baskets[line], items[line])] += amounts[line]
