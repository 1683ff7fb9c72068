"""Counting rows of conditions. A condition is an item, or any one of several values of an attribute."""

from collections.abc import Sequence

import numpy as np

from relmine.arrays import Flags, Ints, concatenated_ranges, distinct_rows, offsets_of
from relmine.mining.counter import Groups, Tally
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.search import NO_ATTRIBUTE, Search


class Conditions:
    """Items keep their numbers, and each union gets one after them. Rows are padded with PAD."""

    def __init__(self, search: Search, lattice: Lattice | None = None) -> None:
        self.search = search
        self._lattice = lattice
        self._item_count = search.vocabulary.size
        self._unions: dict[tuple[int, ...], str] = {}
        self._attribute_of = np.append(search.attribute_of, NO_ATTRIBUTE)

    def union(self, values: Sequence[int], label: str) -> int:
        if len(values) == 1:
            return values[0]
        if (key := tuple(sorted(values))) not in self._unions:
            self._unions[key] = label
            self._attribute_of = np.insert(self._attribute_of, -1, self._attribute_of[key[0]])
        return self._item_count + list(self._unions).index(key)

    def members(self, condition: int) -> tuple[int, ...]:
        return (
            (condition,) if condition < self._item_count else list(self._unions)[condition - self._item_count]
        )

    def label(self, condition: int) -> str:
        is_item = condition < self._item_count
        return self.search.label(condition) if is_item else self._unions[self.members(condition)]

    def labels(self, row: Sequence[int]) -> list[str]:
        """Attributes in their order, then products by name."""
        code = self.search.census.code
        return [
            self.label(n)
            for n in sorted((n for n in row if n != PAD), key=lambda n: code[self.members(n)[0]])
        ]

    def attribute(self, rows: Ints) -> Ints:
        return self._attribute_of[rows]

    def is_attribute(self, rows: Ints) -> Flags:
        return self.attribute(rows) != NO_ATTRIBUTE

    def segment(self, rows: Ints) -> Ints:
        return np.where(self.is_attribute(rows), rows, PAD)

    def products(self, rows: Ints) -> Ints:
        return np.where(self.is_attribute(rows), PAD, rows)

    def known(self, rows: Ints) -> Ints:
        """In place of each attribute value, the item that says it is known; nothing where it always is."""
        search = self.search
        marks = np.where(search.census.counts[search.known] < search.total, search.known, PAD)
        return np.append(marks, PAD).astype(np.int32)[self.attribute(rows)]

    def tally(self, rows: Ints, by: Groups | None = None, weight: bool = False) -> tuple[Tally, Ints]:
        """The tally of the distinct rows, and each row's place in it. A group can have several entries."""
        distinct, place = distinct_rows(_tidy(rows))
        itemsets, starts = self._spelled_out(distinct)
        tally = self.search.counter.count(itemsets, by, weight)
        return tally._replace(offsets=tally.offsets[starts]), place

    def totals(self, rows: Ints) -> Ints:
        distinct, place = distinct_rows(_tidy(rows))
        itemsets, starts = self._spelled_out(distinct)
        counts, missing = np.zeros(len(itemsets), np.int64), np.ones(len(itemsets), bool)
        if self._lattice is not None:
            nodes = self._lattice.find(itemsets)
            counts[:], missing = self._lattice.count[nodes], nodes == PAD
        if missing.any():
            counts[missing] = self.search.counter.count(itemsets[missing]).totals()
        return np.diff(offsets_of(counts)[starts])[place]

    def _spelled_out(self, rows: Ints) -> tuple[Ints, Ints]:
        """Itemsets whose baskets add up to each row's, and where each row's begin."""
        owner = np.arange(len(rows))
        if not self._unions or not rows.size:
            return rows, np.arange(len(rows) + 1)
        members = np.concatenate([np.arange(PAD, self._item_count), *map(np.array, self._unions)])
        offsets = offsets_of(np.array([1] * (self._item_count + 1) + list(map(len, self._unions))))
        itemsets = rows
        for column in range(rows.shape[1]):
            starts, ways = offsets[itemsets[:, column] + 1], np.diff(offsets)[itemsets[:, column] + 1]
            itemsets, owner = np.repeat(itemsets, ways, axis=0), np.repeat(owner, ways)
            itemsets[:, column] = members[concatenated_ranges(starts, ways)]
        return _tidy(itemsets), np.searchsorted(owner, np.arange(len(rows) + 1))


def _tidy(rows: Ints) -> Ints:
    """Rising, without repeats, and no wider than they need be."""
    rows = np.sort(rows.astype(np.int32, copy=False), axis=1)
    if (repeats := (rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] != PAD)).any():
        rows[:, 1:][repeats] = PAD
        rows.sort(axis=1)
    return rows[:, rows.max(axis=0, initial=PAD) != PAD]
