"""The size of the data, and nothing else, decides who counts where the user leaves it open."""

import math

import numpy as np

from relmine.arrays import Ints
from relmine.baskets.coding import Coding
from relmine.deferred import deferred
from relmine.errors import ExecutorError
from relmine.mining.counter import Counter, Extension, Groups, Tally
from relmine.mining.lattice import Lattice
from relmine.mining.sql.counter import SqlCounter

in_memory = deferred("relmine.mining.bitmap.counter")
on_disk = deferred("relmine.mining.bitmap.spilled")
on_spark = deferred("relmine.mining.spark.counter")

# Loading the kernels takes about as long as DuckDB needs for this many joined rows.
_ROWS_PER_LOAD = 10_000_000
_ROWS_PER_LINE = 100
_ROWS_PER_STEP = 200_000
# This covers the index, and what fetching takes on the way to it.
_BYTES_PER_ROW = 20
_SMALLEST_PART = 2**20
_MOST_PARTS = 200


def make_counter(engine: str, coding: Coding, memory: int) -> tuple[Counter, list[str]]:
    """Return the counter, with a note if it is a slower one than was meant."""
    if engine == "sql":
        return SqlCounter(coding), []
    if coding.database.is_distributed:
        try:
            return on_spark.SparkCounter(coding, coding.database), []
        except ExecutorError as error:
            if engine == "bitmap":
                raise
            return SqlCounter(coding), [f"Counted in SQL, which is slower: {error}"]
    allowance = _ROWS_PER_LOAD / coding.database.slowness - coding.line_count * _ROWS_PER_LINE
    if engine == "bitmap" or allowance < 0:
        return _bitmap(coding, memory), []
    return _SqlWhileCheap(coding, memory, allowance), []


def parts_needed(coding: Coding, memory: int) -> int:
    """Return 1 if the baskets fit in memory, and else how many parts they must be split into."""
    needed = _BYTES_PER_ROW * coding.most_held
    if needed <= max(memory / 2, _SMALLEST_PART):
        return 1
    return min(math.ceil(needed / max(memory / 5, _SMALLEST_PART)), _MOST_PARTS)


def _bitmap(coding: Coding, memory: int) -> Counter:
    coding.database.observer.stage("Load the counting kernels")
    parts = parts_needed(coding, memory)
    return (
        in_memory.BitmapCounter(coding, memory)
        if parts == 1
        else on_disk.SpilledCounter(coding, memory, parts)
    )


class _SqlWhileCheap:
    """Counts in SQL until that would have cost as much as loading the kernels, so a small job never loads them."""

    def __init__(self, coding: Coding, memory: int, allowance: float) -> None:
        self._counter: Counter = SqlCounter(coding)
        self._coding = coding
        self._memory = memory
        self._allowance = allowance
        self.census = self._counter.census

    @property
    def name(self) -> str:
        return self._counter.name

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        if lattice.depth == 1:
            sizes = np.arange(len(self.census.sizes)) + len(self._coding.attributes)
            rows = float(self.census.sizes @ sizes.astype(float) ** 2)
        else:
            rows = lattice.joins * (20 + float(lattice.count[lattice.level(lattice.depth)].mean()))
        return self._affording(rows, lattice.depth).extend(lattice, min_count, room)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        total = self.census.total
        rarest = np.append(self.census.counts, total)[itemsets].min(axis=1, initial=total)
        return self._affording(float(rarest.sum()), itemsets.shape[1]).count(itemsets, by, weight)

    def _affording(self, rows: float, steps: int) -> Counter:
        self._allowance -= rows + steps * _ROWS_PER_STEP
        if self._allowance < 0 and self.name == "sql":
            self._counter = _bitmap(self._coding, self._memory)
        return self._counter
