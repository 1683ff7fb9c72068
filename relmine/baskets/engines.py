"""Choosing who counts."""

import math

import numpy as np

from relmine.arrays import Ints
from relmine.baskets.baskets import Baskets
from relmine.mining.counter import Counter, Extension, Groups, Tally
from relmine.mining.jit import numba_is_loaded
from relmine.mining.lattice import Lattice
from relmine.mining.sql.counter import SqlCounter

# Loading the kernels takes about as long as DuckDB needs for this many joined rows.
_ROWS_PER_LOAD = 10_000_000
_ROWS_PER_LINE = 40
# The index, and what fetching takes on the way to it.
_BYTES_PER_ROW = 20
_SMALLEST_PART, _MOST_PARTS = 2**20, 200
_ROWS_PER_STEP = 200_000


def make_counter(engine: str, baskets: Baskets, memory: int) -> Counter:
    allowance = _ROWS_PER_LOAD / baskets.database.slowness - baskets.lines.count * _ROWS_PER_LINE
    if engine == "sql":
        return SqlCounter(baskets)
    if baskets.database.is_distributed:
        return _on_executors(baskets, may_use_sql=engine == "auto")
    if engine == "bitmap" or allowance < 0 or numba_is_loaded():
        return _bitmap(baskets, memory)
    return _SqlWhileCheap(baskets, memory, allowance)


def _on_executors(baskets: Baskets, may_use_sql: bool) -> Counter:
    from relmine.mining.spark.counter import SparkCounter
    from relmine.sources.spark import ExecutorError, SparkDatabase

    assert isinstance(baskets.database, SparkDatabase)
    try:
        return SparkCounter(baskets, baskets.database)
    except ExecutorError as error:
        if not may_use_sql:
            raise
        baskets.lines.notes.append(f"Counted in SQL, which is slower: {error}")
        return SqlCounter(baskets)


def _bitmap(baskets: Baskets, memory: int) -> Counter:
    baskets.database.observer.stage("Load the counting kernels")
    needed = _BYTES_PER_ROW * baskets.most_held
    if needed > max(memory / 2, _SMALLEST_PART):
        from relmine.mining.bitmap.spilled import SpilledCounter

        return SpilledCounter(
            baskets, memory, min(math.ceil(needed / max(memory / 5, _SMALLEST_PART)), _MOST_PARTS)
        )
    from relmine.mining.bitmap.counter import BitmapCounter

    return BitmapCounter(baskets, memory)


class _SqlWhileCheap:
    """Counts in SQL until that would have cost as much as loading the kernels, so a small job never loads them."""

    def __init__(self, baskets: Baskets, memory: int, allowance: float) -> None:
        self._counter: Counter = SqlCounter(baskets)
        self._baskets, self._memory, self._allowance = baskets, memory, allowance
        self.census = self._counter.census

    @property
    def name(self) -> str:
        return self._counter.name

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        if lattice.depth == 1:
            sizes = np.arange(len(self.census.sizes)) + len(self._baskets.model.attributes)
            rows = float(self.census.sizes @ sizes.astype(float) ** 2)
        else:
            rows = lattice.joins * (20 + float(lattice.count[lattice.level(lattice.depth)].mean()))
        return self._affording(rows, lattice.depth).extend(lattice, min_count, room)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        rarest = np.append(self.census.counts, self.census.total)[itemsets].min(
            axis=1, initial=self.census.total
        )
        return self._affording(float(rarest.sum()), itemsets.shape[1]).count(itemsets, by, weight)

    def _affording(self, rows: float, steps: int) -> Counter:
        self._allowance -= rows + steps * _ROWS_PER_STEP
        if self._allowance < 0 and self.name == "sql":
            self._counter = _bitmap(self._baskets, self._memory)
        return self._counter
