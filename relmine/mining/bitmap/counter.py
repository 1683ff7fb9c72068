"""For the bitmap counter, SQL joins, bins and codes the lines once, and threaded kernels count."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints
from relmine.mining.bitmap.fetch import Gatherer
from relmine.mining.bitmap.part import Part
from relmine.mining.bitmap.tallies import Breakdown
from relmine.mining.counter import CodedLines, Extension, Groups, Tally
from relmine.mining.lattice import Lattice


class BitmapCounter:
    name = "bitmap"

    def __init__(self, lines: CodedLines, memory: int) -> None:
        self._lines = lines
        database = lines.database
        gatherer = Gatherer(lines.most_held)
        database.stream(lines.held(), "Fetch the baskets", gatherer.add)
        database.observer.stage("Index the baskets")
        fetched = gatherer.baskets()
        del gatherer
        self.part = Part.of(fetched, lines.code_count, lines.products, memory // 4, database.observer)
        self.census = self.part.census
        self._grouped: WeakKeyDictionary[Groups, Ints] = WeakKeyDictionary()

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        return self.part.extend(lattice, min_count, room)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        group_of = self._group_of(by) if by else np.empty(0, np.int32)
        return self.part.count(
            itemsets, Breakdown(group_of, by.size if by else 1, self._amounts if weight else np.empty(0))
        )

    def _group_of(self, groups: Groups) -> Ints:
        """A server would join every line again for each question, so it is asked only what the index lacks."""
        if groups.are_sizes:
            return self.part.sizes
        if groups not in self._grouped:
            self._grouped[groups] = self.part.groups(
                self._lines.database.fetch(groups.query, "Fetch the groups")
            )
        return self._grouped[groups]

    @cached_property
    def _amounts(self) -> Floats:
        by_entry = np.zeros(len(self.part.index.items) + 1)
        waiting: list[pa.RecordBatch] = []

        def add(batch: pa.RecordBatch) -> None:
            # Looking up any keys costs a pass over the part's own, so as many rows are taken at once.
            if sum(map(len, waiting)) >= len(self.part.keys):
                self.part.amounts(pa.Table.from_batches(waiting), by_entry)
                waiting.clear()
            waiting.append(batch)

        self._lines.database.stream(self._lines.amounts(), "Fetch the amounts", add)
        return self.part.amounts(pa.Table.from_batches(waiting), by_entry) if waiting else by_entry
