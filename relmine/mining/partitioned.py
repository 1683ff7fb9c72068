"""This counter serves baskets that are split into parts, on disk or on the executors of a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from relmine.arrays import Ints, distinct_rows
from relmine.mining.candidates import extend_by_counting
from relmine.mining.counter import Census, Extension, Groups, Tally, TooMany
from relmine.mining.lattice import PAD, Lattice, Nodes


class PartitionedCounter(ABC):
    name = "bitmap"
    census: Census

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        if lattice.depth > 1:
            return extend_by_counting(self, lattice, min_count, room)
        # Naming every pair of frequent items would not do for a large catalogue.
        singles = lattice.item[lattice.level(1)]
        census = self.census
        pairs = np.empty((0, 2), np.int32)
        for found in self._common_pairs(census.code[singles], (min_count, census.total), room):
            pairs = distinct_rows(np.vstack([pairs, np.sort(census.rank[found], axis=1)]))[0]
            if len(pairs) > 4 * room:
                raise TooMany
        counts = self.count(pairs).totals()
        parents = 1 + np.searchsorted(singles, pairs[:, 0])
        frequent = Nodes(parents, pairs[:, 1], counts).where(counts >= min_count)
        if len(frequent.item) > room:
            raise TooMany
        return Extension([frequent], 0)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        return self._count(np.append(self.census.code, np.int32(PAD))[itemsets], by, weight)

    @abstractmethod
    def _common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Iterable[Ints]:
        """Yield what `Part.common_pairs` returns for each part."""

    @abstractmethod
    def _count(self, codes: Ints, by: Groups | None, weight: bool) -> Tally: ...
