"""Baskets in memory, and the kernels' two ways to count them. It knows no database, so an executor can use it."""

from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, allocate, to_numpy
from relmine.mining.bitmap import levels
from relmine.mining.bitmap.fetch import Fetched, locate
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
        self.keys, self.index, self.census, self.sizes = keys, index, census, sizes
        self._bitmap_bytes, self._observer = bitmap_bytes, observer
        self._projected: WeakKeyDictionary[Lattice, Projections] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[object, ...]:
        return Part, (self.keys, self.index, self.census, self.sizes, self._bitmap_bytes, Observer())

    @classmethod
    def of(
        cls, fetched: Fetched, code_count: int, products: range, bitmap_bytes: int, observer: Observer
    ) -> "Part":
        return cls(
            fetched.keys,
            *build_index(*fetched[1:], code_count, products),
            bitmap_bytes,
            observer,
        )

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        tree = levels.Tree(lattice.parent, lattice.item, lattice.count, lattice.first_child)
        item_count, singles = lattice.item_count, lattice.level(1)
        level = _Level(room, max(_BUFFER_NODES, 2 * item_count), self._observer)
        if lattice.depth == 1 and table_pays(self.index, lattice.item[singles]):
            pairs = frequent_pairs(self.index, lattice.item[singles], min_count, self._observer)
            if len(pairs.item) > room:
                raise TooMany
            return Extension([pairs], 0)
        if lattice.depth == 1:
            wanted = np.zeros(item_count, bool)
            wanted[lattice.item[singles]] = True
            pieces = weighted_ranges(20 * lattice.count[singles].astype(np.int64))
            level.run(
                partial(levels.pairs, self.index, tree, wanted, min_count),
                [(a + 1, b + 1) for a, b in pieces],
            )
            return Extension(level.frequent, 0)
        starts, stops = (
            lattice.first_child[singles],
            lattice.first_child[singles.start + 1 : singles.stop + 1],
        )
        # A single partner has no sibling to be joined with.
        partners = Partners(
            lattice.item[singles], starts, np.where(stops - starts > 1, stops, starts), lattice.item
        )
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
            kernel = partial(levels.joins, projections, tree, lattice.depth, item_count, min_count)
            level.run(kernel, even_ranges(start, stop, steps))
        return Extension(level.frequent, level.pruned)

    def count(self, itemsets: Ints, breakdown: Breakdown) -> Tally:
        return tally(self.index, itemsets, breakdown, self._bitmap_bytes, self._observer)

    def count_codes(self, codes: Ints, breakdown: Breakdown) -> Tally:
        """Codes are the same in every part, and ranks are not."""
        return self.count(np.append(self.census.rank, np.int32(PAD))[codes], breakdown)

    def common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Ints:
        """The pairs of these codes in at least this fraction of the baskets. A frequent pair is so in some part."""
        census = self.census
        least = max(1, -(-share[0] * census.total // share[1]))
        items = np.sort(census.rank[codes[census.by_code[codes] >= least]])
        lattice = Lattice(census.total, len(census.rank))
        lattice.add_level([Nodes(np.full(len(items), ROOT), items, census.counts[items])])
        lattice.add_level(self.extend(lattice, least, room).frequent)
        return census.code[
            np.column_stack([lattice.item[lattice.parent[lattice.level(2)]], lattice.item[lattice.level(2)]])
        ]

    def groups(self, rows: pa.Table) -> Ints:
        """From (basket, number) to each basket's group, negative for none."""
        baskets, found = locate(self.keys, rows["basket"])
        group_of = np.full(len(self.keys), -1, np.int32)
        group_of[baskets] = to_numpy(rows["number"])[found]
        return group_of

    def places(self, items: Ints) -> Ints:
        """Which of these items each basket holds, counting from 1; 0 for none."""
        places, index = np.zeros(len(self.keys), np.int32), self.index
        for place, item in enumerate(items.tolist(), start=1):
            places[index.holders[index.offsets[item] : index.offsets[item + 1]]] = place
        return places

    def amounts(self, rows: pa.Table) -> Floats:
        """From (basket, item, amount) to the amount of each entry of the index."""
        baskets, found = locate(self.keys, rows["basket"])
        items, by_entry = self.census.rank[to_numpy(rows["item"])[found]], np.zeros(len(self.index.items) + 1)
        add_amounts(
            self.index, np.array(baskets), items, to_numpy(rows["amount"], np.float64)[found], by_entry
        )
        return by_entry


class _Level:
    """The output of the threads that work on one level."""

    def __init__(self, room: int, buffer_nodes: int, observer: Observer) -> None:
        self.frequent: list[Nodes] = []
        self.pruned = 0
        self._room, self._buffer_nodes, self._observer = room, buffer_nodes, observer
        self._written: list[int] = []

    def run(self, kernel: Kernel, pieces: list[tuple[int, int]]) -> None:
        for frequent, pruned in in_parallel(
            partial(self._work, kernel), pieces, self._observer, self._give_up
        ):
            self.frequent += frequent
            self.pruned += pruned

    def _work(self, kernel: Kernel, piece: tuple[int, int]) -> tuple[list[Nodes], int]:
        (start, stop), frequent, pruned = piece, [], 0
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
