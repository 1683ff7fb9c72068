"""Given itemsets are counted on the projections of their rarest items."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints, concatenated_ranges, offsets_of
from relmine.mining.bitmap.bits import BLOCK, lowest_bit, popcount
from relmine.mining.bitmap.index import Index, first_from
from relmine.mining.bitmap.projection import Partners, Projections, project
from relmine.mining.counter import Tally
from relmine.mining.jit import compiled
from relmine.mining.lattice import PAD
from relmine.mining.threads import in_parallel, weighted_ranges
from relmine.observer import Observer


class Named(NamedTuple):
    """Itemset i is first item `first[i]` with the rows `rows[i]` of its projection, which may be PAD."""

    first: Ints
    rows: Ints


class Breakdown(NamedTuple):
    """`group_of` gives each basket's group (negative for none), and `amounts` each entry's amount. Either may be empty."""

    group_of: Ints
    groups: int
    amounts: Floats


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
    itemsets = itemsets[order]
    rarest = rarest[order]
    firsts, first = np.unique(rarest, return_inverse=True)
    is_partner = itemsets > rarest[:, None]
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
    steps = projections.widths[named.first] * named.rows.shape[1]
    in_parallel(
        lambda piece: _count(index, partners, projections, named, counts, *piece),
        weighted_ranges(steps),
        observer,
    )
    if not (len(breakdown.group_of) or len(breakdown.amounts)):
        held = counts[counts > 0]
        return np.minimum(counts, 1), np.zeros(len(held), np.int32), held, np.empty(0)

    def break_down(piece: tuple[int, int]) -> tuple[Ints, ...]:
        room = np.minimum(counts[slice(*piece)], breakdown.groups).sum()
        sizes = np.empty(piece[1] - piece[0], np.int32)
        group = np.empty(room, np.int32)
        baskets = np.empty(room, np.int32)
        amount = np.empty(room if len(breakdown.amounts) else 0)
        written = _break_down(
            index, partners, projections, named, breakdown, sizes, group, baskets, amount, *piece
        )
        return sizes, group[:written], baskets[:written], amount[:written]

    parts = in_parallel(break_down, weighted_ranges(steps + 10 * counts.astype(np.int64)), observer)
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


@compiled
def _intersect(
    index: Index, partners: Partners, projections: Projections, named: Named, itemset: int, scratch: Ints
) -> Ints:
    """Return the bitmap of the itemset's baskets among those of its first item, as a slice of `scratch`."""
    f = named.first[itemset]
    first = partners.firsts[f]
    width = projections.widths[f]
    common = scratch[:width]
    held = index.offsets[first + 1] - index.offsets[first]
    for word in range(width):
        common[word] = ~np.uint64(0) if word < held >> 6 else np.uint64(0)
    if held & 63:
        common[held >> 6] = (np.uint64(1) << np.uint64(held & 63)) - np.uint64(1)
    for row in named.rows[itemset]:
        if row != PAD:
            bits = projections.bits[projections.starts[f] + row * width :]
            for word in range(width):
                common[word] &= bits[word]
    return common


@compiled
def _count(
    index: Index,
    partners: Partners,
    projections: Projections,
    named: Named,
    counts: Ints,
    start: int,
    stop: int,
) -> None:
    """Write to `counts[start:stop]` how many baskets hold each of those itemsets."""
    scratch = np.empty(len(index.ends) // 64 + BLOCK + 1, np.uint64)
    for itemset in range(start, stop):
        common = _intersect(index, partners, projections, named, itemset, scratch)
        count = 0
        for word in range(len(common)):
            count += popcount(common[word])
        counts[itemset] = count


@compiled
def _break_down(
    index: Index,
    partners: Partners,
    projections: Projections,
    named: Named,
    breakdown: Breakdown,
    sizes: Ints,
    group: Ints,
    baskets: Ints,
    amount: Floats,
    start: int,
    stop: int,
) -> int:
    """Write an entry for each group that holds each of the itemsets `start:stop`, and return how many there are.

    The entries go to `group`, `baskets` and, unless it is empty, `amount`. Itemset i has `sizes[i - start]` of them.
    """
    scratch = np.empty(len(index.ends) // 64 + BLOCK + 1, np.uint64)
    entry_of = np.full(breakdown.groups, -1, np.int32)
    is_member: Flags = np.zeros(len(index.offsets), np.bool_)
    written = 0
    for itemset in range(start, stop):
        f = named.first[itemset]
        first = partners.firsts[f]
        own_start = written
        holders = index.holders[index.offsets[first] : index.offsets[first + 1]]
        # Side by side, these groups stay in the processor's cache for every itemset with this first item.
        if itemset == start or f != named.first[itemset - 1]:
            group_of = _groups_of(holders, breakdown)
        _mark_members(partners, named, itemset, is_member, True)
        common = _intersect(index, partners, projections, named, itemset, scratch)
        for place in range(len(common)):
            word = common[place]
            while word:
                holder = np.uint64(64 * place + lowest_bit(word))
                word &= word - np.uint64(1)
                own = group_of[holder]
                if own < 0:
                    continue
                if entry_of[own] < own_start:
                    entry_of[own] = written
                    group[written] = own
                    baskets[written] = 0
                    if len(amount):
                        amount[written] = 0
                    written += 1
                baskets[entry_of[own]] += 1
                if len(amount):
                    for at in range(index.starts[holders[holder]], index.ends[holders[holder]]):
                        amount[entry_of[own]] += breakdown.amounts[at] if is_member[index.items[at]] else 0.0
        _mark_members(partners, named, itemset, is_member, False)
        sizes[itemset - start] = written - own_start
    return written


@compiled
def _groups_of(holders: Ints, breakdown: Breakdown) -> Ints:
    """Return the group of each basket in `holders`, which is 0 if there are no groups."""
    found = np.zeros(len(holders), np.int32)
    if len(breakdown.group_of):
        for at in range(len(holders)):
            found[at] = breakdown.group_of[np.uint32(holders[at])]
    return found


@compiled
def _mark_members(partners: Partners, named: Named, itemset: int, is_member: Flags, mark: bool) -> None:
    """Set `is_member`, which is indexed by item, to `mark` for each item of the itemset."""
    f = named.first[itemset]
    is_member[partners.firsts[f]] = mark
    for row in named.rows[itemset]:
        if row != PAD:
            is_member[partners.items[partners.starts[f] + row]] = mark


@compiled
def add_amounts(index: Index, baskets: Ints, items: Ints, amounts: Floats, by_entry: Floats) -> None:
    """Add each line's amount to `by_entry`, at the position in `index.items` of the line's basket and item."""
    for line in range(len(baskets)):
        basket = baskets[line]
        entry = first_from(index.items, index.starts[basket], index.ends[basket], items[line])
        by_entry[entry] += amounts[line]
