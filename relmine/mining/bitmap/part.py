"""A part holds baskets in memory and counts them with the kernels. It needs no database, so an executor can use it."""

from collections.abc import Callable, Iterable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, allocate, to_numpy
from relmine.mining.bitmap import levels
from relmine.mining.bitmap.fetch import Fetched, Gatherer, locate
from relmine.mining.bitmap.index import Index, build_index
from relmine.mining.bitmap.pair_table import frequent_pairs, table_pays
from relmine.mining.bitmap.projection import Partners, Projections, project
from relmine.mining.bitmap.tallies import Breakdown, add_amounts, tally
from relmine.mining.counter import Census, Extension, Tally, TooMany
from relmine.mining.lattice import PAD, ROOT, Lattice, Nodes
from relmine.mining.threads import even_ranges, in_parallel, weighted_ranges
from relmine.observer import Observer

_BUFFER_NODES = 1 << 18
Kernel = Callable[[Nodes, int, int], tuple[int, int, int]]


class Part:
    def __init__(
        self, keys: pa.Array, index: Index, census: Census, sizes: Ints, bitmap_bytes: int, observer: Observer
    ) -> None:
        self.keys = keys
        self.index = index
        self.census = census
        self.sizes = sizes
        self._bitmap_bytes = bitmap_bytes
        self._observer = observer
        self._projected: WeakKeyDictionary[Lattice, Projections] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[object, ...]:
        return Part, (self.keys, self.index, self.census, self.sizes, self._bitmap_bytes, self._observer)

    @classmethod
    def of(
        cls, fetched: Fetched, code_count: int, products: range, bitmap_bytes: int, observer: Observer
    ) -> "Part":
        index, census, sizes = build_index(*fetched[1:], code_count, products)
        return cls(fetched.keys, index, census, sizes, bitmap_bytes, observer)

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        tree = levels.Tree(lattice.parent, lattice.item, lattice.count, lattice.first_child)
        level = _Level(room, max(_BUFFER_NODES, 2 * lattice.item_count), self._observer)
        items = lattice.item[lattice.level(1)]
        if lattice.depth > 1:
            self._join_siblings(lattice, tree, min_count, level)
        elif table_pays(self.index, items):
            level.frequent.append(frequent_pairs(self.index, items, min_count, self._observer))
            if len(level.frequent[0].item) > room:
                raise TooMany
        else:
            wanted = np.zeros(lattice.item_count, bool)
            wanted[items] = True
            pieces = weighted_ranges(20 * lattice.count[lattice.level(1)].astype(np.int64))
            kernel = partial(levels.pairs, self.index, tree, wanted, min_count)
            level.run(kernel, [(start + 1, stop + 1) for start, stop in pieces])
        return Extension(level.frequent, level.pruned)

    def _join_siblings(self, lattice: Lattice, tree: levels.Tree, min_count: int, level: "_Level") -> None:
        singles = lattice.level(1)
        starts = lattice.first_child[singles]
        stops = lattice.first_child[singles.start + 1 : singles.stop + 1]
        # A single partner has no sibling to be joined with.
        stops = np.where(stops - starts > 1, stops, starts)
        partners = Partners(lattice.item[singles], starts, stops, lattice.item)
        kept = self._projected.get(lattice)
        batches = [(0, len(starts))] if kept else partners.batches(self.index, self._bitmap_bytes)
        for low, high in batches:
            projections = kept or project(self.index, partners, low, high, self._observer)
            if len(batches) == 1:
                self._projected[lattice] = projections
            start, stop = low + 1, high + 1
            for _ in range(lattice.depth - 1):
                start, stop = int(lattice.first_child[start]), int(lattice.first_child[stop])
            steps = (stop - start) * (20 + len(projections.bits) / lattice.width(2))
            kernel = partial(levels.joins, projections, tree, lattice.depth, lattice.item_count, min_count)
            level.run(kernel, even_ranges(start, stop, steps))

    def count(self, itemsets: Ints, breakdown: Breakdown) -> Tally:
        return tally(self.index, itemsets, breakdown, self._bitmap_bytes, self._observer)

    def count_codes(self, codes: Ints, breakdown: Breakdown) -> Tally:
        """Count itemsets that are given as codes, which are the same in every part, whereas ranks are not."""
        return self.count(np.append(self.census.rank, np.int32(PAD))[codes], breakdown)

    def common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Ints:
        """Return the pairs of these codes that are in at least the fraction `share` of this part's baskets.

        A pair that is frequent in all the baskets must be so in at least one part.
        """
        census = self.census
        least = max(1, -(-share[0] * census.total // share[1]))
        items = np.sort(census.rank[codes[census.by_code[codes] >= least]])
        lattice = Lattice(census.total, len(census.rank))
        lattice.add_level([Nodes(np.full(len(items), ROOT), items, census.counts[items])])
        lattice.add_level(self.extend(lattice, least, room).frequent)
        pairs = lattice.level(2)
        return census.code[np.column_stack([lattice.item[lattice.parent[pairs]], lattice.item[pairs]])]

    def groups(self, rows: pa.Table) -> Ints:
        """Turn (basket, number) rows into each basket's group, which is negative for a basket without a row."""
        baskets, found = locate(self.keys, rows["basket"])
        group_of = np.full(len(self.keys), -1, np.int32)
        group_of[baskets] = to_numpy(rows["number"])[found]
        return group_of

    def amounts(self, rows: pa.Table, by_entry: Floats | None = None) -> Floats:
        """Turn (basket, item, amount) rows into an amount for each entry of the index, or add them to earlier ones."""
        baskets, found = locate(self.keys, rows["basket"])
        items = self.census.rank[to_numpy(rows["item"])[found]]
        by_entry = np.zeros(len(self.index.items) + 1) if by_entry is None else by_entry
        amounts = to_numpy(rows["amount"], np.float64)[found]
        add_amounts(self.index, np.array(baskets), items, amounts, by_entry)
        return by_entry


def gathered(
    rows: Iterable[pa.RecordBatch], expected: int, code_count: int, products: range, bitmap_bytes: int
) -> Part:
    """Make a part from about so many rows of (basket, code)."""
    gatherer = Gatherer(expected)
    for batch in rows:
        gatherer.add(batch)
    return Part.of(gatherer.baskets(), code_count, products, bitmap_bytes, Observer())


class _Level:
    """This collects what the threads find on one level, and stops them when it outgrows the room."""

    def __init__(self, room: int, buffer_nodes: int, observer: Observer) -> None:
        self.frequent: list[Nodes] = []
        self.pruned = 0
        self._room = room
        self._buffer_nodes = buffer_nodes
        self._observer = observer
        self._written: list[int] = []

    def run(self, kernel: Kernel, pieces: list[tuple[int, int]]) -> None:
        results = in_parallel(partial(self._work, kernel), pieces, self._observer, self._give_up)
        for frequent, pruned in results:
            self.frequent += frequent
            self.pruned += pruned

    def _work(self, kernel: Kernel, piece: tuple[int, int]) -> tuple[list[Nodes], int]:
        start, stop = piece
        frequent = []
        pruned = 0
        while start < stop:
            out = Nodes(*allocate(3 * self._buffer_nodes, np.int32).reshape(3, -1))
            start, found, skipped = kernel(out, start, stop)
            # A copy lets a buffer that is mostly empty go.
            keep = np.array if 16 * found < self._buffer_nodes else np.asarray
            frequent.append(Nodes(*(keep(column[:found]) for column in out)))
            pruned += skipped
            self._written.append(found)
            if sum(self._written) > self._room:
                raise TooMany
        return frequent, pruned

    def _give_up(self) -> None:
        self._room = -1
