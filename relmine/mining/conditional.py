"""Counting within the baskets that hold one item, so that a search for its company looks at nothing else."""

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.candidates import extend_by_counting
from relmine.mining.counter import Census, Counter, Extension, Groups, Tally
from relmine.mining.lattice import Lattice


class ConditionalCounter:
    def __init__(self, counter: Counter, item: int, wanted: Flags) -> None:
        self.name = counter.name
        self._counter, self._item = counter, item
        whole, items = counter.census, np.flatnonzero(wanted)
        by_code = np.zeros_like(whole.by_code)
        by_code[whole.code[items]] = self.count(items[:, None]).totals()
        self.census = Census(by_code, whole.counts[item : item + 1], ranked_by=whole.by_code)

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        return extend_by_counting(self, lattice, min_count, room)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        return self._counter.count(
            np.column_stack([itemsets, np.full(len(itemsets), self._item)]), by, weight
        )
