"""This counter sees only the baskets that hold one item, for a search of what is bought with that item."""

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.candidates import extend_by_counting
from relmine.mining.counter import Census, Counter, Extension, Groups, Tally
from relmine.mining.lattice import Lattice


class ConditionalCounter:
    def __init__(self, counter: Counter, item: int, wanted: Flags) -> None:
        self.name = counter.name
        self._counter = counter
        self._item = item
        whole = counter.census
        items = np.flatnonzero(wanted)
        by_code = np.zeros_like(whole.by_code)
        by_code[whole.code[items]] = self.count(items[:, None]).totals()
        self.census = Census(by_code, whole.counts[item : item + 1], ranked_by=whole.by_code)

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        return extend_by_counting(self, lattice, min_count, room)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        with_item = np.column_stack([itemsets, np.full(len(itemsets), self._item)])
        return self._counter.count(with_item, by, weight)
