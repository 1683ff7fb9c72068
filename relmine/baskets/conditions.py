"""A condition is an item, or a union that stands for any one of several values of an attribute."""

from collections.abc import Sequence

import numpy as np

from relmine.arrays import Flags, Ints, concatenated_ranges, distinct_rows, offsets_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.items import NO_ATTRIBUTE
from relmine.mining.counter import Groups, Tally
from relmine.mining.lattice import PAD, Lattice


class Conditions:
    """Counts rows of conditions, which are padded with PAD. Items keep their numbers, and unions come after them.

    Counts that the `lattice` has are not counted again.
    """

    def __init__(self, baskets: Baskets, lattice: Lattice | None = None) -> None:
        self.baskets = baskets
        self.items = baskets.items
        self._lattice = lattice
        self._item_count = len(self.items)
        self._unions: dict[tuple[int, ...], str] = {}
        self._attribute_of = np.append(self.items.attribute_of, NO_ATTRIBUTE)

    def union(self, values: Sequence[int], label: str) -> int:
        if len(values) == 1:
            return values[0]
        if (key := tuple(sorted(values))) not in self._unions:
            self._unions[key] = label
            self._attribute_of = np.insert(self._attribute_of, -1, self._attribute_of[key[0]])
        return self._item_count + list(self._unions).index(key)

    def members(self, condition: int) -> tuple[int, ...]:
        if condition < self._item_count:
            return (condition,)
        return list(self._unions)[condition - self._item_count]

    def label(self, condition: int) -> str:
        is_item = condition < self._item_count
        return self.items.labels[condition] if is_item else self._unions[self.members(condition)]

    def labels(self, row: Sequence[int]) -> list[str]:
        """Return a row's labels: attributes in their order, and then products by name."""
        present = [condition for condition in row if condition != PAD]
        present.sort(key=lambda condition: self.items.place[self.members(condition)[0]])
        return list(map(self.label, present))

    def attribute(self, rows: Ints) -> Ints:
        return self._attribute_of[rows]

    def is_attribute(self, rows: Ints) -> Flags:
        return self.attribute(rows) != NO_ATTRIBUTE

    def segment(self, rows: Ints) -> Ints:
        return np.where(self.is_attribute(rows), rows, PAD)

    def products(self, rows: Ints) -> Ints:
        return np.where(self.is_attribute(rows), PAD, rows)

    def known(self, rows: Ints) -> Ints:
        """Replace each attribute value by the mark that its attribute is known, or by PAD if it always is."""
        return np.append(self.items.known, PAD).astype(np.int32)[self.attribute(rows)]

    def tally(self, rows: Ints, by: Groups | None = None, weight: bool = False) -> tuple[Tally, Ints]:
        """Return the tally of the distinct rows, and each row's place in it. A group can have several entries."""
        distinct, place = distinct_rows(_tidy(rows))
        itemsets, starts = self._spelled_out(distinct)
        tally = self.baskets.count(itemsets, by, weight)
        return tally._replace(offsets=tally.offsets[starts]), place

    def totals(self, rows: Ints) -> Ints:
        distinct, place = distinct_rows(_tidy(rows))
        itemsets, starts = self._spelled_out(distinct)
        counts = np.zeros(len(itemsets), np.int64)
        missing = np.ones(len(itemsets), bool)
        if self._lattice is not None:
            nodes = self._lattice.find(itemsets)
            counts[:] = self._lattice.count[nodes]
            missing = nodes == PAD
        if missing.any():
            counts[missing] = self.baskets.count(itemsets[missing]).totals()
        return np.diff(offsets_of(counts)[starts])[place]

    def _spelled_out(self, rows: Ints) -> tuple[Ints, Ints]:
        """Replace each row with unions by itemsets whose baskets add up to its own, and say where each row's begin."""
        owner = np.arange(len(rows))
        if not self._unions or not rows.size:
            return rows, np.arange(len(rows) + 1)
        members = np.concatenate([np.arange(PAD, self._item_count), *map(np.array, self._unions)])
        offsets = offsets_of(np.array([1] * (self._item_count + 1) + list(map(len, self._unions))))
        itemsets = rows
        for column in range(rows.shape[1]):
            starts = offsets[itemsets[:, column] + 1]
            ways = np.diff(offsets)[itemsets[:, column] + 1]
            itemsets = np.repeat(itemsets, ways, axis=0)
            owner = np.repeat(owner, ways)
            itemsets[:, column] = members[concatenated_ranges(starts, ways)]
        return _tidy(itemsets), np.searchsorted(owner, np.arange(len(rows) + 1))


def _tidy(rows: Ints) -> Ints:
    """Sort each row, drop its repeats, and drop the columns that are all padding."""
    rows = np.sort(rows.astype(np.int32, copy=False), axis=1)
    if (repeats := (rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] != PAD)).any():
        rows[:, 1:][repeats] = PAD
        rows.sort(axis=1)
    return rows[:, rows.max(axis=0, initial=PAD) != PAD]
