"""The bitmap counter: SQL joins, bins and codes the lines once, and threaded kernels count."""

from collections.abc import Callable
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Floats, Ints, allocate, to_numpy
from relmine.mining.bitmap import levels
from relmine.mining.bitmap.fetch import fetch_baskets, locate
from relmine.mining.bitmap.index import build_index
from relmine.mining.bitmap.projection import Partners, Projections, project
from relmine.mining.bitmap.tallies import Breakdown, add_amounts, tally
from relmine.mining.counter import Extension, Groups, Tally, TooMany
from relmine.mining.lattice import Lattice, Nodes
from relmine.mining.threads import even_ranges, in_parallel, weighted_ranges
from relmine.model.baskets import Baskets

_BUFFER_NODES = 1 << 18
Kernel = Callable[[Nodes, int, int], tuple[int, int, int]]


class BitmapCounter:
    name = "bitmap"

    def __init__(self, baskets: Baskets, memory: int) -> None:
        self._baskets = baskets
        self._observer = baskets.database.observer
        self._bitmap_bytes = memory // 4
        self._keys, starts, codes = fetch_baskets(baskets.database, baskets.held())
        self._observer.stage("Index the baskets")
        self._index, self.census = build_index(
            starts, codes, baskets.vocabulary.size, baskets.vocabulary.products
        )
        self._projected: WeakKeyDictionary[Lattice, Projections] = WeakKeyDictionary()
        self._grouped: WeakKeyDictionary[Groups, Ints] = WeakKeyDictionary()

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        tree = levels.Tree(lattice.parent, lattice.item, lattice.count, lattice.first_child)
        item_count, singles = lattice.item_count, lattice.level(1)
        level = _Level(room, max(_BUFFER_NODES, 2 * item_count))
        if lattice.depth == 1:
            wanted = np.zeros(item_count, bool)
            wanted[lattice.item[singles]] = True
            pieces = [
                (start + 1, stop + 1)
                for start, stop in weighted_ranges(20 * lattice.count[singles].astype(np.int64))
            ]
            self._run(level, partial(levels.pairs, self._index, tree, wanted, min_count), pieces)
            return Extension(level.frequent, 0)
        starts, stops = (
            lattice.first_child[singles],
            lattice.first_child[singles.start + 1 : singles.stop + 1],
        )
        # A single partner has no sibling to be joined with.
        partners = Partners(
            lattice.item[singles], starts, np.where(stops - starts > 1, stops, starts), lattice.item
        )
        batches = partners.batches(self._index, self._bitmap_bytes)
        for low, high in batches:
            projections = self._projected.get(lattice) or project(
                self._index, partners, low, high, self._observer
            )
            if len(batches) == 1:
                self._projected[lattice] = projections
            start, stop = low + 1, high + 1
            for _ in range(lattice.depth - 1):
                start, stop = int(lattice.first_child[start]), int(lattice.first_child[stop])
            steps = (stop - start) * (10 + len(projections.bits) / lattice.width(2))
            kernel = partial(levels.joins, projections, tree, lattice.depth, item_count, min_count)
            self._run(level, kernel, even_ranges(start, stop, steps))
        return Extension(level.frequent, level.pruned)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        breakdown = Breakdown(
            self._group_of(by) if by else np.empty(0, np.int32),
            by.size if by else 1,
            self._amounts if weight else np.empty(0),
        )
        return tally(self._index, itemsets, breakdown, self._bitmap_bytes, self._observer)

    def _run(self, level: "_Level", kernel: Kernel, pieces: list[tuple[int, int]]) -> None:
        for frequent, pruned in in_parallel(
            partial(level.work, kernel), pieces, self._observer, level.give_up
        ):
            level.frequent += frequent
            level.pruned += pruned

    def _group_of(self, groups: Groups) -> Ints:
        if groups not in self._grouped:
            rows = self._baskets.database.fetch(
                sa.select(groups.rows.c.basket, groups.rows.c.number), "Fetch the groups"
            )
            baskets, found = locate(self._keys, rows["basket"])
            self._grouped[groups] = np.full(len(self._keys), -1, np.int32)
            self._grouped[groups][baskets] = to_numpy(rows["number"])[found]
        return self._grouped[groups]

    @cached_property
    def _amounts(self) -> Floats:
        rows = self._baskets.database.fetch(self._baskets.amounts(), "Fetch the amounts")
        baskets, found = locate(self._keys, rows["basket"])
        items = self.census.rank[to_numpy(rows["item"])[found]]
        by_entry = np.zeros(len(self._index.items) + 1)
        add_amounts(
            self._index, np.array(baskets), items, to_numpy(rows["amount"], np.float64)[found], by_entry
        )
        return by_entry


class _Level:
    """The output of the threads that work on one level."""

    def __init__(self, room: int, buffer_nodes: int) -> None:
        self.frequent: list[Nodes] = []
        self.pruned = 0
        self._room = room
        self._buffer_nodes = buffer_nodes
        self._written: list[int] = []

    def work(self, kernel: Kernel, piece: tuple[int, int]) -> tuple[list[Nodes], int]:
        (start, stop), frequent, pruned = piece, [], 0
        while start < stop:
            out = Nodes(*allocate(3 * self._buffer_nodes, np.int32).reshape(3, -1))
            start, found, skipped = kernel(out, start, stop)
            # A copy lets a buffer that is mostly empty go.
            keep = np.array if 4 * found < self._buffer_nodes else np.asarray
            frequent.append(Nodes(*(keep(column[:found]) for column in out)))
            pruned += skipped
            self._written.append(found)
            if sum(self._written) > self._room:
                raise TooMany
        return frequent, pruned

    def give_up(self) -> None:
        self._room = -1
